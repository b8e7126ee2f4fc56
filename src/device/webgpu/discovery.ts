// Lists WebGPU sides, and opens one by its name.
import type { Launch } from "../../case/case.js";
import { suggest } from "../../case/message-text.js";
import { InputError } from "../../errors.js";
import type { PoolSetup } from "../pool.js";
import { withRetries } from "../retry.js";
import { Worker } from "../worker.js";
import type { Environment } from "../worker-process.js";
import { commandFor } from "./command.js";
import { type Compiler, installedCompilers } from "./compilers.js";
import {
  BACKENDS,
  backendIn,
  candidateDrivers,
  type Driver,
  familyOf,
  seemsUsable,
  VULKAN_FAMILIES,
} from "./drivers.js";
import { INSTALL_COMPILER, INSTALL_DRIVER } from "./install-hints.js";
import { type CompilerName, type SideParts, select, splitVersion, type WebGpuSide, withWords } from "./names.js";
import { withPlan } from "./plan.js";
import { searchRoots } from "./search-path.js";

const WARM_UP: Launch = {
  source: "@compute @workgroup_size(1) fn main() {}",
  file: "shader.wgsl",
  kernel: "main",
  options: "",
  global: [1],
  args: [],
};

export function listSides(): WebGpuSide[] {
  const drivers = withWords(candidateDrivers(process.env).filter(seemsUsable));
  return withWords(installedCompilers(process.env)).flatMap(({ name, word: compiler }) =>
    drivers
      .filter((driver) => backendIn(name, driver))
      .map(({ word: driver }) => ({ name: `${compiler}/${driver}`, compiler, driver })),
  );
}

/** Starts one worker, unless the system has no adapter of its own and the side leaves the driver open. */
export async function chooseSide(name: string, parts: SideParts, side: Environment): Promise<PoolSetup> {
  const environment = { ...process.env, ...side };
  const refuse = (cause: string) =>
    new InputError(`Cannot open "${name}": ${cause}\n${describeInstalled(environment)}`);
  const compiler = select(parts.compiler, installedCompilers(environment));
  if (!compiler) {
    const hint = INSTALL_COMPILER[splitVersion(parts.compiler).name as CompilerName];
    throw refuse(`${parts.compiler} is not installed. ${hint}`);
  }
  const problems: string[] = [];
  for (const driver of driversFor(compiler, parts.driver, candidateDrivers(environment, side), refuse)) {
    const command = commandFor(compiler, driver, side);
    const { worker, devices, problem } = await withRetries(name, async () => {
      const started = new Worker(command);
      return { worker: started, ...(await started.discover()) };
    });
    if (devices.length > 0) {
      const info = { name: name.trim().toLowerCase(), ...devices[0] };
      return {
        info,
        index: 0,
        worker,
        command,
        warmUp: withPlan(WARM_UP),
        prepare: (launch) => prepare(launch, name, compiler),
      };
    }
    await worker.stop();
    problems.push(`${problem?.detail.replace(/\.$/, "")}.${problem?.kind === "no-device" ? ` ${INSTALL_DRIVER}` : ""}`);
  }
  throw refuse(problems[0]);
}

/** Those to try, in order. Undefined stands for the system's own choice. */
function driversFor(
  compiler: Compiler,
  word: string | undefined,
  candidates: readonly Driver[],
  refuse: (cause: string) => Error,
): (Driver | undefined)[] {
  if (word === undefined) return [undefined, ...candidates.filter((one) => one.manifest && seemsUsable(one))];
  const driver = select(word, candidates);
  if (driver && backendIn(compiler.name, driver)) return [driver];
  if (driver) throw refuse(`${compiler.name} has no back end for ${word}.`);
  const { name } = splitVersion(word);
  const family = familyOf({ name });
  if (family) throw refuse(`the Vulkan driver ${word} is not installed. ${name} comes with ${family.install}.`);
  const known = [...VULKAN_FAMILIES, ...candidates].map((one) => one.name);
  throw refuse(`there is no driver "${word}". ${suggest(name, [...new Set([...known, ...Object.keys(BACKENDS)])])}`);
}

function prepare(launch: Launch, side: string, compiler: Compiler): Launch {
  const planned = withPlan(launch);
  const [flag] = planned.flags;
  if (flag && compiler.name === "wgpu") {
    throw new InputError(`${flag} is a flag of Dawn, and ${side} takes none. Move it to the options of a Dawn side.`);
  }
  return planned;
}

export function describeInstalled(environment: Environment): string {
  const list = (installed: readonly { word: string; version(): string | undefined }[]) =>
    installed.map(({ word, version }) => (version() ? `${word} (${version()})` : word)).join(", ") || "none";
  return [
    "A WebGPU device is COMPILER or COMPILER/DRIVER. These are installed:",
    `  compilers: ${list(withWords(installedCompilers(environment)))}`,
    `  drivers: ${list(withWords(candidateDrivers(environment).filter(seemsUsable)))}`,
    `Other versions are looked for in ${searchRoots(environment).join(" and ")}. CLSHRINK_WEBGPU_PATH names other folders.`,
  ].join("\n");
}
