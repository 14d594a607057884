import { World } from './world.ts';

/** A manifest's item whose title is its id. */
export const item = (id, rest = {}) => ({ id, title: `Story ${id}`, body: '', acceptance: ['It works'], ...rest });

/** Starts a sprint in a World, as `quintet sprint start` does. */
export function startSprint(world, items, { type = 'sprint-started', ...terms } = {}) {
  const placed = items.map(({ id, depends_on = [], stacked_on }) => ({ item: id, depends_on, stacked_on }));
  const first = type === 'sprint-started' && { autoMerge: 'integration' in terms };
  const { payload } = world.send('human', type, {
    sprint: 's',
    limit: 2,
    budget: {},
    items: placed,
    ...first,
    ...terms,
  });
  for (const [at, { id, depends_on, stacked_on, ...fields }] of items.entries())
    world.send('human', 'story-created', fields, { facts: { reserved: payload.stories[at].story } });
  return world;
}

export const sprintWorld = (items, terms = {}) => startSprint(new World(), items, terms);

/** Writes a manifest and starts it with the built CLI. */
export function startIn(repo, items, terms = {}) {
  repo.write({ 'implementations/sprints/s/manifest.json': { id: 's', items, ...terms } });
  return repo.quintet('sprint', 'start', 's');
}

export async function stagesIn(repo) {
  return (await repo.status()).stories.map(({ stage }) => stage);
}
