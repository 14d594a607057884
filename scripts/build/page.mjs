import { basename } from 'node:path';
import { build } from 'esbuild';

/** Bundles the board's page as board.js and board.css. Returns those, and the source files that went in. */
export async function bundlePage(root) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [
      { in: 'board/page/main.tsx', out: 'board' },
      { in: 'board/page/styles/index.css', out: 'board' },
    ],
    outdir: 'dist',
    bundle: true,
    minify: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // Otherwise the markdown parser decodes entities through innerHTML, which the page's policy forbids.
    conditions: ['worker'],
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  // The script stands inside the document, where this would change how its end is found.
  const inline = (text) => text.replaceAll('<!--', '\\x3c!--');
  const files = Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), inline(text)]));
  return { files, inputs: Object.keys(metafile.inputs) };
}
