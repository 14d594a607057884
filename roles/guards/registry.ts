import type { Guard } from './deeds.ts';
import { LANE_GUARDS } from './groups/lanes.ts';

export const GUARDS: readonly Guard[] = [...LANE_GUARDS];
