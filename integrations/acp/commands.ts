// Which shell commands need no permission. Some agents read every file through the shell.
import type { GuardContext } from '../../roles/guards/context.ts';
import { runsOf } from '../../roles/guards/shell/shell.ts';
import { names, type Run, type ToolCall, UNKNOWN, Unreadable } from '../../roles/guards/types.ts';
import { ruleCovers } from '../../roles/runners/unasked/bash-rule.ts';

type Command = ToolCall & { kind: 'run' };

const READERS = names('cat cd cut diff echo false find grep head ls nl pwd rg stat tail tr true wc which');
const GIT_READERS = names('blame diff grep log ls-files ls-tree merge-base rev-parse show status');
/** The options with which a reader writes a file or starts a program. Git takes `--op` for `--open-files-in-pager`. */
const ACTING_OPTION = /^(--(out|pre|hostname-bin|op|ext-diff)|-[a-zA-Z]*O|-(exec|ok|delete|fls|fprint))/;
/** A rule for one of these does not cover what it starts. */
const STARTS_ANYTHING = names('fd find flock ionice setsid watch');
/** These act on other machines or with other rights, where the sandbox does not reach. */
const REACHING_OUT = names(`
  aws az curl doas docker fly ftp gcloud gh helm heroku kubectl nc ncat podman rclone rsync scp sftp socat ssh su sudo
  systemctl systemd-run telnet terraform tmux vercel wget`);
const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:(\d+|\0))?(\/|$)/;
/** With this, `localhost` is only a name for whatever listens on the socket, such as Docker. */
const TO_SOCKET = /^--(abstract-)?unix-socket/;
const ADDRESS = /^\w+:\/\/|^[\w-]+(\.[\w-]+)+([:/]|$)/;

function readRuns(call: Command, context: GuardContext): Run[] | undefined {
  try {
    return runsOf(call, context);
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

function onlyReads({ program, args }: Run): boolean {
  if (args.some((arg) => ACTING_OPTION.test(arg))) return false;
  if (program === 'git') return GIT_READERS.has(args[0] ?? '');
  if (program === 'printf') return !args[0]?.startsWith('-v');
  if (program === 'sed')
    return args[0] === '-n' && /^[\d,$p; ]+$/.test(args[1] ?? '') && !args.slice(2).some((arg) => arg.startsWith('-'));
  // A redirection is listed as a run with no program.
  return program === '' || READERS.has(program);
}

/** `Bash(uv run *)` also covers the program that `uv` starts. */
function isCovered({ program, args, wrapper }: Run, rule: string): boolean {
  if (ruleCovers(rule, [program, ...args].join(' '))) return true;
  return wrapper !== undefined && !STARTS_ANYTHING.has(wrapper.name) && isCovered(wrapper, rule);
}

/** Whether each program of a command line either is covered by one of `rules`, or only reads where `mayRead` says. */
export function isHarmless(
  call: Command,
  context: GuardContext,
  rules: readonly string[],
  mayRead: (path: string, cwd: string) => boolean,
): boolean {
  const usual = readRuns({ ...call, command: 'true' }, context)?.[0]?.env ?? {};
  const isPlain = ({ args, cwd, env, redirects = [] }: Run): boolean =>
    ![cwd, ...args].some((word) => word.includes(UNKNOWN)) &&
    Object.entries(env).every(([name, value]) => usual[name] === value || /^(OLD)?PWD$/.test(name)) &&
    redirects.every(({ path }) => path === '/dev/null');
  const isAllowed = (run: Run): boolean =>
    rules.some((rule) => isCovered(run, rule)) ||
    (onlyReads(run) && ['.', ...run.args].every((arg) => mayRead(arg.replace(/^--[\w-]+=/, ''), run.cwd)));
  const runs = readRuns(call, context) ?? [];
  return runs.length > 0 && runs.every((run) => isPlain(run) && isAllowed(run));
}

/** Whether a command line names a program that reaches past the sandbox. A request to this machine does not. */
export function reachesOut(call: Command, context: GuardContext): boolean {
  const staysHere = ({ name, args }: Run): boolean =>
    ['curl', 'wget'].includes(name) &&
    args.some((arg) => LOOPBACK.test(arg)) &&
    args.every((arg) => LOOPBACK.test(arg) || !(ADDRESS.test(arg) || TO_SOCKET.test(arg)));
  return readRuns(call, context)?.some((run) => REACHING_OUT.has(run.name) && !staysHere(run)) ?? true;
}
