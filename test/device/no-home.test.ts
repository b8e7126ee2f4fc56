import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { contextCacheFolder } from "../../src/device/opencl/environment.js";
import { redactor } from "../../src/report/privacy.js";
import { homeFolder } from "../../src/user-folders.js";

vi.mock(import("node:os"), async (load) => ({
  ...(await load()),
  homedir() {
    throw new Error("uv_os_homedir returned ENOENT");
  },
}));

test("a user with no home folder has one temporary folder for caches, and gets a report", () => {
  for (const name of ["XDG_CACHE_HOME", "CUDA_CACHE_DISABLE"]) vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(existsSync(homeFolder())).toBe(true);
  expect(contextCacheFolder({})).toBe(join(homeFolder(), ".cache/clshrink/contexts"));
  expect(redactor([])("error in /src/kernel.cl")).toBe("error in /src/kernel.cl");
});
