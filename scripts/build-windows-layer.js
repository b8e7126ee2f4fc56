// Builds the capture layer and its launcher for Windows, in dist/windows, so that Windows users need no compiler.
// Without MinGW-w64 it builds nothing, and `capture` on Windows then says so.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMPILER = "x86_64-w64-mingw32-gcc";
const FLAGS = ["-std=gnu11", "-O1", "-Wall", "-Wextra", "-static", "-s", "-Wl,--no-insert-timestamp"];
const NATIVE = fileURLToPath(new URL("../native", import.meta.url));
const OUTPUT = fileURLToPath(new URL("../dist/windows", import.meta.url));

const files = readdirSync(NATIVE, { recursive: true }).map((file) => file.replaceAll("\\", "/"));
const TARGETS = {
  "clshrink-layer.dll": ["-shared", ...files.filter((file) => /^(shim\/|windows\/)?[^/]+\.c$/.test(file)).sort()],
  "clshrink-launch.exe": ["windows/launcher/launch.c"],
};

const timeOf = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const newestSource = Math.max(
  timeOf(fileURLToPath(import.meta.url)),
  ...files.map((file) => timeOf(join(NATIVE, file))),
);

if (Object.keys(TARGETS).some((name) => timeOf(join(OUTPUT, name)) < newestSource)) {
  rmSync(OUTPUT, { recursive: true, force: true });
  mkdirSync(OUTPUT, { recursive: true });
  for (const [name, words] of Object.entries(TARGETS)) {
    const options = { cwd: NATIVE, stdio: ["ignore", process.stderr, "inherit"] };
    const { status, error } = spawnSync(COMPILER, [...FLAGS, ...words, "-o", join(OUTPUT, name)], options);
    if (status === 0) continue;
    console.error(`${COMPILER} ${error ? "is not installed" : "failed"}, so this build cannot capture on Windows.`);
    break;
  }
}
