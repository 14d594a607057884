import { messageFor } from '../bus/protocol/catalogue.ts';
import type { Line } from '../bus/protocol/line.ts';
import { gist } from '../bus/views/describe.ts';
import type { Team } from '../roles/team.ts';
import type { Call } from './call.ts';
import { printLines } from './lines.ts';

const BOOKKEEPING = /^(agent-|clerk-|usage-|seen$|duty-released$|story-tidied$)/;

function isNews(line: Line): boolean {
  if (line.type === 'duty-claimed') return line.payload.kind !== undefined;
  return messageFor(line.type) !== undefined && !BOOKKEEPING.test(line.type);
}

/** Prints what the team does as it happens, and what is said to the person in full. Returns the function that stops that. */
export function showProgress(call: Call, { bus }: Team): () => void {
  const show = (line: Line): void => {
    if (line.type === 'note' && line.to === 'human') call.print(`\n${gist(line)}\n`);
    else if (line.type === 'permission-requested')
      call.print(
        `${line.from} asks to use ${line.payload.tool}: ${gist(line)}\n  In another terminal: quintet allow ${line.payload.permission}, or quintet deny ${line.payload.permission}`,
      );
    else if (isNews(line)) printLines(call, [line]);
  };
  // The crew follows the same bus, and it is the crew that stops and reports when that fails.
  return bus.follow({ lines: (fresh) => fresh.forEach(show), failed: () => {} });
}
