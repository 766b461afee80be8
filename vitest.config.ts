import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: { include: ["{components,e2e,lib}/**/*.test.ts"], isolate: false },
});
