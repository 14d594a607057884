// A role's environment has no tokens, but its shell's start-up files and its agent's own settings can put them back.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuoted } from '../../workspace/installation.ts';
import { provided } from '../../workspace/integrations.ts';

/** A line for bash or zsh that unsets every token. It finds them itself, as this process may never have had them. */
export function unsettingTokens(): string {
  const names = provided('tokenVariables').map(({ source }) => source.replaceAll('\\w', '[A-Za-z0-9_]'));
  const program = `BEGIN { for (name in ENVIRON) if (name ~ /${names.join('|')}/) print "unset " name }`;
  return `eval "$(command awk ${shellQuoted(program)})"`;
}

/**
 * The variables that make each `bash -c` and `zsh -c` of an agent unset the tokens, after the person's own start-up file.
 * Each then gets the person's values back, so a test can still hand its scripts a token of its own.
 */
export function tokenlessShells(folder: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const variables = { BASH_ENV: join(folder, 'bashenv'), ZDOTDIR: folder };
  const restore = Object.keys(variables)
    .map((name) => (env[name] === undefined ? `unset ${name}` : `export ${name}=${shellQuoted(env[name])}`))
    .join('; ');
  const read = (file: string): string => `if [ -f ${file} ]; then . ${file}; fi`;
  const files = {
    // The agent itself may be started by a bash script, which must pass this file on.
    bashenv: [
      read(shellQuoted(env.BASH_ENV ?? '')),
      `if [ -n "\${BASH_EXECUTION_STRING-}" ]; then ${restore}; ${unsettingTokens()}; fi`,
    ],
    '.zshenv': [restore, read(`"\${ZDOTDIR-$HOME}/.zshenv"`), unsettingTokens()],
  };
  for (const [name, lines] of Object.entries(files)) writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  return variables;
}
