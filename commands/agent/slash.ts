import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { roleAskedFor } from '../../integrations/claude-code/plugin/address.ts';
import type { Typed } from '../../integrations/claude-code/session/session.ts';
import { packageRoot } from '../../workspace/installation.ts';
import { type Cli, type Command, nameOf } from '../cli/call.ts';

const wordsOf = (command: Command): string[] => nameOf(command).split(' ');
const unquoted = (word: string): string => word.replace(/^"(.*)"$/s, '$1');

/**
 * The command line that typed words stand for. They are prose, not shell: an apostrophe is just that,
 * and a word with dashes is a flag only if the command has it.
 */
export function argvOf(commands: Cli['commands'], words: string[]): string[] {
  const matches = commands.filter((each) => wordsOf(each).every((part, at) => words[at] === part));
  const [command] = matches.sort((a, b) => wordsOf(b).length - wordsOf(a).length);
  if (!command) return words;
  const options = Object.keys(command.options ?? {}).map((option) => option.split(' '));
  const rest = words.slice(wordsOf(command).length);
  const [flags, plain]: [string[], string[]] = [[], []];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const option = options.find(([flag]) => flag === word);
    if (option) flags.push(word, ...rest.splice(0, option.length - 1).map(unquoted));
    else plain.push(word);
  }
  return [...wordsOf(command), ...flags, '--', ...(plain.length > 2 ? plain : plain.map(unquoted))];
}

/** A skill may share its name with a group of commands: `/sprint start exports` is one, and `/sprint add dark mode` is prose. */
function isSubcommand(commands: Cli['commands'], name: string, [verb, ...rest]: string[]): boolean {
  const command = commands.find((each) => nameOf(each) === `${name} ${verb}`);
  const fits = command !== undefined && (rest.length <= 1 || command.usage.includes('...'));
  return fits && existsSync(join(packageRoot, 'skills', name));
}

/** A slash command is a file commands/NAME.md for which the CLI has a command NAME. It runs as the person. */
export function slashCommands({ commands, run }: Cli, cwd: string): Typed {
  return (prompt) => {
    if (roleAskedFor(prompt))
      return async () => 'This Claude Code plays a role already. Open another terminal for another role.';
    const [, name = '', rest = ''] = /^\/(?:quintet:)?([a-z-]+)(\s.*)?$/s.exec(prompt) ?? [];
    const known = commands.some((command) => wordsOf(command)[0] === name);
    const words = rest.match(/"[^"]*"(?=\s|$)|\S+/g) ?? [];
    if (!known || !(existsSync(join(packageRoot, 'commands', `${name}.md`)) || isSubcommand(commands, name, words)))
      return undefined;
    return async () => {
      let output = '';
      const write = (text: string): void => {
        output += text;
      };
      await run(argvOf(commands, [name, ...words]), { cwd, write, writeError: write, typedByPerson: true });
      return output.trim() || 'Done.';
    };
  };
}
