import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { readIfFile } from "../case/files.js";
import { systemFolder, windowsFunction } from "../device/windows/api.js";
import { batchCommand, isBatchFile } from "../device/windows/batch-file.js";
import { LAUNCHER, LAYER_DLL, missingCaptureFile } from "../device/windows/capture-files.js";
import { InputError } from "../errors.js";
import type { Application } from "./application.js";

const EXTENSIONS = [".com", ".exe", ".bat", ".cmd"];
const WHY_NOT_LOADED =
  "If the command does find an OpenCL device: the program that calls OpenCL must be a 64-bit one; it must be started " +
  "by the command itself, with its variables, and not by a store's client, a service or a prompt for elevation; and " +
  "an OpenCL.dll that it finds by a path of its own needs CLSHRINK_SHIM=1 unless that takes layers.";

const isElevated = windowsFunction("shell32.dll", "int IsUserAnAdmin()");

export async function prepareOnWindows(
  [name, ...words]: readonly string[],
  given: NodeJS.ProcessEnv,
  cwd = ".",
): Promise<Application> {
  const missing = missingCaptureFile();
  if (missing) throw new InputError(`${missing.message} ${missing.remedy}`);
  const variable = (wanted: string) => Object.entries(given).find(([key]) => key.toUpperCase() === wanted)?.[1];
  const path = variable("PATH")?.replaceAll('"', "").split(delimiter) ?? [];
  const folders = [".", ...path].map((folder) => resolve(cwd, folder));
  const program = findProgram(name, /[\\/]/.test(name) ? folders.slice(0, 1) : folders);
  const choice = variable("CLSHRINK_SHIM");
  const usesShim = choice ? choice !== "0" : needsShim([dirname(program), systemFolder(), ...folders]);
  const batch = isBatchFile(program) ? batchCommand([program, ...words]) : undefined;
  return {
    layer: LAYER_DLL,
    whyNotLoaded: WHY_NOT_LOADED,
    start: (env, stdio) =>
      spawn(LAUNCHER, batch ? [`"${batch.shell}"`, batch.line] : [program, ...words], {
        ...{ cwd, stdio, argv0: "launch", windowsVerbatimArguments: batch !== undefined },
        env: { ...env, ...batch?.variables, CLSHRINK_SHIM: usesShim ? LAYER_DLL : undefined },
      }),
  };
}

/** As cmd.exe finds it. */
function findProgram(name: string, folders: readonly string[]): string {
  const hasExtension = EXTENSIONS.some((extension) => name.toLowerCase().endsWith(extension));
  const names = hasExtension ? [name] : EXTENSIONS.map((extension) => name + extension);
  const paths = folders.flatMap((folder) => names.map((each) => resolve(folder, each)));
  const found = paths.find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  if (found) return found;
  throw new InputError(`Cannot run ${name}: there is no such program. Give the path of an .exe or a .cmd file.`);
}

/** Khronos's loader ignores `OPENCL_LAYERS` in an elevated process, and reads it in the system's code page. */
function needsShim(searched: readonly string[]): boolean {
  if (isElevated() || /[^ -~]|;/.test(LAYER_DLL)) return true;
  for (const folder of searched) {
    const loader = readIfFile(join(folder, "OpenCL.dll"));
    if (loader) return !loader.includes("OPENCL_LAYERS");
  }
  return true;
}
