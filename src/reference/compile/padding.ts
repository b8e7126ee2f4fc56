// Which bytes of an object belong to its members.
import { SCALARS, sizeOf, type Type } from "../../language/types.js";

/** Nonzero at each byte that some member covers. With "first", a union has only its first member. */
export function memberBytes(type: Type, unions: "all" | "first"): Uint8Array {
  const mask = new Uint8Array(sizeOf(type));
  const cover = (part: Type, offset: number): void => {
    if (part.kind === "array") {
      for (let i = 0; i < part.length; i++) cover(part.of, offset + i * sizeOf(part.of));
    } else if (part.kind === "record") {
      const fields = part.keyword === "union" && unions === "first" ? part.fields.slice(0, 1) : part.fields;
      for (const field of fields) cover(field.type, offset + field.offset);
    } else {
      const size = part.kind === "numeric" ? part.lanes * SCALARS[part.element].bytes : sizeOf(part);
      mask.fill(1, offset, offset + size);
    }
  };
  cover(type, 0);
  return mask;
}

function holdsUnion(type: Type): boolean {
  if (type.kind === "array") return holdsUnion(type.of);
  return type.kind === "record" && (type.keyword === "union" || type.fields.some((field) => holdsUnion(field.type)));
}

/** The offsets that an initialiser list need not zero, though a union's other members can read them. */
export function beyondFirstMembers(type: Type): number[] {
  if (!holdsUnion(type)) return [];
  const [all, first] = [memberBytes(type, "all"), memberBytes(type, "first")];
  return [...all.keys()].filter((at) => all[at] > first[at]);
}
