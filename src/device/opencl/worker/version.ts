// A loader passes any call on to the driver. One that is newer than the driver may crash it, or abort it.
import { DEVICE } from "./constants.js";
import { type ObjectHandle, type OpenCL, OpenCLError, queryText } from "./opencl.js";

/** The version in a device's or a language's version string, such as 1.2. */
export function versionIn(text: string): number {
  return Number(/\d\.\d/.exec(text)?.[0] ?? 1);
}

/** The version of the OpenCL API that the device offers. */
export function versionOf(cl: OpenCL, device: ObjectHandle): number {
  return versionIn(queryText(cl.getDeviceInfo, device, DEVICE.version));
}

/** The refusal of a launch that needs a newer version. */
export function tooOld(what: string, needed: number): OpenCLError {
  return new OpenCLError("CL_INVALID_OPERATION", `${what} needs OpenCL ${needed}`);
}
