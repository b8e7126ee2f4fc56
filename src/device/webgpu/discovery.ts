// Lists WebGPU sides, and opens one by its name.
import { distance } from "fastest-levenshtein";
import type { Launch } from "../../case/case.js";
import { suggest } from "../../case/message-text.js";
import { InputError } from "../../errors.js";
import type { PoolSetup } from "../pool.js";
import type { DriverProblem } from "../protocol.js";
import { withRetries } from "../retry.js";
import { Worker } from "../worker.js";
import type { Environment } from "../worker-process.js";
import { commandFor } from "./command.js";
import { type Compiler, installedCompilers } from "./compilers.js";
import {
  BACKENDS,
  candidateDrivers,
  canUse,
  type Driver,
  familyOf,
  isOffered,
  mayHaveGpu,
  seemsUsable,
  VULKAN_FAMILIES,
} from "./drivers.js";
import { INSTALL_COMPILER, INSTALL_DRIVER } from "./install-hints.js";
import {
  COMPILER_NAMES,
  type CompilerName,
  type SideParts,
  select,
  splitVersion,
  type WebGpuSide,
  withWords,
} from "./names.js";
import { withPlan } from "./plan.js";
import { searchRoots } from "./search-path.js";

const OTHER_NAMES: ReadonlyMap<string, CompilerName> = new Map([
  ["tint", "dawn"],
  ["webgpu", "dawn"],
  ["naga", "wgpu"],
  ["deno", "wgpu"],
  ["firefox", "wgpu"],
  ["chrome", "chromium"],
]);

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
      .filter((driver) => isOffered(name, driver))
      .map(({ word: driver }) => ({ name: `${compiler}/${driver}`, compiler, driver })),
  );
}

/** Starts one worker, and another only where the side names no driver and the first finds no adapter. */
export async function chooseSide(name: string, parts: Omit<SideParts, "host">, side: Environment): Promise<PoolSetup> {
  const environment = { ...process.env, ...side };
  const refuse = (cause: string) =>
    new InputError(`Cannot open "${name}": ${cause}\n${describeInstalled(environment)}`);
  const compiler = select(parts.compiler, installedCompilers(environment));
  if (!compiler) {
    const hint = INSTALL_COMPILER[splitVersion(parts.compiler).name as CompilerName];
    throw refuse(`${parts.compiler} is not installed. ${hint}`);
  }
  const problems: string[] = [];
  const drivers =
    parts.driver === undefined
      ? defaultDrivers(compiler, environment)
      : [namedDriver(compiler, parts.driver, candidateDrivers(environment, side), refuse)];
  for (const driver of drivers) {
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
    problems.push(explainAbsence(problem, worker.takeLog(), driver));
  }
  throw refuse(problems[0]);
}

function explainAbsence(problem: DriverProblem | undefined, log: string, driver?: Driver): string {
  const detail = problem?.detail.replace(/\.$/, "");
  if (problem?.kind !== "no-device") return `${detail}.`;
  const [, warning] = /^(?:Warning|Error): (.*?)\.?$/m.exec(log) ?? [];
  return `${detail}${driver ? ` on ${driver.name}` : ""}${warning ? ` (${warning})` : ""}. ${INSTALL_DRIVER}`;
}

/** In the order to try them. Undefined leaves the choice to the implementation, which knows GPUs that this list does not. */
function defaultDrivers(compiler: Compiler, environment: Environment): (Driver | undefined)[] {
  const usable = withWords(candidateDrivers(environment, environment)).filter(
    (driver) => driver.manifest && seemsUsable(driver) && isOffered(compiler.name, driver),
  );
  const software = usable.filter((driver) => familyOf(driver)?.software);
  const hardware = usable.filter((driver) => !software.includes(driver));
  return mayHaveGpu() ? [...hardware, undefined, ...software] : [...software, undefined];
}

function namedDriver(
  compiler: Compiler,
  word: string,
  candidates: readonly Driver[],
  refuse: (cause: string) => Error,
): Driver {
  const driver = select(word, candidates);
  if (driver && canUse(compiler.name, driver)) return driver;
  if (driver) throw refuse(`${compiler.name} cannot run on ${word}.`);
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

/** The error for a name that is no OpenCL device's, if it seems to be meant for WebGPU. */
export function misnamedSide(name: string): InputError | undefined {
  const [first, driver] = name.trim().toLowerCase().split("/");
  const word = splitVersion(first).name;
  const compiler = OTHER_NAMES.get(word) ?? COMPILER_NAMES.find((known) => distance(word, known) <= 1);
  const isDriver = familyOf({ name: word })?.software !== undefined || Object.hasOwn(BACKENDS, word);
  const meant = isDriver ? `dawn/${first}` : compiler && [compiler, driver].filter(Boolean).join("/");
  if (!meant && driver === undefined) return undefined;
  const advice = meant ? ` Did you mean "${meant}"?` : "";
  return new InputError(`There is no device "${name}".${advice}\n${describeInstalled(process.env)}`);
}

function describeInstalled(environment: Environment): string {
  const list = (installed: readonly { word: string; version(): string | undefined }[]) =>
    installed.map(({ word, version }) => (version() ? `${word} (${version()})` : word)).join(", ") || "none";
  return [
    "A WebGPU device is COMPILER or COMPILER/DRIVER. These are installed:",
    `  compilers: ${list(withWords(installedCompilers(environment)))}`,
    `  drivers: ${list(withWords(candidateDrivers(environment).filter(seemsUsable)))}`,
    `Other versions are looked for in ${searchRoots(environment).join(" and ")}. CLSHRINK_WEBGPU_PATH names other folders.`,
  ].join("\n");
}
