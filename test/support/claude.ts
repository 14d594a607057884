import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
export const claudeBin = realpathSync(join(packageRoot, 'node_modules/.bin/claude'));
export const quintetBin = join(packageRoot, 'bin/quintet.cjs');

const DUMMY_KEY = 'sk-ant-dummy-key-for-a-scripted-model-000000';

/**
 * An environment built from nothing, in which `claude` is the npm package's and talks only to the scripted model.
 * `home` is a scratch folder. `trusted` are the folders whose trust dialog has been answered.
 */
export function claudeEnv({ home, model, trusted = [] }) {
  const bin = join(home, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(claudeBin, join(bin, 'claude'));
  const config = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [DUMMY_KEY.slice(-20)], rejected: [] },
    projects: Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  };
  writeFileSync(join(home, '.claude.json'), JSON.stringify(config));
  writeFileSync(join(home, '.gitconfig'), '[user]\n\tname = Test\n\temail = test@example.com\n');
  return {
    PATH: [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    TERM: 'xterm-256color',
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: DUMMY_KEY,
    DISABLE_AUTOUPDATER: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
}
