import { type Browser, chromium } from 'playwright-core';
import { findProgram } from './machine.ts';

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((name) => `--disable-${name}`);

/** The machine's own Chromium, headless, with a new profile and no traffic of its own. */
export function launchChromium(): Promise<Browser> {
  const executablePath = findProgram('chromium');
  if (!executablePath) throw new Error('This needs Chromium or Chrome on the PATH.');
  return chromium.launch({ executablePath, args: [...QUIET, '--no-first-run'] });
}

/** The board's link in what `quintet board` has printed so far. */
export function linkIn(output: string): string | undefined {
  return /http:\S+(?=\s)/.exec(output)?.[0];
}
