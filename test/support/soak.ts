/** `npm run soak` runs the fault tests at full size; `npm test` runs a sample. */
export const soaking = import.meta.env.MODE === 'soak';

/** Seeded dice: `roll(n)` is a whole number below n. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const roll = (sides) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % sides;
  };
  return { roll, pick: (items) => items[roll(items.length)] };
}
