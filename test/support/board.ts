import { createHash } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import axe from 'axe-core';
import { onTestFailed, onTestFinished } from 'vitest';
import { evolve } from '../../bus/protocol/evolve.ts';
import { launchChromium, linkIn } from '../../scripts/support/browser.ts';
import { PATIENCE_MS } from '../../scripts/support/machine.ts';
import { BUS, teamRepo, until } from './repo.ts';
import { World } from './world.ts';

export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

/** One for all the tests of this process. It ends when its pipe from this process closes. */
let browser = null;

/** Starts a command that serves the board, and adds the `link` that it prints. */
export async function startBoard(repo, args = ['board']) {
  const running = repo.start(args);
  onTestFailed(() => console.log(running.stderr));
  const link = await until(
    () => linkIn(running.stdout),
    () => `a link in: ${running.stdout}${running.stderr}`,
  );
  return Object.assign(running, { link });
}

/** Opens a link with storage of its own. `faults` gathers page errors, policy violations, dialogs and requests to other places. */
export async function openPage(link, options = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext(options);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') for (const page of context.pages()) console.log(await page.innerText('body'));
    await context.close();
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (entry) => /Content Security|Trusted/.test(entry.text()) && faults.push(entry.text()));
  page.on('request', (request) => request.url().startsWith(new URL(link).origin) || faults.push(request.url()));
  await page.goto(link);
  return { page, faults, region: (name) => page.getByRole('region', { name }) };
}

/** What axe finds serious or critical on the page as it stands, in either theme. */
export async function axeFaults(page) {
  const found = [];
  await page.evaluate(axe.source);
  // axe passes over a disabled control, and a new one is disabled for a moment.
  await page.waitForFunction(() => !document.querySelector('[data-steady][aria-disabled]'));
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    for (const { id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact)))
      found.push(...nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`));
  }
  return found;
}

/** Stores a line without judging it, as for one that only Quintet's own code would send. */
export function appendLine(repo, from, type, payload, { story, times = 1 } = {}) {
  const first = (repo.lines().at(-1)?.seq ?? 0) + 1;
  const line = (seq) =>
    JSON.stringify({ seq, id: `id${seq}`, ts: new Date(), from, to: 'clerk', type, story, payload });
  appendFileSync(repo.path(BUS), Array.from({ length: times }, (_, at) => `${line(first + at)}\n`).join(''));
}

/** A World that shares its log with a repository, so that a board shows it with no git work and no more processes. */
class StagedWorld extends World {
  constructor(repo, config) {
    super(config);
    this.repo = repo;
  }

  /** Reads what the board has stored, and returns the state. */
  sync() {
    for (const line of this.repo.lines().filter(({ seq }) => seq > this.state.seq)) evolve(this.state, line);
    return this.state;
  }

  offer(...draft) {
    this.sync();
    this.now = Date.now();
    const outcome = super.offer(...draft);
    if (outcome.line) appendFileSync(this.repo.path(BUS), `${JSON.stringify(outcome.line)}\n`);
    return outcome;
  }

  submit(name, checks) {
    return super.submit(createHash('sha1').update(name).digest('hex'), checks);
  }
}

/** A running board, and the `world` that it shows. The world's commits do not exist in git. */
export async function stagedBoard(config = {}) {
  const repo = await teamRepo({ config });
  const board = await startBoard(repo);
  return { repo, board, link: board.link, world: new StagedWorld(repo, config) };
}
