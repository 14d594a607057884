import { titleOf } from '../protocol/address.ts';
import { bullets } from '../protocol/flow.ts';
import type { CheckResult } from '../protocol/records.ts';
import type { Story } from '../protocol/story.ts';
import { counted, numbered, paragraphs, short } from './text.ts';

const OUTCOMES: Record<CheckResult['outcome'], string> = {
  passed: 'passed',
  flaky: 'passed on a second run (flaky)',
  waived: 'failed; waived by the person, as it is red on the base too',
  failed: 'failed',
  'red-on-base': 'failed, as on the base',
};

export function describeChecks(checks: readonly CheckResult[]): string {
  return bullets(checks.map(({ command, outcome }) => `\`${command}\` ${OUTCOMES[outcome]}`));
}

function evidenceFor(story: Story, at: number): string {
  const evidence = story.test?.evidence[at];
  const earlier = story.test?.earlier;
  const when = earlier
    ? ` (on commit ${short(earlier)}; the reviewer judged that the later fix needs no new test)`
    : '';
  if (evidence !== undefined) return `Evidence${when}: ${evidence}`;
  return story.lane === 'tiny'
    ? 'Not tested: the tiny lane has no Tester.'
    : 'Not verified: the person overruled the Tester.';
}

/** What a reviewer wants to know about a verified story, as markdown. */
export function describePull(story: Story): string {
  const { submitted, usage, overruled } = story;
  const cost =
    usage.turns === usage.unknown ? 'unknown' : `${usage.unknown > 0 ? 'at least ' : ''}$${usage.cost.toFixed(2)}`;
  return paragraphs(
    story.body,
    submitted && `## What changed\n\n${submitted.summary}`,
    `## Acceptance criteria\n\n${numbered(story.acceptance.map((criterion, at) => `${criterion}\n\n${evidenceFor(story, at)}`))}`,
    submitted && `## Checks\n\nOn commit ${short(submitted.commit)}:\n\n${describeChecks(submitted.checks)}`,
    overruled.length > 0 &&
      `## Overruled by the person\n\n${bullets(overruled.map(({ from, text }) => `${titleOf(from)}:\n${text}`))}`,
    story.plan && `## Plan\n\n${story.plan}`,
    '## Review',
    story.review?.comment,
    `Story ${story.id}, revision ${story.revision}, after ${counted(story.rounds, 'round')} of changes. Cost: ${cost}.`,
  );
}
