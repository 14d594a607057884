import { appendFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { launchChromium, linkIn } from '../../scripts/support/browser.ts';
import { BUS, until } from './repo.ts';

/** Starts a command that serves the board, and adds the `link` that it prints. */
export async function startBoard(repo, args = ['board']) {
  const running = repo.start(args);
  const link = await until(
    () => linkIn(running.stdout),
    () => `a link in: ${running.stdout}${running.stderr}`,
  );
  return Object.assign(running, { link });
}

/** Opens a link in Chromium. `faults` gathers page errors, policy violations, dialogs and requests to other places. */
export async function openPage(link, options = {}) {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage(options);
  const faults = [];
  page.setDefaultTimeout(90_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on('console', (entry) => /Content Security|Trusted/.test(entry.text()) && faults.push(entry.text()));
  page.on('request', (request) => request.url().startsWith(new URL(link).origin) || faults.push(request.url()));
  await page.goto(link);
  return { page, faults, region: (name) => page.getByRole('region', { name }) };
}

/** Stores a line that only Quintet's own code would send. */
export function appendLine(repo, from, type, payload) {
  const seq = repo.lines().at(-1).seq + 1;
  const line = { seq, id: `id${seq}`, ts: new Date(), from, to: 'clerk', type, payload };
  appendFileSync(repo.path(BUS), `${JSON.stringify(line)}\n`);
}
