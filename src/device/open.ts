import { availableParallelism } from "node:os";
import type { Side } from "../case/case.js";
import type { Device } from "./device.js";
import { chooseDevice } from "./discovery.js";
import { expandEnvironment } from "./environment.js";
import { Pool } from "./pool.js";

export interface OpenOptions {
  /** The most runs at once. By default, one for each core. */
  readonly jobs?: number;
}

/** Opens the OpenCL device that a side names. The side's build options are for the caller to add to each launch. */
export async function openDevice(
  side: Pick<Side, "device" | "env">,
  { jobs = availableParallelism() }: OpenOptions = {},
): Promise<Required<Device>> {
  const environment = expandEnvironment(side);
  return new Pool(side.device, await chooseDevice(side.device, environment), environment, jobs);
}
