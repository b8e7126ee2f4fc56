// Decides the bad and the good side from the options, the case and the installed devices.
import { joinOptions, splitOptions } from "../case/build-options.js";
import type { Case, Side } from "../case/case.js";
import { isShader } from "../case/source-name.js";
import type { Device, DeviceInfo } from "../device/device.js";
import { listWebGpuSides } from "../device/local.js";
import { InputError } from "../errors.js";
import type { CheckOptions, SideChoice } from "./verdict-types.js";

export const REFERENCE = "reference";

export function isReference({ device }: Side): boolean {
  return device.toLowerCase() === REFERENCE;
}

/** A side, with its device if the caller brought one. */
export interface ChosenSide {
  readonly side: Side;
  readonly own?: Device;
}

/** A bare name gets the environment that the case gives that device. */
export function choose(choice: SideChoice, c: Pick<Case, "bad" | "good">): ChosenSide {
  if (typeof choice === "string") {
    const env = [c.bad, c.good].find((side) => side?.device.toLowerCase() === choice.toLowerCase())?.env;
    return { side: { device: choice, ...(env && { env }) } };
  }
  if ("run" in choice) return { side: { device: choice.name }, own: choice };
  const { device, ...rest } = choice;
  return typeof device === "string"
    ? { side: { device, ...rest } }
    : { side: { device: device.name, ...rest }, own: device };
}

export function namedBad(c: Pick<Case, "bad">, options: CheckOptions): SideChoice | undefined {
  return options.bad ?? options.device ?? c.bad;
}

export async function chooseBad(
  c: Case,
  options: CheckOptions,
  machine: { installedDevices(): Promise<DeviceInfo[]> },
) {
  const named = namedBad(c, options);
  return choose(
    named ?? (isShader(c.file) ? await defaultWebGpuSide() : defaultDevice(await machine.installedDevices())),
    c,
  );
}

export function namedGood(c: Pick<Case, "good">, options: CheckOptions): SideChoice | undefined {
  return options.good ?? (options.device ? undefined : c.good);
}

/** By default, the bad side with the option `unoptimized` toggled, or without such an option the reference. */
export function chooseGood(c: Case, options: CheckOptions, bad: ChosenSide, unoptimized: string): ChosenSide {
  const named = namedGood(c, options);
  if (named || !unoptimized) return choose(named ?? REFERENCE, c);
  const { options: own = "", ...side } = bad.side;
  const words = splitOptions(own);
  const other = words.includes(unoptimized) ? words.filter((word) => word !== unoptimized) : [...words, unoptimized];
  return { ...bad, side: { ...side, ...(other.length > 0 && { options: joinOptions(other) }) } };
}

async function defaultWebGpuSide(): Promise<string> {
  const [best] = await listWebGpuSides();
  if (!best) throw new InputError("No WebGPU implementation is installed. `clshrink doctor` says what is missing.");
  return best.name;
}

function defaultDevice(devices: readonly DeviceInfo[]): string {
  const drivers = devices.filter(({ name }) => name !== "oclgrind");
  const pick = drivers.length === 1 ? drivers[0] : drivers.find(({ type }) => type === "gpu");
  if (pick) return pick.name;
  if (devices.length === 0)
    throw new InputError("No OpenCL device is installed. `clshrink doctor` says what is missing.");
  const list = devices.map(({ name, device }) => `\n  ${name}: ${device}`).join("");
  throw new InputError(`The case names no device. Choose one with --device, or as "bad" in the case file:${list}`);
}
