// WGSL's names for the types of data.
import { type Numeric, numeric, type ScalarName } from "../../ir/types.js";

const ELEMENTS = [
  { element: "float", name: "f32", suffix: "f" },
  { element: "int", name: "i32", suffix: "i" },
  { element: "uint", name: "u32", suffix: "u" },
  { element: "half", name: "f16", suffix: "h" },
] as const;

export const SHADER_TYPES: ReadonlyMap<string, Numeric> = new Map(
  [1, 2, 3, 4].flatMap((lanes) =>
    ELEMENTS.map(({ element, name, suffix }) => [lanes === 1 ? name : `vec${lanes}${suffix}`, numeric(element, lanes)]),
  ),
);

/** The type that a name such as `u32`, `vec4f`, `vec4<f32>` or `atomic<i32>` stands for. */
export function shaderTypeNamed(written: string): Numeric | undefined {
  const name = written.replace(/\s/g, "").replace(/^atomic<(.*)>$/, "$1");
  return SHADER_TYPES.get(name.replace(/<(f16|[fiu]32)>$/, (_, inner) => (inner === "f16" ? "h" : inner[0])));
}

/** Undefined for a type that no buffer of a shader holds. */
export function shaderTypeName(element: ScalarName, lanes = 1): string | undefined {
  return [...SHADER_TYPES].find(([, type]) => type.element === element && type.lanes === lanes)?.[0];
}
