import { fileURLToPath } from 'node:url';
import { installIfMissing, unlinkTemporaryClone } from './build/install.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
installIfMissing(root);
unlinkTemporaryClone(root);

const { bundlePrograms } = await import('./build/programs.mjs');
const { licenceNotices } = await import('./build/licences.mjs');
const { writeDist } = await import('./build/write.mjs');

const programs = await bundlePrograms(root, { cli: 'commands/main.ts' }).catch((error) => {
  // esbuild has printed its own errors.
  if (error.errors) process.exit(1);
  throw error;
});
writeDist(root, programs.id, { 'LICENSES.txt': licenceNotices(root, programs.inputs), ...programs.files });

export const buildId = programs.id;
