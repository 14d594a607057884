import { watchGitHub } from '../github/watch.ts';
import type { Chore, Service } from './chore.ts';
import { keepFiles } from './files.ts';
import { handlePulls, noticeHandMerges, tidyUp } from './pulls.ts';
import { restackChildren } from './restack.ts';
import { watchSprints } from './sprints.ts';
import { watchAgents, watchDeadlines } from './watch.ts';

export const CHORES: Chore[] = [
  watchAgents,
  watchDeadlines,
  restackChildren,
  handlePulls,
  watchGitHub,
  watchSprints,
  noticeHandMerges,
  tidyUp,
  keepFiles,
];

export const SERVICES: Service[] = [];
