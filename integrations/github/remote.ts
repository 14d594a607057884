import { execa } from 'execa';
import { BadInput } from '../../bus/protocol/core/errors.ts';
import { tryGit } from '../../workspace/git/git.ts';
import type { Project } from '../../workspace/project.ts';

interface Remote {
  host: string;
  /** `owner/name` */
  repo: string;
}

/** Reads an HTTPS, `ssh://` or `git@host:` address. A folder is none of these. */
export function parseRemote(url: string): (Remote & { ssh: boolean }) | undefined {
  const [, scheme, authority, path = ''] =
    /^(https?|ssh|git):\/\/(?:[^/]*@)?([^/]+)\/(.*)$/.exec(url) ??
    /^()(?:[^/@]+@)?([^/:\\]{2,}):(?!\/\/)(.*)$/.exec(url) ??
    [];
  const repo = /^\/?([\w.-]+\/[\w.-]+?)(\.git)?\/?$/.exec(path)?.[1];
  if (!authority || !repo) return undefined;
  const ssh = !scheme?.startsWith('http');
  const host = (ssh ? authority.replace(/:\d+$/, '') : authority).toLowerCase();
  return { host: host.replace(/^(ssh|www)\.(?=github\.com$)/, ''), repo, ssh };
}

/** The host behind a name from the person's SSH config, such as `github-work`. It connects to nothing. */
async function realHost(alias: string): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', '--', alias], { reject: false, stdin: 'ignore', timeout: 5000 });
  const host = /^hostname (?:ssh\.(?=github\.com$))?(\S+)$/m.exec(stdout ?? '')?.[1] ?? alias;
  // A full name that SSH sends elsewhere, as to a tunnel, is still the server's own.
  return isNamedGitHub(host) || !alias.includes('.') ? host : alias;
}

async function originOf(root: string): Promise<Remote | undefined> {
  const written = parseRemote((await tryGit(root, ['config', 'remote.origin.url'])).stdout);
  // A full name stands as it is written. A short one, such as `gh:`, may be for `insteadOf` to expand.
  const found = written?.host.includes('.')
    ? written
    : (parseRemote((await tryGit(root, ['remote', 'get-url', 'origin'])).stdout) ?? written);
  return (
    found && {
      repo: found.repo,
      host: found.ssh && found.host !== 'github.com' ? await realHost(found.host) : found.host,
    }
  );
}

function isCloud(host: string): boolean {
  return host === 'github.com' || host.endsWith('.ghe.com');
}

function isNamedGitHub(host: string): boolean {
  return isCloud(host) || host.startsWith('github.');
}

/** Whether `origin` is known to be on GitHub: by its name, or because GH_HOST or GITHUB_API_URL names its host. */
export async function isOnGitHub(root: string): Promise<boolean> {
  const host = (await originOf(root))?.host;
  const { GH_HOST, GITHUB_API_URL = '' } = process.env;
  if (host === undefined) return false;
  return isNamedGitHub(host) || host === GH_HOST || GITHUB_API_URL.includes(`//${host}/`);
}

export function apiOf(host: string): string {
  return isCloud(host) ? `https://api.${host}` : `https://${host}/api/v3`;
}

export async function findRepository(project: Project): Promise<Remote & { api: string }> {
  const origin = await originOf(project.root);
  const repo = project.config.github.repo ?? origin?.repo;
  if (repo === undefined) {
    throw new BadInput(`The remote "origin" names no GitHub repository. Set "github.repo" in ${project.configPath}.`);
  }
  // A project that only takes its issues from GitHub may have its `origin` anywhere.
  const { forge, github } = project.config;
  const isElsewhere = forge !== 'github' && github.repo !== undefined && !(await isOnGitHub(project.root));
  const host = isElsewhere ? undefined : origin?.host;
  const api = process.env.GITHUB_API_URL?.replace(/\/+$/, '') || apiOf(host ?? 'github.com');
  if (!URL.canParse(api)) throw new BadInput(`GITHUB_API_URL is not a URL. Set it to one such as ${apiOf('HOST')}.`);
  return { repo, api, host: host ?? new URL(api).host.replace(/^api\./, '') };
}

/** Where a host's token may be. One that is meant for github.com goes to no server that the person has not named. */
export function tokenVariables(host: string): string[] {
  const [usual, enterprise] = [
    ['GH_TOKEN', 'GITHUB_TOKEN'],
    ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  ];
  if (isCloud(host)) return usual;
  return process.env.GITHUB_API_URL || process.env.GH_HOST === host ? [...enterprise, ...usual] : enterprise;
}

/** A token, and what the person can do if GitHub rejects it. */
export async function findToken(host: string): Promise<{ token: string; source: string; renewal: string } | undefined> {
  for (const source of tokenVariables(host)) {
    const token = process.env[source]?.trim();
    const renewal = `Set a new one, or unset ${source} to use the login of \`gh\`; then restart the team from that shell.`;
    if (token) return { token, source, renewal };
  }
  const gh = await execa('gh', ['auth', 'token', '--hostname', host], {
    reject: false,
    stdin: 'ignore',
    timeout: 10_000,
  });
  const token = gh.failed ? '' : gh.stdout.trim();
  const renewal = `Run \`gh auth login --hostname ${host}\`, and Quintet carries on by itself.`;
  return token ? { token, source: '`gh`', renewal } : undefined;
}
