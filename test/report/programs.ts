// Builds and runs the reproducers, as their reader would.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../src/device/scratch.js";

const PIGLIT = `/usr/lib/${process.arch === "x64" ? "x86_64" : "aarch64"}-linux-gnu/piglit/bin/cl-program-tester`;

export const POCL = { OCL_ICD_VENDORS: "pocl.icd" };
export const OCLGRIND = { OCL_ICD_VENDORS: "/usr/lib/oclgrind/liboclgrind-rt-icd.so" };
export const RUSTICL = { OCL_ICD_VENDORS: "rusticl.icd", RUSTICL_ENABLE: "llvmpipe" };

export function run(program, args = [], variables = {}) {
  const cwd = scratchFolder();
  const env = { ...process.env, XDG_CACHE_HOME: cwd, TMPDIR: cwd, ...variables };
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env, timeout: 120_000 }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, output: stdout + stderr }),
    );
  });
}

function saved(name, text) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** Any warning fails the build. */
export async function build(text, compiler = "gcc") {
  const path = saved("repro.c", text);
  const flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"];
  const { status, output } = await run(compiler, [...flags, path, "-lOpenCL", "-o", `${path}.exe`]);
  if (status !== 0) throw new Error(output);
  return `${path}.exe`;
}

export const runPython = (text, args, variables) =>
  run("/usr/bin/python3", [saved("repro.py", text), ...args], variables);

export async function runPiglit(text, variables) {
  const { output } = await run(PIGLIT, [saved("piglit.cl", text)], variables);
  return /"result": "(\w+)"/.exec(output)?.[1] ?? output;
}
