// The devices of this machine. This is the one file that imports from an API's folder.
import type { Launch, Side } from "../case/case.js";
import { isShader } from "../case/source-name.js";
import { InputError } from "../errors.js";
import type { Device, DeviceInfo } from "./device.js";
import type { Diagnostic } from "./diagnostic.js";
import { chooseDevice } from "./opencl/discovery.js";
import { Pool, type PoolSetup } from "./pool.js";
import { splitWebGpuSide, type WebGpuSide } from "./webgpu/names.js";
import type { Environment } from "./worker-process.js";

export type { Diagnostic } from "./diagnostic.js";
export { listDevices } from "./opencl/discovery.js";
export { diagnose } from "./opencl/doctor.js";
export { candidateDrivers, installedDrivers } from "./opencl/drivers.js";
export { prepareEnvironment } from "./opencl/environment.js";
export { withHeaders } from "./opencl/headers.js";
export { probeMacros } from "./opencl/macros.js";
export { familyOf } from "./opencl/names.js";
export { chooseDevice, type Environment, splitWebGpuSide, type WebGpuSide };

/** Loaded on demand, so that OpenCL's users do not wait for it. */
const webgpu = () => import("./webgpu/discovery.js");

/** The best come first: Dawn before the others, and GPUs before the CPU. No driver is loaded, so one may yet fail to open. */
export async function listWebGpuSides(): Promise<WebGpuSide[]> {
  return (await webgpu()).listSides();
}

/** Those of `listWebGpuSides` that open. It starts each. */
export async function listWebGpuDevices(): Promise<DeviceInfo[]> {
  return (await import("./webgpu/doctor.js")).describeSides();
}

export async function diagnoseWebGpu(): Promise<Diagnostic[]> {
  return (await import("./webgpu/doctor.js")).diagnoseCompilers();
}

export async function openLocalDevice(side: Pick<Side, "device" | "env">, jobs: number): Promise<Required<Device>> {
  const { device: name } = side;
  const [parts, environment] = [splitWebGpuSide(name), expandEnvironment(side)];
  const setup: PoolSetup = await (parts
    ? (await webgpu()).chooseSide(name, parts, environment)
    : chooseDevice(name, environment).catch((error) => suggestWebGpu(name, error)));
  const prepare = (launch: Launch) => setup.prepare(checkLanguage(name, launch));
  return new Pool(name, { ...setup, prepare }, jobs);
}

async function suggestWebGpu(name: string, error: unknown): Promise<never> {
  throw (error instanceof InputError && (await webgpu()).misnamedSide(name)) || error;
}

function checkLanguage(name: string, launch: Launch): Launch {
  const isWgsl = isShader(launch.file);
  if (isWgsl === (splitWebGpuSide(name) !== undefined)) return launch;
  throw new InputError(
    isWgsl
      ? `${name} is an OpenCL device, and ${launch.file} is WGSL. Name a WebGPU device, such as dawn or wgpu.`
      : `${name} is a WebGPU device, which runs only .wgsl files. For OpenCL C, name one of those that "clshrink devices" lists for it.`,
  );
}

/** As a value in a side's `env`, it takes the variable away. No real value can hold it. */
export const UNSET = "\0";

/** A side's variables, with `$NAME` and `${NAME}` replaced from this process's. `$$` is a dollar sign. */
export function expandEnvironment({ device, env = {} }: Pick<Side, "device" | "env">): Environment {
  const expand = (key: string, value: string) =>
    value.replace(/\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})/g, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return "$";
      if (Object.hasOwn(process.env, name)) return process.env[name] ?? "";
      throw new InputError(
        `The "env" of device ${device} uses $${name} in ${key}, but ${name} is not set. Set it, or write the value out.`,
      );
    });
  return Object.fromEntries(
    Object.entries(env).map(([key, value]) => [key, value === UNSET ? undefined : expand(key, value)]),
  );
}
