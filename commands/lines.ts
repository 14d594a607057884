import type { Line } from '../bus/protocol/line.ts';
import { describeRow } from '../bus/views/describe.ts';
import { counted, oneLine } from '../bus/views/text.ts';
import type { Team } from '../roles/team.ts';
import type { Call } from './call.ts';

function row(line: Line): string {
  return describeRow(line, new Date(line.ts).toTimeString().slice(0, 8), process.stdout.columns || 120);
}

/** Prints lines as JSONL under `--json`, and as rows otherwise. */
export function printLines(call: Call, lines: readonly Line[]): void {
  if (lines.length > 0)
    call.print(lines.map((line) => (call.flag('json') ? JSON.stringify(line) : row(line))).join('\n'));
}

/** Reports the damaged lines beyond the first `known`, and returns how many there are now. */
export function warnOfDamage(call: Call, { bus }: Team, known = 0): number {
  const { count, latest } = bus.store.damage();
  if (count > known) {
    const places = latest.slice(known - count).map(({ where, excerpt }) => `\n  ${where}: ${oneLine(excerpt, 60)}`);
    call.warn(
      `Skipped ${counted(count - known, 'damaged line')} on the bus; every other line is whole.${places.join('')}`,
    );
  }
  return count;
}
