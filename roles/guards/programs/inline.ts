import { type How, names, type Run, type Use } from '../deeds.ts';

const INTERPRETERS = names('node python py ruby bun deno');
const CODE_FLAGS = names('-c -e -p --eval --print eval');

/** A call whose first arguments are plain strings, or else a string, which is passed over whole. */
const CALL_OR_STRING =
  /\b(\w{1,20})\(\s*(["'])([^"'\n]*)\2\s*(?:\)|,\s*(?:(?:mode=)?["'](\w)[\w+]?["'])?)|"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`?/g;

const CALLS = new Map<string, How>([
  ['open', 'read'],
  ['readFileSync', 'read'],
  ['readFile', 'read'],
  ['writeFileSync', 'write'],
  ['writeFile', 'write'],
  ['appendFileSync', 'write'],
  ['unlinkSync', 'remove'],
  ['rmSync', 'wipe'],
  ['rmtree', 'wipe'],
  ['rm_rf', 'wipe'],
]);

/** The files that a one-off script opens by a name written in the call itself. Nothing else in it is understood. */
export function inlineUses({ name, args, stdin }: Run): Use[] {
  if (!INTERPRETERS.has(name)) return [];
  const flag = args.findIndex((arg) => CODE_FLAGS.has(arg));
  const code = flag >= 0 ? args[flag + 1] : args.every((arg) => arg.startsWith('-')) ? stdin : undefined;
  return [...(code ?? '').matchAll(CALL_OR_STRING)].flatMap(([, called = '', , path, mode = 'r']): Use[] => {
    const how = CALLS.get(called);
    return how && path ? [{ how: called === 'open' && mode !== 'r' ? 'write' : how, path }] : [];
  });
}
