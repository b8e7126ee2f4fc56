// From a Type back to WGSL's way of writing it.
import type { Expression, NamedType, TypeSyntax } from "../../ir/tree.js";
import type { ScalarName, Type } from "../../ir/types.js";
import { concretise, isBuffer, isMatrix, scalarName, spaceNameOf, vectorOf, type WgslArray } from "./types.js";

export const ALIAS_SUFFIXES: Partial<Record<ScalarName, string>> = { int: "i", uint: "u", float: "f", half: "h" };
export const ACCESS_MODES = { read_only: "read", write_only: "write", read_write: "read_write" } as const;

/** For messages: `vec3f`, `array<AbstractInt, 2>`. */
export function typeName(type: Type): string {
  return type.kind === "void" || type.kind === "unknown" ? type.kind : textOf(syntaxOf(type));
}

/** The shortest way to write the type, or its concretisation. `void` and `unknown` give the type with no name. */
export function typeSyntaxOf(type: Type): TypeSyntax {
  return syntaxOf(concretise(type));
}

function syntaxOf(type: Type): TypeSyntax {
  if (isMatrix(type)) return generated(`mat${type.length}x${type.of.lanes}`, type.of.element);
  switch (type.kind) {
    case "numeric":
      if (type.atomic) return named("atomic", syntaxOf(vectorOf(type.element, type.lanes)));
      return type.lanes === 1 ? named(scalarName(type.element)) : generated(`vec${type.lanes}`, type.element);
    case "array": {
      const { override } = type as WgslArray;
      const length: Expression =
        override?.kind === "Variable" ? word(override.name) : { kind: "Number", text: String(type.length) };
      if (isBuffer(type)) return type.unsized ? named("buffer") : named("buffer", length);
      return { kind: "ArrayType", of: syntaxOf(type.of), ...(!type.unsized && { length }) };
    }
    case "pointer": {
      const access = type.storage.space === "global" && !type.storage.const ? [word("read_write")] : [];
      return named("ptr", word(spaceNameOf(type.storage)), syntaxOf(type.to), ...access);
    }
    case "record":
      return named(type.definition?.tag ?? "");
    case "handle":
      if (!type.texel) return named(type.name);
      if (!type.access) return named(type.name, named(type.texel));
      return named(type.name, word(type.texel), word(ACCESS_MODES[type.access]));
    default:
      return named("");
  }
}

function generated(generator: string, element: ScalarName): NamedType {
  const suffix = ALIAS_SUFFIXES[element];
  return suffix ? named(generator + suffix) : named(generator, named(scalarName(element)));
}

function named(name: string, ...template: (TypeSyntax | Expression)[]): NamedType {
  return { kind: "NamedType", name, qualifiers: [], ...(template.length > 0 && { template }) };
}

function word(name: string): Expression {
  return { kind: "Name", name };
}

function textOf(node: TypeSyntax | Expression): string {
  if (node.kind === "ArrayType") return `array<${textOf(node.of)}${node.length ? `, ${textOf(node.length)}` : ""}>`;
  if (node.kind === "NamedType" && node.template) return `${node.name}<${node.template.map(textOf).join(", ")}>`;
  return "name" in node ? node.name : "text" in node ? node.text : "";
}
