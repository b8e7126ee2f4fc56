// The extensions of WGSL that the checker knows, and those that a shader needs.
import type { Analysis } from "../../ir/analysis.js";

/** A shader must name these in an `enable` directive to use them. */
export const ENABLE_EXTENSIONS: ReadonlySet<string> = new Set([
  "atomic_vec2u_min_max",
  "clip_distances",
  "dual_source_blending",
  "f16",
  "primitive_index",
  "subgroup_size_control",
  "subgroups",
]);

/** An implementation that has one of these offers it unasked. */
export const LANGUAGE_EXTENSIONS: ReadonlySet<string> = new Set([
  "buffer_view",
  "fragment_depth",
  "immediate_address_space",
  "linear_indexing",
  "packed_4x8_integer_dot_product",
  "pointer_composite_access",
  "readonly_and_readwrite_storage_textures",
  "subgroup_id",
  "subgroup_uniformity",
  "swizzle_assignment",
  "texture_and_sampler_let",
  "texture_formats_tier1",
  "uniform_buffer_standard_layout",
  "unrestricted_pointer_parameters",
]);

/** WebGPU's features for the shader's `enable` directives. */
export function featuresOf({ program }: Analysis): string[] {
  const directives = program.body.flatMap((node) => (node.kind === "Pragma" ? [node.text.match(/\w+/g) ?? []] : []));
  const enabled = directives.flatMap(([keyword, ...names]) => (keyword === "enable" ? names : []));
  return enabled.map((name) => (name === "f16" ? "shader-f16" : name.replaceAll("_", "-")));
}

export function languageExtensionsOf({ problems }: Analysis): string[] {
  return [...LANGUAGE_EXTENSIONS].filter((name) => problems.some(({ code }) => code === name));
}
