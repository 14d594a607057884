import type { Chore, Service } from './chore.ts';
import { keepFiles } from './files.ts';
import { handlePulls, noticeHandMerges, tidyUp } from './pulls.ts';
import { watchAgents, watchDeadlines } from './watch.ts';

export const CHORES: Chore[] = [watchAgents, watchDeadlines, handlePulls, noticeHandMerges, tidyUp, keepFiles];

export const SERVICES: Service[] = [];
