import {
  type CostRow,
  type Costs,
  describeCache,
  describeCost,
  describeTokens,
  type Spend,
  VERDICT_TONES,
} from './cost.ts';
import { blocks, cell, hanging, type Row, toned, WIDTH } from './layout.ts';
import { counted } from './text.ts';

const MOST_STORIES = 15;
const HEADS = ['input', 'written', 'cached', 'output'];

function columns(name: string, tokens: string[], cost: string, width: number): string {
  return cell(name, Math.max(8, width - 43)) + tokens.map((each) => each.padStart(8)).join('') + cost.padStart(11);
}

function spendRow(name: string, spend: Spend, width: number): string {
  const tokens = [spend.input, spend.cacheWrite, spend.cacheRead, spend.output].map(describeTokens);
  return columns(name, tokens, describeCost(spend).replace('at least ', '≥'), width);
}

export function costRows({ total, cache, roles, sprints, stories }: Costs, all: boolean, width = WIDTH): Row[] {
  const table = (heading: string, rows: CostRow[], name: (row: CostRow) => string): Row[] =>
    rows.length === 0
      ? []
      : [
          [toned('strong', columns(heading, HEADS, 'cost', width))],
          ...rows.map((row) => [spendRow(name(row), row, width)]),
        ];
  const shown = all ? stories : stories.slice(-MOST_STORIES);
  const earlier = stories.length - shown.length;
  const unknown =
    total.turns === 0
      ? 'No turn has reported its usage yet. Roles that Claude Code plays report it after each turn.'
      : total.unknownTurns > 0 && `${total.unknownTurns} of ${counted(total.turns, 'turn')} reported no cost.`;
  return blocks(
    [
      ...table('Story', shown, ({ id, title }) => `${id} ${title}`),
      ...(earlier > 0 ? [[toned('faint', `and ${earlier} earlier: quintet cost --all`)]] : []),
    ],
    table('Sprint', sprints, ({ title }) => title),
    table('Role', roles, ({ title }) => title),
    [
      [toned('strong', total.turns > 0 ? spendRow('Total', total, width) : 'Cost: unknown')],
      ...(unknown ? hanging([], unknown, width, 'faint') : []),
      ...hanging([], describeCache(cache), width, VERDICT_TONES[cache.verdict]),
    ],
  );
}
