export interface Options {
  operands: string[];
  /** How many operands stand before `--`; undefined if there is none. */
  dashes?: number;
  /** Takes names with spaces between, such as `-r -R --recursive`. */
  has(flags: string): boolean;
  values(flags: string): string[];
}

/**
 * Reads arguments as getopt does. `valued` names the flags that take a value.
 * With `leading`, the first operand ends the options, as it does for a program that starts another.
 */
export function options(args: readonly string[], valued = '', leading = false): Options {
  const takesValue = valued.split(' ');
  const given: [flag: string, value: string | undefined][] = [];
  let operands: string[] = [];
  let dashes: number | undefined;
  for (let at = 0; at < args.length; at += 1) {
    const arg = args[at] ?? '';
    const isOperand = !arg.startsWith('-') || arg === '-';
    if (arg === '--' || (isOperand && leading)) {
      if (!isOperand) dashes = operands.length;
      operands = operands.concat(args.slice(isOperand ? at : at + 1));
      break;
    }
    const equals = arg.indexOf('=');
    if (isOperand) operands.push(arg);
    else if (takesValue.includes(arg)) given.push([arg, args[++at]]);
    else if (arg.startsWith('--'))
      given.push(equals < 0 ? [arg, undefined] : [arg.slice(0, equals), arg.slice(equals + 1)]);
    else {
      const letters = [...arg.slice(1, 32)].map((letter) => `-${letter}`);
      const last = letters.findIndex((flag) => takesValue.includes(flag));
      for (const flag of last < 0 ? letters : letters.slice(0, last)) given.push([flag, undefined]);
      if (last >= 0) given.push([letters[last] ?? '', arg.slice(last + 2) || args[++at]]);
    }
  }
  const named = (flags: string): typeof given => {
    const wanted = flags.split(' ');
    return given.filter(([flag]) => wanted.includes(flag));
  };
  return {
    operands,
    dashes,
    has: (flags) => named(flags).length > 0,
    values: (flags) => named(flags).flatMap(([, value]) => value ?? []),
  };
}

/** Whether the words start with one of these phrases, which have commas between. */
export function startsWith(words: readonly string[], phrases: string): boolean {
  return phrases.split(',').some((phrase) =>
    phrase
      .trim()
      .split(' ')
      .every((word, at) => words[at] === word),
  );
}

/** A table in which one entry serves several programs, named with spaces between. */
export function byProgram<Entry>(table: Record<string, Entry>): ReadonlyMap<string, Entry> {
  return new Map(Object.entries(table).flatMap(([names, entry]) => names.split(' ').map((name) => [name, entry])));
}

/** `/usr/bin/git`, `git.exe` and `git@2` are all `git`. */
export function programName(word: string): string {
  const file = word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  return file
    .toLowerCase()
    .replace(/(?<=.)@.*/s, '')
    .replace(/\.(exe|cmd|bat|[cm]?js)$/, '')
    .replace(/^(python|pip)[\d.]+$/, '$1');
}
