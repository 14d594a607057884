import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { isLine, type Line, storyId } from '../../bus/protocol/line.ts';
import { setStage } from '../demo/stage.ts';
import { total } from '../demo/stories/total.ts';
import { environmentFor } from '../support/machine.ts';
import { type Bench, quintetBin } from './harness.ts';

/** The demo's sample repository, with the demo's cast in every role, in an environment built from nothing. */
export class Project {
  readonly root: string;
  readonly bus: string;
  readonly env: Record<string, string>;

  private constructor(scratch: string) {
    this.root = join(scratch, 'ledger');
    this.bus = join(this.root, 'implementations', '.message-bus.jsonl');
    this.env = environmentFor(join(scratch, 'home'), quintetBin);
  }

  static async create(bench: Bench): Promise<Project> {
    const project = new Project(bench.scratchDir());
    await setStage(project.root);
    return project;
  }

  /** Runs the built CLI and returns its output; throws if it fails. */
  async quintet(...args: string[]): Promise<string> {
    return (await execa(process.execPath, [quintetBin, ...args], { cwd: this.root, env: this.env, extendEnv: false }))
      .stdout;
  }

  lines(): Line[] {
    const rows = readFileSync(this.bus, 'utf8').trimEnd().split('\n');
    return rows.map((row): unknown => JSON.parse(row)).filter(isLine);
  }
}

/** Plays a story that meets no objection, from the request to the merge, and returns its lines. */
export async function smoothStory(bench: Bench): Promise<Line[]> {
  const project = await Project.create(bench);
  await project.quintet('run', total.title);
  await project.quintet('merge', '001');
  return project.lines();
}

/** A line of story 001 as it would be in a later story, whose lines come `shift` places further on. */
function retold(line: Line, story: string, shift: number): Line {
  const json = JSON.stringify({ ...line, seq: line.seq + shift, id: `line-${line.seq + shift}` })
    .replace(/(:001:|"notices":|"upTo":)(\d+)/g, (_, before, seq) => `${before}${Number(seq) + shift}`)
    .replace(/(?<=["/:])001(?=["/:-])/g, story);
  return JSON.parse(json);
}

const Status = z.object({ stories: z.array(z.object({ stage: z.string() })) });
let template: Line[] | undefined;

/** A project whose log holds real, merged stories, in as many whole stories as fit in `lines`. */
export async function projectWithLog(bench: Bench, lines: number): Promise<Project> {
  template ??= await smoothStory(bench);
  const story = template;
  const project = await Project.create(bench);
  const log = Array.from({ length: Math.floor(lines / story.length) }, (_, at) =>
    story.map((line) => `${JSON.stringify(retold(line, storyId(at + 1), at * story.length))}\n`).join(''),
  );
  writeFileSync(project.bus, log.join(''));
  // This also leaves the snapshot that any team with such a log has.
  const { stories } = Status.parse(JSON.parse(await project.quintet('status', '--json')));
  if (stories.some(({ stage }) => stage !== 'merged'))
    throw new Error('The repeated stories did not replay as merged.');
  return project;
}

export interface Follower {
  pid: number | undefined;
  /** Resolves when this many more lines have been printed. */
  nextLines(count: number): Promise<void>;
}

/** Starts a program that prints lines until the area ends. */
export function follow(
  bench: Bench,
  { root, env }: Pick<Project, 'root' | 'env'>,
  file: string,
  args: string[],
): Follower {
  const child = spawn(file, args, { cwd: root, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  bench.defer(() => child.kill() && closed);
  const output = child.stdout.setEncoding('latin1')[Symbol.asyncIterator]();
  return {
    pid: child.pid,
    async nextLines(count) {
      for (let left = count; left > 0; ) {
        const { done, value } = await output.next();
        if (done) throw new Error(`${file} ended while ${left} more lines were expected.`);
        left -= String(value).split('\n').length - 1;
      }
    },
  };
}
