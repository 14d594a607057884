import { bullets, short } from '../bus/protocol/text.ts';
import { clip, paragraphs } from '../bus/views/text.ts';
import { checklistsFor } from '../roles/checklists.ts';
import { wordsFor } from '../roles/prompts.ts';
import { changeOf } from '../workspace/change.ts';
import type { Call } from './call.ts';

export async function checklists(call: Call): Promise<void> {
  const { project } = await call.team();
  const { from, to, files } = await changeOf(project, call.args[0] ?? '');
  call.print(
    paragraphs(
      `Read it with \`git diff ${short(from)}${to ? ` ${short(to)}` : ''}\`. It changes:`,
      clip(bullets(files), 10_000),
      wordsFor(project, 'templates', 'review'),
      checklistsFor(project, files),
    ),
  );
}
