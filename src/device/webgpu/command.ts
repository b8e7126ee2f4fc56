// How a worker for one compiler and driver is started.
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { condaRuntime, isolation } from "../environment.js";
import type { Environment, WorkerCommand } from "../worker-process.js";
import type { Compiler } from "./compilers.js";
import { describeCrash } from "./crash-log.js";
import { backendIn, type Driver, familyOf, VULKAN_FAMILIES } from "./drivers.js";
import type { WorkerSettings } from "./worker/settings.js";

const WORKER = fileURLToPath(new URL("../../../dist/device/webgpu/worker/main.js", import.meta.url));
const DENO_FLAGS = ["run", "--allow-all", "--unstable-webgpu", "--no-config", "--no-npm", "--no-remote", "--quiet"];
/** Each of the workers would otherwise start two threads for every core. */
const LAVAPIPE_THREADS = 4;

/** What the user's own environment may change. */
const DEFAULTS = {
  EGL_PLATFORM: "surfaceless",
  LP_NUM_THREADS: String(Math.min(LAVAPIPE_THREADS, availableParallelism())),
};

/** What only a side may change. */
const SETTINGS = {
  __GL_SHADER_DISK_CACHE: "0",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_NO_PACKAGE_JSON: "1",
  // A backtrace takes longer than the run that it ends.
  RUST_BACKTRACE: "0",
  NO_COLOR: "1",
  FORCE_COLOR: undefined,
};

/** Without a driver, the implementation chooses among the system's. */
export function commandFor(compiler: Compiler, driver: Driver | undefined, side: Environment): WorkerCommand {
  const backend = driver && backendIn(compiler.name, driver);
  const settings: WorkerSettings = {
    compiler: compiler.name,
    program: compiler.program,
    package: compiler.package,
    version: compiler.name === "chromium" ? undefined : compiler.version(),
    backend,
    driver: driver?.manifest ? { name: driver.name, library: driver.library, version: driver.version() } : undefined,
    software: VULKAN_FAMILIES.flatMap(({ software }) => software?.source ?? []).join("|"),
    expected: driver && familyOf(driver)?.software?.source,
  };
  const manifest = driver?.manifest;
  return {
    runtime: compiler.name === "wgpu" && compiler.program ? [compiler.program, ...DENO_FLAGS] : undefined,
    script: WORKER,
    args: [JSON.stringify(settings)],
    usesStandardStreams: true,
    blocksItsTimers: true,
    describeCrash,
    environment: (folder) => ({
      ...DEFAULTS,
      // Mesa complains where it is not set.
      XDG_RUNTIME_DIR: folder,
      ...process.env,
      ...SETTINGS,
      ...isolation(folder, ["DENO_DIR"]),
      ...(compiler.name === "dawn" && driver?.library && condaRuntime(driver.library)),
      ...side,
      ...(compiler.name === "wgpu" && backend && { DENO_WEBGPU_BACKEND: backend }),
      ...(manifest && { VK_DRIVER_FILES: manifest, VK_ICD_FILENAMES: manifest, VK_ADD_DRIVER_FILES: undefined }),
    }),
  };
}
