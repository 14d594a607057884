/** The commas in a list of globs, apart from those within braces. */
export const BETWEEN_GLOBS = /,(?![^{]*\})/;

/** A glob as a person writes it in .gitignore, from the repository's root: with no slash, it matches at any depth. */
export function rooted(written: string): string {
  const not = written.startsWith('!') ? '!' : '';
  const glob = written.slice(not.length).replaceAll('\\', '/').replace(/\/$/, '');
  return not + (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`);
}
