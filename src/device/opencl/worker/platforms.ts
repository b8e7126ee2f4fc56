import type { DriverProblem, FoundDevice } from "../../protocol.js";
import { capabilitiesOf } from "./capabilities.js";
import { CONTEXT_PLATFORM, DEVICE, DEVICE_TYPE, FP_DENORM, PLATFORM_NAME } from "./constants.js";
import { loadOpenCL, type ObjectHandle, type OpenCL, OpenCLError, queryBytes, queryText } from "./opencl.js";
import { loadedLibraries, loadFailure, reasonOf } from "./system.js";
import { versionOf } from "./version.js";

/** A device that is ready for programs. One serves all the runs of a worker. */
export interface DeviceContext {
  readonly cl: OpenCL;
  readonly platform: ObjectHandle;
  readonly device: ObjectHandle;
  /** That of the OpenCL API. No call may be newer. */
  readonly version: number;
  readonly context: ObjectHandle;
  readonly queue: ObjectHandle;
}

interface ListedDevice {
  readonly info: FoundDevice;
  open(): DeviceContext;
}

/** Loads OpenCL and lists its devices. `library` is the one driver that the loader was given, where it takes one. */
export function discover(library: string): { listed: ListedDevice[]; problem?: DriverProblem } {
  const nodeLibraries = loadedLibraries();
  let cl: OpenCL;
  try {
    cl = loadOpenCL();
  } catch (error) {
    return { listed: [], problem: { kind: "no-loader", detail: reasonOf(error) } };
  }
  const platforms = listHandles(cl.getPlatformIDs);
  const devices = platforms.flatMap((platform) =>
    listHandles(cl.getDeviceIDs, platform, DEVICE_TYPE.all).map((device) => ({ platform, device })),
  );
  if (devices.length === 0) return { listed: [], problem: explainAbsence(cl, platforms, library) };
  const libraries = [...loadedLibraries()].filter((path) => !nodeLibraries.has(path)).sort();
  const listed = devices.map(({ platform, device }) => ({
    info: { ...describe(cl, platform, device), libraries },
    open: () => createContext(cl, platform, device),
  }));
  return { listed };
}

function explainAbsence(cl: OpenCL, platforms: readonly ObjectHandle[], library: string): DriverProblem {
  if (platforms.length > 0) {
    return { kind: "no-device", detail: `${queryText(cl.getPlatformInfo, platforms[0], PLATFORM_NAME)} has no device` };
  }
  const failure = library && loadFailure(library);
  return failure ? { kind: "not-loaded", detail: failure } : { kind: "no-device", detail: "it has no platform" };
}

/** OpenCL reports an empty list as an error. */
function listHandles(get: (...args: unknown[]) => void, ...subject: unknown[]): ObjectHandle[] {
  try {
    const count = [0];
    get(...subject, 0, null, count);
    const handles = new Array(count[0]).fill(null);
    get(...subject, handles.length, handles, null);
    return handles;
  } catch (error) {
    if (error instanceof OpenCLError) return [];
    throw error;
  }
}

function describe(cl: OpenCL, platform: ObjectHandle, device: ObjectHandle): Omit<FoundDevice, "libraries"> {
  const text = (key: number) => queryText(cl.getDeviceInfo, device, key);
  const number = (key: number) => queryBytes(cl.getDeviceInfo, device, key).readUInt32LE();
  return {
    platform: queryText(cl.getPlatformInfo, platform, PLATFORM_NAME),
    device: text(DEVICE.name),
    type: (["cpu", "gpu"] as const).find((type) => number(DEVICE.type) & DEVICE_TYPE[type]) ?? "other",
    version: text(DEVICE.version),
    driverVersion: text(DEVICE.driverVersion),
    addressBits: number(DEVICE.addressBits) === 32 ? 32 : 64,
    embedded: text(DEVICE.profile) === "EMBEDDED_PROFILE",
    denormals: (number(DEVICE.singleFpConfig) & FP_DENORM) !== 0,
    maxWorkGroupSize: number(DEVICE.maxWorkGroupSize),
    extensions: text(DEVICE.extensions).split(/\s+/).filter(Boolean),
    capabilities: capabilitiesOf(cl, device),
  };
}

function createContext(cl: OpenCL, platform: ObjectHandle, device: ObjectHandle): DeviceContext {
  const context = cl.createContext([CONTEXT_PLATFORM, platform, 0], 1, [device], null, null);
  return { cl, platform, device, version: versionOf(cl, device), context, queue: cl.createQueue(context, device, 0) };
}
