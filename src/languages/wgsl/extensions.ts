// The extensions of WGSL that the checker knows.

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
