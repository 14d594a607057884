import { type Area, type Bench, count, median, ms, times } from '../harness.ts';
import { graphOf, lowerBound, SHAPE_NAMES, wholeStoryBound } from '../sprint/graphs.ts';
import { runSprint } from '../sprint/real.ts';
import { DUTIES_IN_A_STORY } from '../sprint/roles.ts';
import { simulate } from '../sprint/simulated.ts';

const TARGET = 1.15;
const WORKERS = [2, 3, 4];
const REAL = [
  { shape: 'random', size: 10, workers: 2, dutyMs: 3000 },
  { shape: 'diamond', size: 6, workers: 4, dutyMs: 2000 },
  { shape: 'fan', size: 17, workers: 16, dutyMs: 3000 },
];

const judged = (ratio: number) => ({ target: times(TARGET), met: ratio <= TARGET });

function measureSimulated(bench: Bench): void {
  const { quick } = bench.options;
  for (const shape of SHAPE_NAMES) {
    for (const size of quick ? [10, 50] : [10, 50, 200]) {
      const seeds = Array.from({ length: shape === 'random' ? bench.samples(5) : 1 }, (_, at) => at + 1);
      const runs = seeds.flatMap((seed) =>
        WORKERS.map((workers) => {
          const graph = graphOf(shape, size, seed);
          const length = simulate(graph, workers);
          return { ratio: length / lowerBound(graph, workers), gap: length / wholeStoryBound(graph, workers) };
        }),
      );
      const ratios = runs.map(({ ratio }) => ratio);
      bench.report({
        what: `${shape} of ${size}, 2 to 4 workers, simulated clock: length over the lower bound`,
        measured: `worst ${times(Math.max(...ratios))}, median ${times(median(ratios))}`,
        comparedWith: `worst ${times(Math.max(...runs.map(({ gap }) => gap)))} a bound for whole stories`,
        ...judged(Math.max(...ratios)),
      });
    }
  }
}

async function measureReal(bench: Bench, { shape, size, workers, dutyMs }: (typeof REAL)[number]): Promise<void> {
  const graph = graphOf(shape, size, 1);
  const { ms: length, turns, atOnce } = await runSprint(bench, graph, workers, dutyMs);
  const [bound, ideal] = [lowerBound(graph, workers), simulate(graph, workers)];
  const ratio = length / (bound * DUTIES_IN_A_STORY * dutyMs);
  const overhead = length / (ideal * DUTIES_IN_A_STORY) - dutyMs;
  const extra = turns - graph.length * DUTIES_IN_A_STORY;
  bench.report({
    what: `${shape} of ${size}, ${atOnce} agents working at once, real processes and git, ${dutyMs / 1000} s a duty`,
    measured: `${times(ratio)}, or ${ms(overhead)} more a duty`,
    comparedWith: `${times(ideal / bound)} simulated`,
    ...judged(ratio),
  });
  bench.report({
    what: `${shape} of ${size}: turns spent on dispatch`,
    measured: count(extra),
    target: '0',
    met: extra === 0,
  });
}

export const measure: Area = async (bench) => {
  measureSimulated(bench);
  for (const run of bench.options.quick ? REAL.slice(-1) : REAL) await measureReal(bench, run);
};
