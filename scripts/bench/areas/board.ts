import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../../support/browser.ts';
import { startBoard } from '../board.ts';
import { type Area, type Bench, count, median, ms, timed } from '../harness.ts';
import { projectWithLog } from '../history.ts';
import type { Project } from '../project.ts';

/** Open stories top the merged ones up to this many for each line of the log. */
const STORIES_A_LINE = 0.03;

/** Resolves to the time of the first frame after the page holds the text. */
function shown(page: Page, text: string): Promise<number> {
  return page.evaluate(
    (wanted) =>
      new Promise<number>((resolve) => {
        const observer = new MutationObserver(() => {
          if (!document.querySelector('.happenings')?.textContent?.includes(wanted)) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(Date.now()));
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      }),
    text,
  );
}

/** The time between frames while the page scrolls from top to bottom. */
function frameTimes(page: Page): Promise<number[]> {
  return page.evaluate(async () => {
    const frames: number[] = [];
    for (let step = 0; step <= 120; step += 1) {
      frames.push(await new Promise<number>(requestAnimationFrame));
      scrollTo(0, (document.body.scrollHeight * step) / 120);
    }
    return frames.slice(1).map((time, at) => time - (frames[at] ?? time));
  });
}

function p95(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.95) - 1] ?? Number.NaN;
}

async function measureOn(bench: Bench, browser: Browser, project: Project): Promise<void> {
  const { bus } = await project.open(bench);
  const stories = STORIES_A_LINE * bus.state.seq;
  for (let made = bus.state.counts.stories; made < stories; made += 1) {
    const payload = { title: `Open story ${made}`, body: '', acceptance: ['It works'], backlog: made % 2 === 0 };
    await bus.send({ from: 'human', type: 'story-created', payload });
  }
  const size = `${count(bus.state.seq)} lines, ${count(bus.state.counts.stories)} stories`;
  const report = (what: string, time: number, limit: number, comparedWith?: string): void =>
    bench.report({ what: `${what}, ${size}`, measured: ms(time), comparedWith, target: ms(limit), met: time <= limit });

  const newPage = (): Promise<Page> => browser.newPage({ viewport: { width: 1360, height: 900 } });
  const [starts, opens, bares]: [number[], number[], number[]] = [[], [], []];
  for (let round = 0; round < Math.max(2, bench.samples(5)); round += 1) {
    await using fresh = await newPage();
    const began = performance.now();
    const board = await startBoard(bench, project);
    opens.push(await timed(() => fresh.goto(board.link).then(() => fresh.waitForSelector('.card'))));
    starts.push(performance.now() - began);
    // Without the key the board answers with one line of text, which shows what a new tab costs by itself.
    await using bare = await newPage();
    bares.push(await timed(() => bare.goto(new URL(board.link).origin).then(() => bare.waitForSelector('pre'))));
    await board.stop();
  }
  report(
    'from the command to the drawn page (median)',
    median(starts),
    1000,
    `the page alone ${ms(median(opens))}, a bare page ${ms(median(bares))}`,
  );

  await using page = await newPage();
  const { link } = await startBoard(bench, project);
  await page.goto(link);
  const delays: number[] = [];
  for (let sent = 0; sent < bench.samples(100); sent += 1) {
    const text = `Note number ${sent}.`;
    const seen = shown(page, text);
    // The observer is in place once a later call has returned.
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const { ts } = await bus.send({ from: 'human', to: 'slacker', type: 'note', payload: { text } });
    delays.push((await seen) - Date.parse(ts));
  }
  report('a new line on the page (95th percentile)', p95(delays), 100, `median ${ms(median(delays))}`);

  const frames = await frameTimes(page);
  report('a frame while scrolling (95th percentile)', p95(frames), 34, `median ${ms(median(frames))}`);
  const oldest = await timed(() => page.goto(`${link}#/story/001`).then(() => page.waitForSelector('.criteria')));
  report('opening the oldest story', oldest, 1000);
}

export const measure: Area = async (bench) => {
  const browser = await launchChromium();
  bench.defer(() => browser.close());
  for (const lines of bench.options.sizes) await measureOn(bench, browser, await projectWithLog(bench, lines));
};
