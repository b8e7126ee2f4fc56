import { defineConfig } from "vitest/config";

// Real drivers take seconds to build a kernel, and longer on a busy machine.
export default defineConfig({
  test: { include: ["test/**/*.test.ts"], testTimeout: 180_000, hookTimeout: 180_000 },
});
