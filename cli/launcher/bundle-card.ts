// Makes the chat card one HTML file, as a chat host lets it load nothing else.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { root } from './step.ts';

const source = join(root, 'console/card');
const outDir = join(root, 'dist/.build/card-parts');

await build({
  configFile: false,
  root: source,
  logLevel: 'warn',
  build: {
    outDir,
    emptyOutDir: true,
    lib: { entry: 'main.ts', formats: ['iife'], name: 'card', fileName: () => 'card.js', cssFileName: 'card' },
  },
});

const built = (name: string) => readFileSync(join(outDir, name), 'utf8');
const page = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Graft</title>
<meta name="viewport" content="width=device-width,initial-scale=1"><style>${built('card.css')}</style></head>
<body><script>${built('card.js')}</script></body></html>`;
writeFileSync(join(root, 'dist/card.html'), page);
