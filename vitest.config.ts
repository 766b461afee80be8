import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  // The time limit ends a test that hangs. It is long, as `npm test` runs all the other checks at the same time.
  test: { include: ["{components,e2e,lib}/**/*.test.ts"], isolate: false, testTimeout: 120_000 },
});
