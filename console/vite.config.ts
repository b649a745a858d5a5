import { reactRouter } from '@react-router/dev/vite';
import tailwindcss from '@tailwindcss/vite';
import { defineConfig } from 'vite';
import manifest from '../package.json' with { type: 'json' };

export default defineConfig({
  plugins: [tailwindcss(), reactRouter()],
  logLevel: 'warn',
  // Nothing is inlined, as the content security policy admits no data: address.
  build: { emptyOutDir: true, reportCompressedSize: false, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
  // An installed Graft has no devDependencies, so everything else goes into the bundle.
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
});
