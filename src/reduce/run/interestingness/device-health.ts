// Tells a device that has failed altogether from one that gets a kernel wrong.
import type { RunOptions } from "../../../device/device.js";
import { viewOf } from "../../../ir/lanes.js";
import type { Session } from "../../../oracle/session.js";

/** The device has failed, so its results say nothing about a kernel. */
export class DeviceError extends Error {}

const TRIVIAL_VALUE = 7;

export async function runsTrivialKernel({ bad, parsed }: Session, options: RunOptions): Promise<boolean> {
  const outcome = await bad
    .run(parsed.checks.trivialLaunch(TRIVIAL_VALUE), options)
    .catch(asDeviceError(options.signal));
  return outcome.status === "ok" && viewOf(outcome.buffers[0]).getInt32(0, true) === TRIVIAL_VALUE;
}

/** A device that throws has lost its connection, its disk or its driver. */
export function asDeviceError(signal?: AbortSignal): (cause: unknown) => never {
  return (cause) => {
    signal?.throwIfAborted();
    throw new DeviceError(cause instanceof Error ? cause.message : String(cause), { cause });
  };
}
