import { existsSync } from 'node:fs';

/** Whether Quintet has a slash command of this name, which may be written `/quintet:merge`, `/merge` or `merge`. */
export function isSlashCommand(written: string): boolean {
  const [, name] = /^\/?(?:quintet:)?([a-z-]{1,40})$/.exec(written.toLowerCase()) ?? [];
  return name !== undefined && existsSync(new URL(`../commands/${name}.md`, import.meta.url));
}
