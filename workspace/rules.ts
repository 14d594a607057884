import { BadInput, refuse } from '../bus/protocol/errors.ts';
import { closed, parseInput } from '../bus/protocol/fields.ts';
import { isRecord } from '../bus/protocol/line.ts';
import { type Rule, rule, ruleTargets } from '../bus/protocol/retro.ts';
import { asList } from './files/data.ts';
import { splitPage, withFrontmatter } from './files/frontmatter.ts';
import { namesIn, readIfPresent } from './files/present.ts';
import { naming, readText } from './files/read.ts';
import { writeIfChanged } from './files/write.ts';
import type { Project } from './project.ts';

const listed = asList(/,(?![^{]*\})/);

/** `targets` is a map of lists, or one list in which each entry shows by itself what it is. */
function targetsOf(written: unknown): unknown {
  if (isRecord(written)) return Object.fromEntries(Object.entries(written).map(([key, value]) => [key, listed(value)]));
  const entries = listed(written ?? '');
  if (!Array.isArray(entries)) return written;
  const { roles, duties } = ruleTargets().shape;
  const targets: Record<string, unknown[]> = {};
  for (const entry of entries) {
    const isPath = /[/*.]/.test(String(entry));
    const key = isPath
      ? 'paths'
      : duties.safeParse([entry]).success && !roles.safeParse([entry]).success
        ? 'duties'
        : 'roles';
    targets[key] = [...(targets[key] ?? []), entry];
  }
  return targets;
}

function readRule(path: string, name: string): Rule {
  const { properties, markdown } = splitPage(readText(path));
  const { brief, targets } = rule().shape;
  const stray = ['target', 'roles', 'duties', 'paths'].find((key) => key in properties);
  if (stray) throw new BadInput(`Its frontmatter has "${stray}", which belongs under "targets".`);
  const given = { brief: properties.brief, targets: targetsOf(properties.targets) };
  const read = parseInput(closed({ brief, targets }), given, 'Its frontmatter');
  return { name, brief: read.brief.trim(), targets: read.targets, why: markdown.trim() || undefined };
}

/** The rules in force, by name. A file that cannot be read is no rule, and is named in `faults`. */
export function readRules(project: Project): { rules: Rule[]; faults: string[] } {
  const folder = project.path('rules');
  const files = namesIn(folder).filter((file) => /^(?!\.|readme\.md$).+\.md$/i.test(file));
  const rules: Rule[] = [];
  const faults: string[] = [];
  for (const file of files.sort()) {
    try {
      rules.push(
        naming(`implementations/rules/${file}`, () => readRule(project.path('rules', file), file.slice(0, -3))),
      );
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      faults.push(error.message);
    }
  }
  return { rules, faults };
}

export function writeRule(project: Project, { name, brief, targets, why = '' }: Rule): void {
  const path = project.path('rules', `${name}.md`);
  const text = withFrontmatter({ brief, targets }, why);
  if ((readIfPresent(path) ?? text) !== text)
    refuse(`${path} holds another rule, and is not overwritten.`, 'Delete or rename it, then accept this one again.');
  writeIfChanged(path, text);
}

export function describeRule({ name, brief, targets }: Rule): string {
  const aims = Object.values(targets).flatMap((list) => (list.length > 0 ? list.join(', ') : []));
  return `${name}: ${brief} (${aims.join('; ') || 'every brief'})`;
}
