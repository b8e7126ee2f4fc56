import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, expect } from "vitest";
import { capture } from "../../src/capture/capture.js";
import { isMemory } from "../../src/case/case.js";
import { loadCase } from "../../src/case/load.js";
import { openDevice } from "../../src/device/open.js";
import { scratchFolder } from "../../src/device/scratch.js";

const DRIVERS = {
  pocl: { platform: "Portable", vendors: "pocl.icd" },
  rusticl: { platform: "rusticl", vendors: "rusticl.icd" },
  oclgrind: { platform: "Oclgrind", vendors: "/usr/lib/oclgrind/liboclgrind-rt-icd.so" },
};

process.env.XDG_CACHE_HOME = scratchFolder();

const devices = new Map();
afterAll(() => Promise.all([...devices.values()].map((device) => device.close())));

export function compile(source, ...libraries) {
  const program = join(scratchFolder(), "program");
  execFileSync("cc", ["-Wall", "-Wextra", "-Werror", resolve(source), "-o", program, "-lOpenCL", ...libraries]);
  return program;
}

/** Captures a command that sees only one driver, and loads its cases. */
export async function record(driver, command, options = {}) {
  const cwd = scratchFolder();
  const [output, stdout, stderr] = ["out", "stdout", "stderr"].map((name) => join(cwd, name));
  const files = [stdout, stderr].map((path) => openSync(path, "w"));
  const env = {
    ...process.env,
    OCL_ICD_VENDORS: DRIVERS[driver].vendors,
    RUSTICL_ENABLE: "llvmpipe",
    PYOPENCL_NO_CACHE: "1",
  };
  const result = await capture(command, { output, cwd, env, stdio: ["ignore", ...files], results: true, ...options });
  files.forEach(closeSync);
  return {
    ...result,
    output,
    stdout: readFileSync(stdout, "utf8"),
    stderr: readFileSync(stderr, "utf8"),
    launches: await Promise.all(result.cases.map(({ folder }) => loadCase(folder))),
  };
}

export function recordScenario(driver, words, options = {}) {
  const script = resolve("test/capture/application.py");
  return record(driver, ["/usr/bin/python3", script, DRIVERS[driver].platform, ...[words].flat()], options);
}

export async function run(launch) {
  if (!devices.has(launch.bad.device)) devices.set(launch.bad.device, await openDevice(launch.bad, { jobs: 1 }));
  return devices.get(launch.bad.device).run(launch);
}

/** Runs a captured case, checks that it leaves what the application's launch left, and gives that as hex. */
export async function replay(launch) {
  const outcome = await run(launch);
  expect(outcome).toMatchObject({ status: "ok" });
  const after = launch.args.flatMap((argument, index) =>
    isMemory(argument) ? [readFileSync(join(launch.folder, "after", `arg${index}.bin`))] : [],
  );
  expect(after.map((bytes, index) => bytes.equals(outcome.buffers[index]))).not.toContain(false);
  return after.map((bytes) => bytes.toString("hex"));
}

export function ints({ data }) {
  return [...new Int32Array(data.slice().buffer)];
}
