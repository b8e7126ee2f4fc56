// What a device promises, and what it says of a kernel that it has built.
import type { ImageArgument, Launch } from "../../../case/case.js";
import { IMAGE_TYPES, imageTypeOf } from "../../../case/images.js";
import type { Capabilities, KernelInfo } from "../../device.js";
import { CHANNEL_ORDERS, CHANNEL_TYPES, DEVICE, IMAGE_ACCESS, KERNEL } from "./constants.js";
import { type ObjectHandle, type OpenCL, OpenCLError, queryBytes, queryText, SIZE_BYTES } from "./opencl.js";
import type { DeviceContext } from "./platforms.js";
import { versionIn, versionOf } from "./version.js";

/** A `cl_name_version`: a version, then a name. */
const ENTRY = { bytes: 68, name: 4 };
const FORMAT_BYTES = 8;
/** What OpenCL C 2.0 demands, by the names that 3.0 gave it. */
const FEATURES_OF_2_0 = `atomic_order_acq_rel atomic_order_seq_cst atomic_scope_device atomic_scope_all_devices
  device_enqueue generic_address_space pipes program_scope_global_variables read_write_images
  work_group_collective_functions`.split(/\s+/);

/** Undefined where the driver does not support the query. */
function ifKnown<T>(query: () => T): T | undefined {
  try {
    return query();
  } catch (error) {
    if (error instanceof OpenCLError) return undefined;
    throw error;
  }
}

function numberIn(bytes: Buffer): number {
  return bytes.length < 8 ? bytes.readUInt32LE() : Number(bytes.readBigUInt64LE());
}

function split(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: bytes.length / size }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
}

export function capabilitiesOf(cl: OpenCL, device: ObjectHandle): Capabilities | undefined {
  const bytes = (key: number) => queryBytes(cl.getDeviceInfo, device, key);
  const number = (key: number) => numberIn(bytes(key));
  const api = versionOf(cl, device);
  const since3 = <T>(query: () => T) => (api >= 3 ? ifKnown(query) : undefined);
  const entries = (key: number) => since3(() => split(bytes(key), ENTRY.bytes));
  return ifKnown(() => {
    // Before OpenCL 3.0, a device names only its newest language, and that decides its features.
    const newest = api > 1 ? versionIn(queryText(cl.getDeviceInfo, device, DEVICE.languageVersion)) : 1;
    const isTwo = Math.floor(newest) === 2;
    const implied = ["int64", ...(number(DEVICE.imageSupport) ? ["images"] : []), ...(isTwo ? FEATURES_OF_2_0 : [])];
    const versions = entries(DEVICE.allLanguageVersions)?.map((entry) => entry.readUInt32LE());
    const features = entries(DEVICE.features)?.map((entry) => entry.toString("latin1", ENTRY.name).split("\0")[0]);
    return {
      languageVersions:
        versions?.map((version) => `${version >>> 22}.${(version >>> 12) & 1023}`).sort() ??
        ["1.0", "1.1", "1.2", "2.0"].filter((version) => Number(version) <= newest),
      features: features ?? implied.map((name) => `__opencl_c_${name}`),
      nonUniformWorkGroups: since3(() => number(DEVICE.nonUniformWorkGroups) !== 0) ?? isTwo,
      maxWorkItemSizes: split(bytes(DEVICE.maxWorkItemSizes), SIZE_BYTES).map(numberIn),
      localMemoryBytes: number(DEVICE.localMemorySize),
      constantBufferBytes: number(DEVICE.maxConstantBufferSize),
      constantArguments: number(DEVICE.maxConstantArguments),
      parameterBytes: number(DEVICE.maxParameterSize),
    };
  });
}

export function hasSharedVirtualMemory({ cl, device, version }: DeviceContext): boolean {
  return version >= 2 && !!ifKnown(() => numberIn(queryBytes(cl.getDeviceInfo, device, DEVICE.svmCapabilities)));
}

export function kernelInfoOf(session: DeviceContext, kernel: ObjectHandle, launch: Launch): KernelInfo {
  const { cl, device } = session;
  const number = (key: number) => ifKnown(() => numberIn(queryBytes(cl.getKernelGroupInfo, kernel, device, key)));
  return {
    maxWorkGroupSize: number(KERNEL.workGroupSize),
    localMemoryBytes: number(KERNEL.localMemorySize),
    subGroupSize: subGroupSizeOf(session, kernel, launch),
    unlistedImages: launch.args.flatMap((arg, index) =>
      arg.kind === "image" && !isListed(session, arg) ? [index] : [],
    ),
  };
}

function isListed({ cl, context, version }: DeviceContext, image: ImageArgument): boolean {
  if (version < 1.2 && !["2d", "3d"].includes(imageTypeOf(image))) return false;
  const subject = [context, IMAGE_ACCESS[image.access ?? "read_write"], IMAGE_TYPES[imageTypeOf(image)].code];
  const formats = ifKnown(() => {
    const count = [0];
    cl.getImageFormats(...subject, 0, null, count);
    const bytes = Buffer.alloc(count[0] * FORMAT_BYTES);
    if (bytes.length > 0) cl.getImageFormats(...subject, count[0], bytes, null);
    return split(bytes, FORMAT_BYTES);
  });
  const [order, channel] = [CHANNEL_ORDERS.get(image.order), CHANNEL_TYPES.get(image.channel)];
  return formats?.some((format) => format.readUInt32LE(0) === order && format.readUInt32LE(4) === channel) ?? true;
}

function subGroupSizeOf(session: DeviceContext, kernel: ObjectHandle, { local }: Launch): number | undefined {
  const { cl, platform, device, version } = session;
  // A driver without sub-groups may lack the function, and the loader would call it all the same.
  const hasThem =
    (version >= 2.1 && ifKnown(() => numberIn(queryBytes(cl.getDeviceInfo, device, DEVICE.maxSubGroups)))) ||
    /cl_(khr|intel)_subgroups/.test(queryText(cl.getDeviceInfo, device, DEVICE.extensions));
  if (!local || !hasThem || version < 1.2) return undefined;
  const ask = version >= 2.1 ? cl.getKernelSubGroupInfo : cl.findKernelSubGroupInfoKHR?.(platform);
  const size = [0];
  const question = [KERNEL.maxSubGroupSize, local.length * SIZE_BYTES, local, SIZE_BYTES, size, null];
  ifKnown(() => ask?.(kernel, device, ...question));
  return Number(size[0]) || undefined;
}
