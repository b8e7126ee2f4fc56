// The built-in inputs and outputs of entry points.
import type { ShaderStage } from "./table.js";

export type Direction = "input" | "output";

export interface BuiltinValue {
  /** As `typeName` writes it. */
  readonly type: RegExp;
  readonly typeName: string;
  readonly uses: readonly `${ShaderStage} ${Direction}`[];
  readonly extensions: readonly string[];
}

const COMPUTE = ["compute input"] as const;
const FRAGMENT = ["fragment input"] as const;

const ROWS: [names: string, type: string, uses: BuiltinValue["uses"], ...extensions: string[]][] = [
  ["local_invocation_id global_invocation_id workgroup_id num_workgroups", "vec3u", COMPUTE],
  ["local_invocation_index", "u32", COMPUTE],
  ["global_invocation_index workgroup_index", "u32", COMPUTE, "linear_indexing"],
  ["subgroup_invocation_id subgroup_size", "u32", [...COMPUTE, ...FRAGMENT], "subgroups"],
  ["subgroup_id num_subgroups", "u32", COMPUTE, "subgroups", "subgroup_id"],
  ["vertex_index instance_index", "u32", ["vertex input"]],
  ["position", "vec4f", ["vertex output", ...FRAGMENT]],
  ["clip_distances", "array<f32, [1-8]>", ["vertex output"], "clip_distances"],
  ["front_facing", "bool", FRAGMENT],
  ["sample_index", "u32", FRAGMENT],
  ["primitive_index", "u32", FRAGMENT, "primitive_index"],
  ["sample_mask", "u32", [...FRAGMENT, "fragment output"]],
  ["frag_depth", "f32", ["fragment output"]],
];

export const BUILTIN_VALUES: ReadonlyMap<string, BuiltinValue> = new Map(
  ROWS.flatMap(([names, typeName, uses, ...extensions]) => {
    const value = { type: new RegExp(`^${typeName}$`), typeName, uses, extensions };
    return names.split(" ").map((name) => [name, value] as const);
  }),
);
