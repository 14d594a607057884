import { expect, test } from 'vitest';
import { soaking } from '../support/soak.ts';
import { SimulatedTeam } from './simulation/team.ts';

const [BATCHES, SEEDS] = soaking ? [50, 2000] : [1, 300];

test.each(Array.from({ length: BATCHES }, (_, batch) => batch * SEEDS))(
  'teams keep every promise through crashes, late and repeated messages, pauses and clock jumps, from seed %i',
  { timeout: 600_000 },
  (first) => {
    let merges = 0;
    for (let seed = first; seed < first + SEEDS; seed++) {
      const team = new SimulatedTeam(seed);
      try {
        merges += team.run().auditor.merges;
      } catch (error) {
        const lines = team.lines.map(({ seq, from, type, story = '' }) => `${seq} ${story} ${from} ${type}`);
        throw new Error(`Seed ${seed}: ${error.message}\n${lines.slice(0, 200).join('\n')}`, { cause: error });
      }
    }
    expect(merges).toBeGreaterThan(2 * SEEDS);
  },
);
