import { expect, test } from 'vitest';
import { referenceFiles } from '../scripts/docs/reference.ts';

test.each(Object.entries(referenceFiles()))(
  'docs/%s matches the source; `npm run docs` writes it',
  async (path, text) => {
    await expect(text).toMatchFileSnapshot(`../docs/${path}`);
  },
);
