import { spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { prepareOnWindows } from "../../src/capture/windows.js";
import { temporaryFolder } from "../oracle/planted.js";

vi.mock(import("node:fs"), async (load) => {
  const real = await load();
  return { ...real, existsSync: (path) => !path.toString().endsWith(".dll") && real.existsSync(path) };
});

test("the build succeeds without MinGW, and says what it has left out", () => {
  const folder = temporaryFolder();
  const script = "scripts/build-windows-layer.js";
  for (const part of ["native", "package.json", script]) cpSync(part, join(folder, part), { recursive: true });
  const { status, stderr } = spawnSync(process.execPath, [script], {
    cwd: folder,
    env: { PATH: "" },
    encoding: "utf8",
  });
  expect([status, stderr]).toEqual([0, expect.stringContaining("cannot capture on Windows")]);
  expect(readdirSync(join(folder, "dist/windows"))).toEqual([]);
});

test("capture on Windows then names the missing file", async () => {
  await expect(prepareOnWindows(["game"], {})).rejects.toThrow(/clshrink-layer\.dll.*without MinGW/);
});
