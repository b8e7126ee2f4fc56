import { join } from "node:path";
import type { Case } from "./case.js";
import { type Loaded, readCaseFile } from "./case-file.js";
import { checkLaunch } from "./check-launch.js";
import { isFolder, listFolder } from "./files.js";
import { findCases, isInterceptFolder } from "./find-cases.js";
import { locatorFor } from "./locator.js";
import { checkLoadOptions, type LoadOptions, optionsFor } from "./options.js";

export type { LoadOptions };

// The importers are loaded on demand, since they bring the parser with them and a case file needs none.

async function readFolder(folder: string, options: LoadOptions): Promise<Loaded> {
  const names = await listFolder(folder);
  if (names.includes("case.json")) return readFile(join(folder, "case.json"), options);
  if (isInterceptFolder(names)) return (await import("./intercept/intercept.js")).readIntercept(folder, options);
  const found = await findCases(folder);
  if (found.length === 1) return read(found[0], options);
  throw locatorFor(folder).error(
    found.length === 0
      ? "there is no case.json in this folder, and no other case. Name a case file, a .cl, .wgsl or .sim file, or a capture."
      : `there are ${found.length} cases in this folder. Name one, such as ${found[0]}, or use "clshrink triage".`,
  );
}

async function readFile(path: string, options: LoadOptions): Promise<Loaded> {
  if (/\.(cl|ocl|clc|opencl|c|h|wgsl)$/i.test(path))
    return (await import("./bare-kernel.js")).readBareKernel(path, options);
  if (/\.sim$/i.test(path)) return (await import("./sim/sim.js")).readSim(path, options);
  const { case: c, where } = await readCaseFile(path);
  const added = optionsFor(c.folder ?? ".", options.options);
  return { case: added ? { ...c, options: `${c.options} ${added}`.trim() } : c, where };
}

async function read(path: string, options: LoadOptions): Promise<Loaded> {
  return ((await isFolder(path)) ? readFolder : readFile)(path, options);
}

/** Reads a case file, a bare kernel, an Oclgrind `.sim` file, an Intercept Layer folder, or a folder with one case. */
export async function loadCase(path: string, options: LoadOptions = {}): Promise<Case> {
  const { kernel, global, local, workgroups } = options;
  const { case: c, where } = await read(path, options);
  checkLoadOptions(c.file, { global, local, workgroups }, locatorFor(path));
  const sizes = workgroups
    ? { global: workgroups, local: undefined }
    : { ...(global && { global }), ...(local && { local }) };
  return checkLaunch({ ...c, ...(kernel && { kernel }), ...sizes }, where);
}
