import { fileURLToPath } from 'node:url';
import { installIfMissing } from './build/install.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
installIfMissing(root);

const { bundlePrograms } = await import('./build/programs.mjs');
const { licenceNotices } = await import('./build/licences.mjs');
const { writeDist } = await import('./build/write.mjs');

try {
  const programs = await bundlePrograms(root, { cli: 'commands/main.ts' });
  writeDist(root, programs.id, { 'LICENSES.txt': licenceNotices(root, programs.inputs), ...programs.files });
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) throw error;
  process.exitCode = 1;
}
