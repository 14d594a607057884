import { MESSAGES } from '../../bus/protocol/catalogue.ts';
import { parseDuration } from '../../bus/protocol/duration.ts';
import { BadInput } from '../../bus/protocol/errors.ts';
import { bullets } from '../../bus/protocol/flow.ts';
import { numbered, paragraphs } from '../../bus/views/text.ts';
import { withFrontmatter, writeIfChanged } from '../../workspace/files/markdown.ts';
import type { Act } from '../act.ts';
import type { Team } from '../team.ts';
import { parentsOf, type Receipt, requireUnwritten } from './shared.ts';

/** Writes a pitch, and the manifest of a sprint whose budget is its appetite. Starting that is the person's act. */
export async function shape({ project }: Team, { payload }: Act): Promise<Receipt> {
  const pitch = MESSAGES['pitch-written'].parse('pitch-written', payload);
  const { name, appetite, stories } = pitch;
  if (!parseDuration(appetite.time))
    throw new BadInput(`The appetite’s time is "${appetite.time}", and must be a duration such as 90m or 6h.`);
  const solution = `## Solution\n\n${pitch.solution}`;
  const limits = `## Rabbit holes\n\n${bullets(pitch.rabbit_holes)}\n\n## No-gos\n\n${bullets(pitch.no_gos)}`;
  const items = stories.map((slice, at) => {
    const { title, acceptance, points } = slice;
    // The team sees a story and never its pitch.
    const body = paragraphs(slice.body, 'This is one slice of the following.', solution, limits);
    return { id: `s${at + 1}`, title, body, acceptance, points, depends_on: parentsOf(slice, at).map((n) => `s${n}`) };
  });
  const manifest = `sprints/${name}/manifest.json`;
  const page = paragraphs(
    `# ${name}`,
    `## Problem\n\n${pitch.problem}`,
    `## Appetite\n\n${appetite.time}${appetite.cost ? ` and $${appetite.cost}` : ''}`,
    solution,
    limits,
    `## Stories\n\n${numbered(stories.map(({ title }) => title))}`,
  );
  const files = Object.entries({
    [`pitches/${name}.md`]: withFrontmatter({ sprint: name, ...appetite }, page),
    [manifest]: `${JSON.stringify({ id: name, budget: appetite, items }, null, 2)}\n`,
  });
  for (const [path, text] of files) requireUnwritten(project, path, text, 'Choose another name.');
  for (const [path, text] of files) writeIfChanged(project.path(path), text);
  return {
    receipt: `Wrote implementations/pitches/${name}.md and its manifest. Next: the person runs \`quintet sprint start implementations/${manifest}\`.`,
  };
}
