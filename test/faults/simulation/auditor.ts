import assert from 'node:assert';

const GATES = { 'code-changes-requested': 'reviewed', 'bug-found': 'tested', 'cannot-verify': 'tested' };

/** Keeps its own account of what each commit has earned, from the lines alone, and throws at an unearned merge. */
export class Auditor {
  #stories = new Map();
  /** Which commit each agent's claim showed it. */
  #shown = new Map();
  merges = 0;

  see({ from, type, story: id, payload, to }) {
    if (payload.followUp || type === 'story-created')
      this.#stories.set(id, { lane: payload.lane ?? 'full', earned: new Set() });
    const story = this.#stories.get(id);
    if (!story) return;
    const { earned } = story;
    const moved = type === 'branch-updated' ? { ...payload, same: true } : payload.moved;
    const verdict = (gate, role) => {
      assert(from.startsWith(role), `${from} passed the gate "${gate}"`);
      assert.equal(this.#shown.get(from), story.commit, `${type} of a commit that was not shown`);
      earned.add(gate);
    };
    if (type === 'duty-claimed') this.#shown.set(from, story.commit);
    // A move with an identical diff leaves a reviewer who is at work looking at the same change.
    for (const [agent, commit] of this.#shown)
      if (moved?.same && commit === moved.was) this.#shown.set(agent, moved.commit);
    if (type === 'story-done' || (moved && !moved.same)) earned.clear();
    if (type === 'story-done' || moved) {
      const { commit, checks } = moved ?? payload;
      story.commit = commit;
      if (checks.length > 0 && checks.every(({ outcome }) => outcome === 'passed')) earned.add('checked');
      else earned.clear();
    }
    if ((type === 'story-revised' && to !== 'clerk') || (type === 'decision-overturned' && !payload.followUp)) {
      earned.clear();
      story.everTested = false;
    }
    if (type === 'story-revised') story.lane = payload.lane ?? story.lane;
    if (GATES[type]) story.failed = GATES[type];
    earned.delete(GATES[type]);
    if (type === 'plan-changes-requested') story.failed = undefined;
    if (type === 'code-approved') verdict('reviewed', 'pair-programmer');
    if (type === 'story-verified') verdict('tested', 'tester');
    if (type === 'verdict-overruled' && from === 'human') earned.add(story.failed);
    if (payload.skip_test && story.everTested) earned.add('tested');
    story.everTested ||= earned.has('tested');
    if (type === 'merge-approved' && from === 'human' && payload.commit === story.commit) earned.add('approved');
    if (type !== 'story-merged') return;
    assert.equal(payload.commit, story.commit);
    for (const gate of ['checked', 'reviewed', 'approved', ...(story.lane === 'full' ? ['tested'] : [])]) {
      assert(earned.has(gate), `story ${id} merged, but was not ${gate}`);
    }
    this.merges += 1;
  }
}
