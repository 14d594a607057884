// Parsing a story's file takes milliseconds, and a clerk that starts would otherwise parse every open story's.
import { crc32 } from 'node:zlib';
import { loadCache, saveCache } from '../../bus/log/cache.ts';
import type { Project } from '../../workspace/project.ts';

/** A story's file was found to hold no hand edit, and was brought up to date. */
export interface Agreement {
  /** The checksum of what it then held. */
  text: number;
  /** All that it was made from. */
  sources: string;
}

export type Agreements = Record<string, Agreement | undefined>;

export function loadAgreements(project: Project): Agreements {
  return loadCache<Agreements>(project.path('.run', 'story-files')) ?? {};
}

export function saveAgreements(project: Project, agreements: Agreements): Promise<void> {
  return saveCache(project.path('.run', 'story-files'), agreements);
}

export function agreementOn(text: string, sources: string): Agreement {
  return { text: crc32(text), sources };
}

export function isUntouched(text: string | undefined, agreement: Agreement | undefined): boolean {
  return text !== undefined && agreement?.text === crc32(text);
}
