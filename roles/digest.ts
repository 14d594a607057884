import type { Afk } from '../bus/protocol/away.ts';
import { type Digest, digestOf } from '../bus/views/digest.ts';
import { sightOf } from './overview.ts';
import type { Team } from './team.ts';

export async function readDigest(team: Team, afk: Afk): Promise<Digest> {
  const lines = await team.bus.history(afk.seq, () => true);
  const { notes, now } = await sightOf(team);
  return digestOf(team.bus.state, afk, lines, notes, now);
}
