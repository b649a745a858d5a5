import { reactRouter } from '@react-router/dev/vite';
import tailwindcss from '@tailwindcss/vite';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [tailwindcss(), reactRouter()],
  logLevel: 'warn',
  // Nothing is inlined, as the content security policy admits no data: address.
  build: { emptyOutDir: true, reportCompressedSize: false, assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
  // These are development dependencies, so an installed Graft has only the bundle's copy.
  ssr: { noExternal: ['lucide-react', 'diff', 'bowser', /codemirror/] },
});
