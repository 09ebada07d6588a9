import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

const contracts = fileURLToPath(new URL('../../libs/contracts/src/', import.meta.url));

export default defineConfig({
  resolve: { alias: { '#libs/contracts': `${contracts}index.ts` } },
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    rolldownOptions: {
      // A page then loads only the schemas that it uses, and the Overview none.
      treeshake: { moduleSideEffects: (id) => !id.includes('/libs/contracts/') },
      checks: { moduleLevelDirective: false, pluginTimings: false },
    },
  },
  server: { proxy: { '^/(api/|brief|remember)': process.env.FIRSTLOOK_URL ?? 'http://127.0.0.1:8787' } },
});
