import type { Story } from '../protocol/story.ts';

/** From 0 to 1. Uphill, how to do it is still being found out; past the top, only doing it is left. */
export interface HillPlace {
  position: number;
  /** The stored fact that puts it there. */
  fact: string;
}

const at = (position: number, fact: string): HillPlace => ({ position, fact });

/** Only claims, checks and verdicts move a story, so one that is sent back rolls back. */
export function hillPlace({ duty, developer, submitted, objection, plan, lane }: Story): HillPlace {
  switch (duty.kind) {
    case 'design':
    case 'plan':
      if (!developer) return at(0.04, 'not begun');
      return at(0.2, plan === undefined ? 'being planned' : 'plan sent back');
    case 'review-plan':
      return at(0.34, 'plan written');
    case 'build':
      if (submitted) return at(0.58, objection?.gate === 'test' ? 'bug found' : 'sent back');
      if (!developer) return at(0.04, 'not begun');
      return at(0.5, lane === 'tiny' ? 'needs no plan' : 'plan approved');
    case 'review-code':
      return at(0.68, 'checks green');
    case 'test':
      return at(0.79, 'code approved');
    default:
      return at(0.92, lane === 'tiny' ? 'code approved' : 'verified');
  }
}
