import { defineConfig } from "vitest/config";

const SYSTEM_TESTS = "test/**/*.system.test.ts";

// Names no program or library, so a fast test that needs a driver, a C compiler or ssh fails on every machine.
const UNAVAILABLE = "only-in-a-system.test.ts-file";

// These replace a module, so they cannot share the others' loaded modules.
const MOCKING_TESTS = [
  "test/reduce/{folder,resume}.test.ts",
  "test/windows/without-mingw.test.ts",
  "test/device/no-home.test.ts",
];

const FAST = {
  maxWorkers: "100%",
  env: { CLSHRINK_OPENCL: UNAVAILABLE, CLSHRINK_SSH: UNAVAILABLE, CC: UNAVAILABLE, CLSHRINK_NO_OCLGRIND: "1" },
};

export default defineConfig({
  test: {
    // Real drivers take seconds to build a kernel, and longer on a busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    projects: [
      {
        extends: true,
        test: {
          ...FAST,
          name: "fast",
          include: ["test/**/*.test.ts"],
          exclude: [SYSTEM_TESTS, ...MOCKING_TESTS],
          isolate: false,
        },
      },
      { extends: true, test: { ...FAST, name: "mocking", include: MOCKING_TESTS } },
      // They come last and two at a time, since drivers have time limits and start threads of their own.
      { extends: true, test: { name: "system", include: [SYSTEM_TESTS], maxWorkers: 2, sequence: { groupOrder: 1 } } },
    ],
  },
});
