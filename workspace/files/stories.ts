import { crc32 } from 'node:zlib';
import { titleOf } from '../../bus/protocol/address.ts';
import type { FinishedStory, Stage, Story } from '../../bus/protocol/story.ts';
import type { StoryRecord, Verdict } from '../../bus/views/record.ts';
import { numbered, paragraphs } from '../../bus/views/text.ts';
import type { Project } from '../project.ts';
import { readIfPresent, withFrontmatter, writeIfChanged } from './markdown.ts';

function hashOf(body: string): string {
  return `h${crc32(body.replaceAll('\r\n', '\n').trim()).toString(16)}`;
}

/** Whether a story file's text no longer matches the hash in its frontmatter. */
export function isHandEdited(file: string): boolean {
  const [, frontmatter = '', body = ''] = /^---\r?\n([\s\S]*?)\n---\r?\n([\s\S]*)$/.exec(file.trimStart()) ?? [];
  return /^hash: (\w+)/m.exec(frontmatter)?.[1] !== hashOf(body);
}

function verdicts(list: readonly Verdict[]): string {
  return paragraphs(
    ...list.map(({ line, text }) => paragraphs(`## ${line.type}`, `${titleOf(line.from)}, ${line.ts}`, text)),
  );
}

/** Brings a story's markdown files up to date. A story file that was edited by hand is never overwritten. */
export function writeStoryFiles(
  project: Project,
  story: Story | FinishedStory,
  stage: Stage,
  record: StoryRecord,
): void {
  const { id, title, name, branch } = story;
  const links: Record<string, string> = {};
  const companions = { plan: record.plan, review: verdicts(record.reviews), bug: verdicts(record.bugs) };
  for (const [kind, text] of Object.entries(companions)) {
    if (!text) continue;
    links[kind] = `[[${kind}s/${name}]]`;
    const page = withFrontmatter({ story: `[[stories/${name}]]` }, paragraphs(`# ${title}`, text));
    writeIfChanged(project.path(`${kind}s`, `${name}.md`), page);
  }
  const path = project.path('stories', `${name}.md`);
  const present = readIfPresent(path);
  if (present !== undefined && isHandEdited(present)) return;
  const body = paragraphs(`# ${title}`, record.body, '## Acceptance criteria', numbered(record.acceptance));
  const open = 'duty' in story && {
    lane: story.lane,
    points: story.points,
    depends_on: story.dependsOn,
    revision: story.revision,
  };
  writeIfChanged(path, withFrontmatter({ id, title, stage, branch, ...open, ...links, hash: hashOf(body) }, body));
}
