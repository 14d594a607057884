import { bash, call, type ModelRequest, type Script, type Steps } from './model.ts';

/** The duty that a request's brief is for; `news` for a brief with none, and `typed` for the person's own prompt. */
export function dutyOf({ text }: ModelRequest): string {
  return [...text.matchAll(/# Duty: ([\w-]+)/g)].at(-1)?.[1] ?? (text.includes('# News') ? 'news' : 'typed');
}

export function worktreeOf({ text }: ModelRequest): string {
  const worktree = [...text.matchAll(/Worktree: (.*)/g)].at(-1)?.[1];
  if (!worktree) throw new Error('The brief names no worktree.');
  return worktree;
}

/** Makes calls one after another, and throws if one fails. */
async function* each(...calls: ReturnType<typeof call>[]): Steps {
  for (const next of calls) {
    const { isError, text } = yield next;
    if (isError) throw new Error(`${next.name} failed: ${text}`);
  }
  return undefined;
}

async function* manage({ text }: ModelRequest): Steps {
  const title = [...text.matchAll(/Please (add [\w -]+)/g)].at(-1)?.[1];
  if (!title) return text.includes('/merge') ? 'It is ready.' : 'It is a sample project.';
  yield* each(call('story-created', { title, body: 'The person asked for it.', acceptance: ['The file is there'] }));
  return 'Filed.';
}

const SMOOTH: Record<string, Script> = {
  typed: manage,
  news: manage,
  plan: () => each(call('plan-ready-for-review', { plan: 'Add one file.' })),
  'review-plan': () => each(call('plan-approved')),
  build(request) {
    const worktree = worktreeOf(request);
    return each(
      call('Write', {
        file_path: `${worktree}/feature-${/[\\/](\d+)[^\\/]*$/.exec(worktree)?.[1]}.txt`,
        content: 'Built.\n',
      }),
      bash('git add -A && git commit -m "Add the file"'),
      call('story-done', { summary: 'Added the file.' }),
    );
  },
  'review-code': () => each(call('code-approved')),
  test: () => each(bash('cat feature-*.txt'), call('story-verified', { evidence: ['`cat` printed it'] })),
};

/** A model that takes "Please add …" smoothly to a pull request, except for the duties that `instead` scripts. */
export function scriptedTeam(
  instead: Record<string, (request: ModelRequest, smooth: () => Steps) => Steps> = {},
): Script {
  return (request) => {
    const smooth = (): Steps => (SMOOTH[dutyOf(request)] ?? manage)(request);
    return instead[dutyOf(request)]?.(request, smooth) ?? smooth();
  };
}
