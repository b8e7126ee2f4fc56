import { spawn } from "node:child_process";
import type { Application } from "./application.js";
import { layerLibrary } from "./layer.js";
import { shimEnvironment } from "./shim.js";

const WHY_NOT_LOADED =
  "If the command does find an OpenCL device: a libOpenCL that it finds by a path of its own, or one from before " +
  "OpenCL 3.0, must have layers (ocl-icd 2.3.0, or Khronos's loader of April 2021, or later); and OPENCL_LAYERS, " +
  "LD_LIBRARY_PATH and CLSHRINK_CAPTURE must reach it, which sudo, env -i and containers prevent. LD_DEBUG=libs shows " +
  "which libOpenCL it loads.";

export async function prepareOnLinux(
  [program, ...words]: readonly string[],
  given: NodeJS.ProcessEnv,
  cwd?: string,
): Promise<Application> {
  const [layer, shim] = await Promise.all([layerLibrary(), shimEnvironment(given, cwd)]);
  return {
    layer,
    whyNotLoaded: WHY_NOT_LOADED,
    start: (env, stdio) => spawn(program, words, { cwd, stdio, env: { ...env, ...shim } }),
  };
}
