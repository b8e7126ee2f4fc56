import type { DeviceInfo } from "./device.js";
import { surveyDrivers } from "./discovery.js";
import { nameDevices } from "./names.js";

/** The devices on this machine, each with the short name that selects it. `diagnose` says why one is missing. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return nameDevices((await surveyDrivers()).flatMap(({ devices }) => devices));
}
