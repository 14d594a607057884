/** Past any of these, a shell command is denied unread. */
export const LIMITS = {
  characters: 128_000,
  /** Substitutions and here-documents, counted before parsing, whose time grows with their square. */
  openings: 1000,
  depth: 64,
  /** Commands and words, with loops unrolled and functions followed. */
  steps: 20_000,
  paths: 2000,
  variables: 200,
};
