import { FileStore } from '../../bus/log/file.ts';
import { hasCredentials } from '../../bus/log/nats/environment.ts';
import type { JetStreamLink } from '../../bus/log/nats/jetstream.ts';
import type { Link } from '../../bus/log/nats/link.ts';
import { Residents } from '../../bus/log/nats/residents.ts';
import { type NatsOptions, NatsStore } from '../../bus/log/nats/store.ts';
import { messageOf, refuse } from '../../bus/protocol/errors.ts';
import type { Project } from '../../workspace/project.ts';
import { teamName } from '../../workspace/shared/team-name.ts';

export function residentsOf(project: Project): Residents {
  return new Residents(project.path('.run', 'residents'));
}

export async function connectProject(project: Project, url: string): Promise<JetStreamLink> {
  const { JetStreamLink } = await import('../../bus/log/nats/jetstream.ts');
  const { lease, replicas } = project.config.bus;
  return JetStreamLink.open({ url, lease, replicas, name: () => teamName(project) });
}

async function borrowedLink(project: Project): Promise<Link | undefined> {
  return process.env.QUINTET_AGENT && !hasCredentials() ? (await import('./relay.ts')).borrow(project) : undefined;
}

function tell(text: string): void {
  process.stderr.write(`quintet: ${text}\n`);
}

/** The project's log on the NATS servers at `url`. Whoever opens it closes it. */
export async function openNatsStore(
  project: Project,
  url: string,
  beforeFirstLine?: NatsOptions['beforeFirstLine'],
): Promise<NatsStore> {
  const borrowed = await borrowedLink(project);
  const link = borrowed ?? (await connectProject(project, url));
  let lending: Promise<unknown> | undefined;
  let stopLending = (): void => {};
  const lend = async (): Promise<void> => {
    stopLending = await (await import('./relay.ts')).lend(project, link);
  };
  project.prepare();
  return new NatsStore(link, {
    lease: project.config.bus.lease,
    residents: residentsOf(project),
    tell,
    beforeFirstLine,
    onOutlast() {
      if (!borrowed) lending ??= lend().catch((error) => tell(`Roles cannot reach the bus: ${messageOf(error)}`));
    },
    async onClose() {
      await lending;
      stopLending();
    },
  });
}

/** The store that a team with `bus.url` runs on. It does not begin a second log while the file holds the first. */
export function openSharedStore(project: Project, url: string): Promise<NatsStore> {
  return openNatsStore(project, url, () =>
    new FileStore(project.busPath, () => {}).pull(() =>
      refuse(
        `The shared bus is empty, and ${project.busPath} holds this team's log.`,
        'Run `quintet bus copy nats` to carry on with it, or move that file away to start afresh.',
      ),
    ),
  );
}
