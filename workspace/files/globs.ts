/** The commas in a list of globs, apart from those within braces. */
export const BETWEEN_GLOBS = /,(?![^{]*\})/;

/** A glob as a person writes it in .gitignore, from the repository's root: with no slash, it matches at any depth. */
export function rooted(written: string): string {
  const not = written.startsWith('!') ? '!' : '';
  const glob = written.slice(not.length).replaceAll('\\', '/').replace(/\/$/, '');
  return not + (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`);
}

/** Whether a text fits a pattern in which `*` stands for any text, slashes included, and nothing else is special. */
export function fitsWildcard(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/\W/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's').test(text);
}
