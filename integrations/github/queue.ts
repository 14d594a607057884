// Only GraphQL knows a merge queue well. REST does not show one that classic protection asks for.

import * as z from 'zod';
import type { GitHub } from './client.ts';
import type { Pull } from './shapes.ts';

const QUERY = 'query($id: ID!) { node(id: $id) { ... on PullRequest { isMergeQueueEnabled isInMergeQueue merged } } }';
const Reply = z.object({
  node: z.object({ isMergeQueueEnabled: z.boolean(), isInMergeQueue: z.boolean(), merged: z.boolean() }),
});

const SETTING_KEPT_MS = 5 * 60_000;

export async function hasQueue(github: GitHub, { node_id: id }: Pull): Promise<boolean> {
  return (await github.query(QUERY, { id }, Reply, SETTING_KEPT_MS))?.node.isMergeQueueEnabled === true;
}

export async function isInQueue(github: GitHub, { node_id: id }: Pull): Promise<boolean> {
  return (await github.query(QUERY, { id }, Reply))?.node.isInMergeQueue === true;
}

/** Whether a pull request that was put in the queue has left it without being merged. */
export async function hasDroppedOut(github: GitHub, { node_id: id }: Pull): Promise<boolean> {
  const { node } = (await github.query(QUERY, { id }, Reply)) ?? {};
  return node !== undefined && !node.isInMergeQueue && !node.merged;
}
