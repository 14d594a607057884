import { existsSync, mkdirSync, rmSync, truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { isRole, TITLES, WORKERS } from '../../../bus/protocol/core/address.ts';
import { messageOf } from '../../../bus/protocol/core/errors.ts';
import { runCrew, slackerOf } from '../../../monitors/crew.ts';
import { newAgentId, runRole } from '../../../monitors/role.ts';
import { linked, together } from '../../../monitors/waiting.ts';
import { serveMcp } from '../../../roles/tools/server.ts';
import { openTeam, type Team } from '../../../team/team.ts';
import { isBaseUntried, markBaseTried, tryBase } from '../../../workspace/checks/base-trial.ts';
import { initialise } from '../../../workspace/init.ts';
import { writeEndpoint } from '../../../workspace/loopback/client.ts';
import { serve } from '../../../workspace/loopback/server.ts';
import { failingClosed, type HookEvent, handled, type Reply } from '../hooks/events.ts';
import { ownSettings } from '../own-settings/read.ts';
import type { Typed } from '../session/session.ts';
import { Waker } from '../session/waker.ts';
import { roleAskedFor, shellScriptOf } from './address.ts';
import { PluginRunner } from './runner.ts';
import { writeShellScript } from './shell-script.ts';

/** It takes the shell back to the person's checkout after each command. */
const STAYS_PUT = 'CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR';
/** The plugin was loaded after the conversation had started, and only such a start lets a hook change the shell. */
const KEEPS_TOKENS = 'Type /clear or /compact now: until then, its shell has your GitHub and Slack tokens.';

async function noteBaseTrial({ project, bus }: Team, signal: AbortSignal): Promise<void> {
  const { ok, text } = await tryBase(project, { agent: 'clerk', signal });
  if (signal.aborted) return;
  if (!ok) await bus.offer({ from: 'clerk', type: 'note', to: 'human', payload: { text } });
  markBaseTried(project);
}

/**
 * The plugin's server in a Claude Code that no launcher started. It has no tools and opens no project until
 * the person types a role's command; from then on it is that role's monitor too.
 */
export async function servePlugin(
  { claude, endpointFile }: { claude: number; endpointFile: string },
  typedIn: (cwd: string) => Typed,
  signal: AbortSignal,
): Promise<void> {
  using stop = linked(signal);
  mkdirSync(dirname(endpointFile), { recursive: true });
  const waker = new Waker(`${endpointFile}.wake`);
  const shellScript = shellScriptOf(endpointFile);
  // A server that was killed leaves its role's behind.
  if (existsSync(shellScript)) truncateSync(shellScript);
  let runner: PluginRunner | undefined;
  let playing: Promise<void> | undefined;
  const mcp = serveMcp({ toolbox: () => runner?.toolbox, onListed: () => runner?.toolsListed(claude) }, stop.signal);

  async function takeRole(event: HookEvent): Promise<Reply> {
    const role = roleAskedFor(event.prompt);
    if (event.hook_event_name !== 'UserPromptSubmit' || !isRole(role)) return {};
    const team = await openTeam(event.cwd ?? process.cwd());
    if (WORKERS.some((worker) => worker === role) && ownSettings(team.project.root).switches.includes(STAYS_PUT)) {
      await team.bus.close();
      return handled(
        event,
        `With ${STAYS_PUT}, this role could not enter a worktree. Unset it, or use \`quintet up\`.`,
      );
    }
    const wrote = await initialise(team.project);
    const agent = newAgentId(role);
    const warning = existsSync(shellScript) ? '' : `\n${KEEPS_TOKENS}`;
    await writeShellScript(shellScript, team.project, agent);
    const taken = new PluginRunner({ team, agent, role, waker, shellScript, typed: typedIn(team.project.root) });
    runner = taken;
    writeEndpoint(endpointFile, { url: server.url, agent });
    const triesBase = role === 'senior-developer' && isBaseUntried(team.project, team.bus.state);
    playing = together(stop.signal, [
      (until) => runCrew(team, role === 'manager' ? slackerOf(team) : [], { signal: until }),
      async (until) => {
        if (triesBase) await noteBaseTrial(team, until);
        await runRole(team, agent, taken, { signal: until });
      },
    ]).finally(async () => {
      stop.abort();
      await taken.close();
      await team.bus.close();
    });
    // Its failure is thrown below, once the server has closed.
    playing.catch(() => {});
    await mcp.toolsChanged();
    const next = role === 'manager' ? 'Say what you want built.' : 'It is woken when there is work.';
    const first = triesBase
      ? 'It first runs the set-up and the checks on the base, and leaves you a note if they fail. '
      : '';
    const guessed = wrote
      ? [` Check the guesses in ${team.project.configPath}.`, ...wrote.notes].join('\nLeft out: ')
      : '';
    return handled(
      event,
      `This Claude Code is now the ${TITLES[role]} (${agent}). ${first}${next}${guessed}${warning}`,
    );
  }

  const server = await serve({
    wait: (_, gone) => waker.wait(gone),
    hook: failingClosed(
      (event, gone) =>
        runner?.answer(event, gone) ?? takeRole(event).catch((error: unknown) => handled(event, messageOf(error))),
    ),
  });
  writeEndpoint(endpointFile, { url: server.url });
  try {
    await mcp.closed;
    stop.abort();
    await playing;
  } finally {
    server.close();
    rmSync(waker.file, { force: true });
    // If a turn is still running the file stays, so that the command hook knows the role and goes on guarding it.
    if (!runner?.wasBusy) for (const file of [endpointFile, shellScript]) rmSync(file, { force: true });
  }
}
