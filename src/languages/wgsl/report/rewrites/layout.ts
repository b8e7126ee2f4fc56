import { alignmentOf, type Composite, type FieldLayout, sizeOf, someWithin } from "../../../../ir/types.js";
import { rewrite, type ShaderText } from "./shader-text.js";

/** The structs in the entry point's buffers. */
function sharedStructs({ analysis, code }: ShaderText): Set<Composite> {
  const structs = new Set<Composite>();
  for (const { variable, used } of analysis.resourcesOf?.(code.kernel) ?? [])
    if (used) someWithin(analysis.typeOf(variable), (part) => part.kind === "record" && !structs.add(part));
  return structs;
}

function has({ declaration }: FieldLayout, attribute: string): boolean {
  return declaration.attributes.some(({ name }) => name === attribute);
}

/** Only where a compiler has something to work out: on a struct, an array or a 3-vector, and before padding. */
export const explicitLayout = rewrite("Write out the `@align` and `@size` that a member has already", function* (text) {
  for (const { fields, bytes } of sharedStructs(text)) {
    for (const [index, field] of fields.entries()) {
      const { declaration, name, type, offset } = field;
      const isPlain = type.kind === "numeric" && !type.tight;
      const room = (fields.at(index + 1)?.offset ?? bytes) - offset;
      const add = (attribute: string) => text.site(declaration, [text.before(declaration, `${attribute} `)], name);
      if (!isPlain && !has(field, "align")) yield add(`@align(${alignmentOf(type)})`);
      if (sizeOf(type) > 0 && (!isPlain || room > sizeOf(type)) && !has(field, "size")) yield add(`@size(${room})`);
    }
  }
});
