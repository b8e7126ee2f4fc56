// What a WebGPU side's name says about its two layers.
import type { Side } from "../../../case/case.js";
import { BACKENDS, type Backend } from "../../../device/webgpu/drivers.js";
import { type SideParts, splitVersion, splitWebGpuSide } from "../../../device/webgpu/names.js";

/** Undefined for the reference, and for a caller's own device. */
export function partsOf({ device }: Pick<Side, "device">): SideParts | undefined {
  return splitWebGpuSide(device);
}

export function implementationOf({ compiler }: Pick<SideParts, "compiler">): string {
  return splitVersion(compiler).name;
}

export function compilerOf(parts: Pick<SideParts, "compiler">): "Tint" | "naga" {
  return implementationOf(parts) === "wgpu" ? "naga" : "Tint";
}

/** A driver's word names a back end, or a Vulkan driver. */
export function backendOf(driver: string): Backend {
  return Object.hasOwn(BACKENDS, driver) ? (driver as Backend) : "vulkan";
}
