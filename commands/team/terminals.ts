import { createInterface } from 'node:readline';
import { type Role, WORKERS } from '../../bus/protocol/core/address.ts';
import { BadInput, messageOf } from '../../bus/protocol/core/errors.ts';
import { oneLine } from '../../bus/views/text.ts';
import { checkClaude, requireClaude } from '../../integrations/claude-code/installation.ts';
import { TerminalRunner } from '../../integrations/claude-code/terminal/runner.ts';
import { runCrew, slackerOf } from '../../monitors/crew.ts';
import { newAgentId, runRole } from '../../monitors/role.ts';
import { linked, together } from '../../monitors/waiting.ts';
import { agentActivity } from '../../roles/runners/runner.ts';
import { unattendedRunner } from '../../roles/runners/unattended.ts';
import { answerAsPerson } from '../../team/answering.ts';
import { sendRequest } from '../../team/requests/send.ts';
import type { Team } from '../../team/team.ts';
import { sandboxWarning } from '../../workspace/sandbox/status.ts';
import { redact } from '../../workspace/secrets/redact.ts';
import { slashCommands } from '../agent/slash.ts';
import type { Call } from '../cli/call.ts';
import { showProgress } from '../cli/progress.ts';
import { tryBaseOnce } from '../setup/base-trial.ts';
import { ensureInitialised } from '../setup/init.ts';
import { TeamTmux } from './tmux.ts';

const ACTIVITY_WIDTH = 160;

function companionRoles(team: Team, role: Role): Role[] {
  return role === 'manager' ? slackerOf(team) : [];
}

/** Opens Claude Code in a role on this terminal, with a `crew` of other roles behind it, until the person quits it. */
async function openTerminal(call: Call, role: Role, crew: readonly Role[] = []): Promise<void> {
  const team = await call.team();
  await requireClaude(team.project);
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new BadInput(
      `Claude Code needs a terminal, and this is none. Use \`quintet run "REQUEST"\`, or \`quintet ${role} --headless\`.`,
    );
  }
  const agent = newAgentId(role);
  const runner = new TerminalRunner(team, { agent, role }, slashCommands(call.cli, team.project.root));
  using stop = linked(call.signal());
  await together(stop.signal, [
    (signal) => runner.keepOpen(signal).finally(stop.abort),
    (signal) => runRole(team, agent, runner, { signal }),
    (signal) => runCrew(team, [...crew, ...companionRoles(team, role)], { signal }),
  ]);
}

/** Takes each line that the person types as a slash command, an answer to the Manager's question or a request, until `signal` aborts. */
async function takeRequests(call: Call, team: Team, signal: AbortSignal): Promise<void> {
  const runSlashCommand = slashCommands(call.cli, team.project.root);
  const handle = async (text: string): Promise<void> => {
    const output = await runSlashCommand(text)?.();
    const question = team.bus.state.requests.findLast((request) => request.question)?.question;
    if (output !== undefined) call.print(output);
    else if (/^\/[\w:-]+(\s|$)/.test(text))
      call.warn('There is no such command here. To ask the Manager, leave out the slash.');
    else if (question) await answerAsPerson(team, question, text);
    else await sendRequest(team, { text, folder: call.cwd });
  };
  call.warn('Type a request for the Manager, or a command such as `/merge 001`, and press Enter.');
  for await (const line of createInterface({ input: process.stdin, signal })) {
    if (line.trim()) await handle(line.trim()).catch((error: unknown) => call.warn(messageOf(error)));
  }
}

/** Plays a role that has no interface of its own, with a `crew` behind it, and shows its progress on this terminal. */
async function playUnattended(call: Call, role: Role, crew: readonly Role[] = []): Promise<void> {
  const team = await call.team();
  call.warn(`Playing the ${role} with no terminal of its own. Ctrl-C stops it.`);
  agentActivity.on('activity', (agent, text) =>
    call.print(`  ${agent}: ${oneLine(redact(team.project, text), ACTIVITY_WIDTH)}`),
  );
  using stop = linked(call.signal());
  const listens = role === 'manager' && process.stdin.isTTY && !hasTerminal(team, role);
  await Promise.all([
    runCrew(team, [role, ...crew, ...companionRoles(team, role)], { signal: stop.signal }).finally(stop.abort),
    listens && takeRequests(call, team, stop.signal),
  ]).finally(showProgress(call, team));
}

/** Only Claude Code is opened with its own interface. */
function hasTerminal({ project }: Team, role: Role): boolean {
  const { agent, command } = project.config.roles[role] ?? {};
  return !agent && !command;
}

export async function playRole(call: Call, role: Role): Promise<void> {
  const team = await call.team();
  await ensureInitialised(call);
  if (role === 'senior-developer') await tryBaseOnce(call);
  return !call.flag('headless') && hasTerminal(team, role) ? openTerminal(call, role) : playUnattended(call, role);
}

export async function up(call: Call): Promise<void> {
  const team = await call.team();
  const tmux = new TeamTmux(team.project);
  await ensureInitialised(call);
  // An agent that is missing or logged out is reported here, and not in a pane.
  await Promise.all(['manager' as const, ...WORKERS].map((role) => unattendedRunner(team, role)));
  for (const warning of await checkClaude(team.project)) call.warn(warning);
  const unconfined = sandboxWarning(team.project);
  if (unconfined) call.warn(`${unconfined.text} ${unconfined.fix}`);
  await tryBaseOnce(call);
  if (call.flag('headless') || !(await tmux.isInstalled())) {
    if (!call.flag('headless'))
      call.warn('There is no tmux here, so the Manager opens in this terminal and the others run headless.');
    return (hasTerminal(team, 'manager') ? openTerminal : playUnattended)(call, 'manager', WORKERS);
  }
  await ((await tmux.isOpen()) ? tmux.revive() : tmux.open());
  if (process.stdin.isTTY && process.stdout.isTTY) await tmux.attach();
  if (await tmux.isOpen()) {
    call.print(
      `The team is running in tmux (\`tmux -L ${tmux.socket} attach\`). \`quintet up\` shows it, and \`quintet down\` stops it.`,
    );
  }
}
