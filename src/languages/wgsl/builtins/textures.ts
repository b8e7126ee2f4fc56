// The texture types and the texel formats.
import type { Handle, ScalarName } from "../../../ir/types.js";
import { SCALAR_TYPES } from "../types.js";

/** The types of each kind, without `texture_`. */
export const TEXTURES = {
  sampled: ["1d", "2d", "2d_array", "3d", "cube", "cube_array"],
  multisampled: ["multisampled_2d"],
  depth: ["depth_2d", "depth_2d_array", "depth_cube", "depth_cube_array"],
  depthMultisampled: ["depth_multisampled_2d"],
  external: ["external"],
  storage: ["storage_1d", "storage_2d", "storage_2d_array", "storage_3d"],
} as const;

export const CORE_TEXEL_FORMATS: ReadonlySet<string> = new Set(
  `rgba8unorm rgba8snorm rgba8uint rgba8sint bgra8unorm rgba16uint rgba16sint rgba16float r32uint r32sint r32float
  rg32uint rg32sint rg32float rgba32uint rgba32sint rgba32float`.split(/\s+/),
);
/** Those of the language extension `texture_formats_tier1`. */
export const TIER1_TEXEL_FORMATS: ReadonlySet<string> = new Set(
  `r8unorm r8snorm r8uint r8sint rg8unorm rg8snorm rg8uint rg8sint r16unorm r16snorm r16uint r16sint r16float
  rg16unorm rg16snorm rg16uint rg16sint rg16float rgba16unorm rgba16snorm rgb10a2unorm rgb10a2uint
  rg11b10ufloat`.split(/\s+/),
);

/** The scalar type of the texels that a shader reads from a texture, or writes to it. */
export function texelElementOf({ texel = "f32" }: Handle): ScalarName {
  if (texel === "i32" || texel === "u32") return SCALAR_TYPES[texel];
  return texel.endsWith("sint") ? "int" : texel.endsWith("uint") ? "uint" : "float";
}
