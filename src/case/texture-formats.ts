// WebGPU's texture formats, in the terms of an ImageArgument.
import type { ImageArgument } from "./case.js";

type PixelFormat = Pick<ImageArgument, "order" | "channel">;

const CHANNELS = {
  "8unorm": "UNORM_INT8",
  "8snorm": "SNORM_INT8",
  "8uint": "UNSIGNED_INT8",
  "8sint": "SIGNED_INT8",
  "16unorm": "UNORM_INT16",
  "16snorm": "SNORM_INT16",
  "16uint": "UNSIGNED_INT16",
  "16sint": "SIGNED_INT16",
  "16float": "HALF_FLOAT",
  "32uint": "UNSIGNED_INT32",
  "32sint": "SIGNED_INT32",
  "32float": "FLOAT",
};

/** Those that a case can hold: no packed, compressed or stencil formats. */
export const TEXTURE_FORMATS: ReadonlyMap<string, PixelFormat> = new Map<string, PixelFormat>([
  ...["rgba", "rg", "r"].flatMap((order) =>
    Object.entries(CHANNELS).map(([name, channel]) => [order + name, { order: order.toUpperCase(), channel }] as const),
  ),
  ["bgra8unorm", { order: "BGRA", channel: "UNORM_INT8" }],
  ["rgba8unorm-srgb", { order: "sRGBA", channel: "UNORM_INT8" }],
  ["bgra8unorm-srgb", { order: "sBGRA", channel: "UNORM_INT8" }],
  ["depth16unorm", { order: "DEPTH", channel: "UNORM_INT16" }],
  ["depth32float", { order: "DEPTH", channel: "FLOAT" }],
]);

export function textureFormatOf({ order, channel }: PixelFormat): string | undefined {
  return [...TEXTURE_FORMATS].find(([, format]) => format.order === order && format.channel === channel)?.[0];
}

/** The type in which a shader reads the format's texels. */
export function texelTypeOf({ channel }: PixelFormat): "f32" | "i32" | "u32" {
  return channel.startsWith("SIGNED") ? "i32" : channel.startsWith("UNSIGNED") ? "u32" : "f32";
}
