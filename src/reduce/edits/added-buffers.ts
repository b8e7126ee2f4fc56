// For edits that give the kernel a new buffer, with an element for each work-item.
import type { BufferArgument } from "../../case/case.js";
import { product } from "../../ir/product.js";
import type { Expression } from "../../ir/tree.js";
import { type Numeric, numeric, numericName, sameType, spacingOf, type Value } from "../../ir/types.js";
import type { Edit } from "./edit.js";
import type { StoredValue } from "./language-syntax.js";
import { pack } from "./lay-out-data.js";
import { freshName } from "./node-builders.js";
import type { PassContext } from "./pass-context.js";

/** That of the widest vector, so that the struct of slots has no padding. */
const SLOT_ALIGNMENT = 128;

/** The element of a buffer for such values. A vector of three takes the room of four. */
export function elementName(type: Numeric): string {
  return numericName(type.lanes === 3 ? numeric(type.element, 4) : type);
}

export function zeros(type: Numeric, count: number): BufferArgument {
  return { kind: "buffer", type: elementName(type), data: new Uint8Array(count * spacingOf(type)) };
}

export function filled(type: Numeric, count: number, value: Value): BufferArgument {
  const buffer = zeros(type, count);
  const element = pack([value].flat().slice(0, type.lanes), type.element, spacingOf(type));
  for (let at = 0; at < buffer.data.length; at += element.length) buffer.data.set(element, at);
  return buffer;
}

/** The type of a buffer's element that can hold the expression's value, if it is a number. */
export function storedTypeOf(context: PassContext, value: Expression): Numeric | undefined {
  const type = context.typeOf(value);
  if (type.kind !== "numeric" || type.abstract || type.atomic) return undefined;
  if (type.element === "half") return context.syntax.convertsScalars ? undefined : { ...type, element: "float" };
  return type.element === "bool" ? { ...type, element: "int" } : type;
}

/** The value, as an element of this type takes it. */
export function storable(context: PassContext, value: Expression, type: Numeric): Expression {
  const { syntax } = context;
  return syntax.convertsScalars || sameType(context.typeOf(value), type) ? value : syntax.conversion(type, value);
}

/** Every name in the program. */
export function allNames(context: PassContext): Set<string> {
  return context.namesIn(context.analysis.program);
}

/**
 * An edit after which the kernel also stores these values, each in a slot of a new first argument. A slot has an
 * element for each work-item, and ends up with the last value there. `starts` are the slots' offsets in bytes.
 */
export function storingValues(context: PassContext, values: readonly StoredValue[]): { edit: Edit; starts: number[] } {
  const items = product(context.launch.global);
  const sizes = values.map(({ type }) => Math.ceil((items * spacingOf(type)) / SLOT_ALIGNMENT) * SLOT_ALIGNMENT);
  const starts = [0];
  for (const size of sizes) starts.push(size + starts[starts.length - 1]);

  const argument = zeros(numeric("uchar"), starts[values.length]);
  const slots = values.map(({ value, type }, index) => {
    // A value that never varies is there from the start, so its slot does not depend on which branches are taken.
    const observed = context.observed(value);
    const length = sizes[index] / spacingOf(type);
    if (observed?.invariant) argument.data.set(filled(type, length, observed.first).data, starts[index]);
    return { value, type, length };
  });
  const name = freshName("probes", allNames(context));
  const changes = context.syntax.buffers.storeInSlots(context, name, slots);
  return { edit: { on: context.nodes[0], changes, newArguments: [[name, argument]], keepsDeadCode: true }, starts };
}
