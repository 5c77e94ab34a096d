import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/global-setup.ts"],
    setupFiles: ["test/support/file-setup.ts"],
    // Files share processes, so that the source is loaded and its templates are compiled once in each.
    isolate: false,
    // Tests spend much of their time waiting for servers.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // A zone with a half-hour offset shows any reliance on the machine's own.
    env: { TZ: "America/St_Johns" },
  },
});
