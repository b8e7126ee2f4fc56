import type { FoundDevice } from "../../protocol.js";
import type { AdapterReport } from "./dispatch.js";
import type { WorkerSettings } from "./settings.js";

export function describeAdapter(adapter: AdapterReport, platform: string, settings: WorkerSettings): FoundDevice {
  const { description, limits, features } = adapter;
  const { compiler, driver, software } = settings;
  // In Dawn, `description` is that of the driver. Elsewhere it is the device's name, and `device` is a number.
  const fromLibrary = [driver?.name, driver?.version].filter(Boolean).join(" ") || "unknown";
  const device = compiler === "dawn" ? adapter.device.replace(/-$/, "") : description;
  const isCpu = adapter.isFallbackAdapter || new RegExp(software, "i").test(`${device} ${description}`);
  const isCompatibility = compiler !== "wgpu" && !features.includes("core-features-and-limits");
  return {
    language: "wgsl",
    platform,
    device: device || adapter.vendor,
    type: isCpu ? "cpu" : "gpu",
    version: isCompatibility ? "WebGPU (compatibility mode)" : "WebGPU",
    driverVersion: compiler === "dawn" ? description : adapter.driver || fromLibrary,
    addressBits: 64,
    embedded: false,
    denormals: false,
    maxWorkGroupSize: limits.maxComputeInvocationsPerWorkgroup,
    extensions: features,
    capabilities: {
      languageVersions: [],
      features: [],
      nonUniformWorkGroups: false,
      maxWorkItemSizes: ["X", "Y", "Z"].map((axis) => limits[`maxComputeWorkgroupSize${axis}`]),
      localMemoryBytes: limits.maxComputeWorkgroupStorageSize,
      constantBufferBytes: limits.maxUniformBufferBindingSize,
      constantArguments: limits.maxUniformBuffersPerShaderStage,
      parameterBytes: 0,
    },
    limits,
    libraries: driver?.library ? [driver.library] : [],
  };
}
