// WGSL's names for the types of data.
import { type Numeric, numeric, type ScalarName, type Type } from "../../ir/types.js";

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

/** A concrete type as WGSL writes it. */
export function shaderTypeText(type: Type): string {
  switch (type.kind) {
    case "numeric": {
      const name = shaderTypeName(type.element, type.lanes) ?? (type.lanes > 1 ? `vec${type.lanes}<bool>` : "bool");
      return type.atomic ? `atomic<${name}>` : name;
    }
    case "array":
      if (type.matrix) return shaderTypeText(type.of).replace("vec", `mat${type.length}x`);
      return `array<${shaderTypeText(type.of)}${type.unsized ? "" : `, ${type.length}`}>`;
    case "record":
      return type.definition?.tag ?? "struct";
    case "handle":
      return type.texel ? `${type.name}<${type.texel}>` : type.name;
    default:
      return type.kind;
  }
}
