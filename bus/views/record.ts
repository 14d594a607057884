import { payloadOf } from '../protocol/catalogue.ts';
import { bullets } from '../protocol/flow.ts';
import type { Line } from '../protocol/line.ts';
import { describeBug } from '../protocol/messages/verdicts.ts';
import { gist } from './describe.ts';

export interface Verdict {
  line: Line;
  text: string;
}

/** A story's texts as its lines tell them. Unlike the state, this outlasts the story. */
export interface StoryRecord {
  body: string;
  acceptance: string[];
  plan?: string;
  reviews: Verdict[];
  bugs: Verdict[];
  evidence: string[];
}

const REVIEWS = ['plan-approved', 'code-approved', 'finding-disputed', 'verdict-overruled'];

/** Takes one story's lines, oldest first. */
export function recordOf(lines: readonly Line[]): StoryRecord {
  const record: StoryRecord = { body: '', acceptance: [], reviews: [], bugs: [], evidence: [] };
  for (const line of lines) {
    const fields =
      payloadOf(line, 'story-created') ?? payloadOf(line, 'story-revised') ?? payloadOf(line, 'sprint-ended')?.pull;
    const changes = payloadOf(line, 'plan-changes-requested') ?? payloadOf(line, 'code-changes-requested');
    const bug = payloadOf(line, 'bug-found');
    record.body = fields?.body ?? record.body;
    record.acceptance = fields?.acceptance ?? record.acceptance;
    record.plan = payloadOf(line, 'plan-ready-for-review')?.plan ?? record.plan;
    record.evidence = payloadOf(line, 'story-verified')?.evidence ?? record.evidence;
    if (changes) record.reviews.push({ line, text: bullets(changes.findings) });
    if (REVIEWS.includes(line.type)) record.reviews.push({ line, text: gist(line) });
    if (bug) record.bugs.push({ line, text: describeBug(bug) });
  }
  return record;
}
