import { Fault } from '../../bus/protocol/errors.ts';
import { escalationsOf } from '../../bus/views/escalations.ts';
import type { Desk, Task } from './chore.ts';

const KEY = 'notify';
const TIME_LIMIT_MS = 60_000;

/** Hands each escalation to the person's `notify` command, and again until that has exited 0. */
export function notifyPerson({ team, send, signal }: Desk): () => Task[] {
  const { bus, project } = team;
  const unsent = () => escalationsOf(bus.state).filter(({ key }) => !bus.state.notified.includes(key));

  async function run(): Promise<void> {
    const [{ runLogged }, { inFull }] = await Promise.all([
      import('../../workspace/logged.ts'),
      import('../../roles/digest.ts'),
    ]);
    const command = project.config.notify;
    if (!command) return;
    let failure: string | undefined;
    for (const escalation of unsent()) {
      const told = { ...(await inFull(team, escalation)), project: project.root, away: bus.state.afk !== undefined };
      const options = { cwd: project.root, agent: 'clerk', name: KEY, signal, timeout: TIME_LIMIT_MS };
      const { ok, tail } = await runLogged(project, command, { ...options, input: `${JSON.stringify(told)}\n` });
      const open = escalationsOf(bus.state).map(({ key }) => key);
      const over = bus.state.notified.filter((key) => !open.includes(key));
      if (ok) await send({ type: 'notify-sent', story: escalation.story, payload: { key: escalation.key, over } });
      else failure ??= tail.slice(-300);
    }
    if (failure !== undefined) throw new Fault(`The notify command failed, and will be run again: ${failure}`);
  }

  return () => {
    const due = (project.config.notify && unsent().length > 0) || bus.state.troubles.some(({ key }) => key === KEY);
    return due ? [{ key: KEY, queue: KEY, run }] : [];
  };
}
