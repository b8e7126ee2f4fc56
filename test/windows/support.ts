import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { NODE, OPENCL_FLAGS, startInWine } from "../../scripts/wine.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { commandOf } from "../device/helpers.js";

/** The drivers are Linux libraries, which see only the variables that Wine was started with. */
export const POCL = { OCL_ICD_VENDORS: "pocl.icd", POCL_CACHE_DIR: scratchFolder() };
export { OCLGRIND, RUSTICL } from "../report/programs.js";

const started = [];
afterAll(() => {
  for (const child of started) child.kill("SIGKILL");
});

export const onWindows = (path) => `Z:${resolve(path).replaceAll("/", "\\")}`;

/** Its name has a space, characters that cmd.exe acts on, and letters from two code pages. */
export function folderWith(files = {}) {
  const folder = join(scratchFolder(), "é 日本 & (x)");
  for (const [name, text] of Object.entries({ ".keep": "", ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Any warning fails the build. */
export async function mingw(output, ...words) {
  const strict = ["-Wall", "-Wextra", "-Wvla", "-Werror"];
  await promisify(execFile)("x86_64-w64-mingw32-gcc", [...strict, ...words, ...OPENCL_FLAGS, "-o", output]);
  return output;
}

/** In a program, its functions take the place of OpenCL.dll's. */
export const PLANTED_OBJECT = join(scratchFolder(), "planted.o");

export async function buildPlantedDriver() {
  const folder = scratchFolder();
  const source = "test/windows/planted-driver.c";
  const own = new Set(readFileSync(source, "utf8").match(/(?<=^(?:int |void \*))cl\w+/gm));
  const called = readFileSync("src/device/opencl/worker/opencl.ts", "utf8").match(/\bcl[A-Z]\w+(?=\()/g);
  const lines = [...new Set(called)].map((name) => (own.has(name) ? name : `${name} = opencl.${name}`));
  writeFileSync(join(folder, "exports.def"), ["EXPORTS", ...lines].join("\n"));
  await mingw(PLANTED_OBJECT, "-c", source);
  return mingw(join(folder, "planted.dll"), "-shared", PLANTED_OBJECT, join(folder, "exports.def"));
}

/** `running` gives the programs that this run has started and that are still there, Wine's own services aside. */
export function start(words, cwd, env) {
  const mark = randomUUID();
  const hasMark = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "utf8").includes(mark);
    } catch {
      return false;
    }
  };
  const running = () =>
    readdirSync("/proc")
      .filter(hasMark)
      .map(commandOf)
      .filter((command) => /(node|cmd|application|game|launch)\.exe|^launch/.test(command));
  const run = startInWine(words, { cwd, env: { ...env, CLSHRINK_NO_OCLGRIND: "1", TEST_MARK: mark } });
  started.push(run.child);
  return { ...run, running };
}

export function clshrink(words, cwd, env) {
  return start([NODE, onWindows("bin/clshrink.js"), ...words], cwd, env);
}

export async function jsonOf({ ended }) {
  const { status, stdout, stderr } = await ended;
  if (!stdout) throw new Error(stderr);
  return { exit: status, stderr, ...JSON.parse(stdout) };
}
