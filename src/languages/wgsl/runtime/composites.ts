// Arrays, matrices and structs. The value of one is the address of a copy of it.

import type { Node } from "../../../ir/tree.js";
import { type ArrayOf, type Pointer, spacingOf, type Type } from "../../../ir/types.js";
import { lengthAt } from "../../../reference/compile/addresses.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { writerOf } from "../../../reference/compile/load-store.js";
import { frameBlock } from "../../../reference/compile/variables.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import type { Frame } from "../../../reference/runtime/frame.js";
import { LaneAccess, noteChange } from "../../../reference/runtime/memory.js";
import type { Run } from "../../../reference/runtime/run.js";
import type { Cell, FatPointer, RuntimeValue } from "../../../reference/runtime/values.js";
import type { Matrix } from "../types.js";

export type Columns = readonly (readonly Cell[])[];
/** A built-in that takes or gives a composite, bound to a call. The frame holds its result. */
export type CompositeCall = (frame: Frame, args: readonly RuntimeValue[]) => RuntimeValue;

/** The elements, columns or members. */
export function partsOf(type: Type): readonly { readonly type: Type; readonly offset: number }[] {
  if (type.kind !== "array") return type.kind === "record" ? type.fields : [];
  return Array.from({ length: type.length }, (_, index) => ({ type: type.of, offset: index * spacingOf(type.of) }));
}

/** Puts the parts together in a temporary of the expression's own. With no parts, it is the zero value. */
export function assemblerOf(b: Builder, node: Node, type: Type): CompositeCall {
  const [blockIn, site, layout] = [frameBlock(b, node, type), b.site(node), partsOf(type)];
  const writers = (type.kind === "array" ? layout.slice(0, 1) : layout).map((part) => writerOf(b, part.type, site));
  return (frame, parts) => {
    const block = blockIn(frame);
    noteChange(frame.run, block, 0, block.size);
    block.zero();
    for (let index = 0; index < parts.length; index++)
      (writers[index] ?? writers[0])(frame.run, block.pointer.plus(layout[index].offset), parts[index]);
    return block.pointer;
  };
}

export function columnReaderOf(b: Builder, node: Node, matrix: Matrix): (run: Run, value: RuntimeValue) => Columns {
  const [lanes, site, columns] = [new LaneAccess(matrix.of.element), b.site(node), partsOf(matrix)];
  return (run, value) =>
    columns.map(({ offset }) => lanes.readVector(run, (value as FatPointer).plus(offset), matrix.of.lanes, site));
}

export function transposed(columns: Columns): Columns {
  return columns[0].map((_, row) => columns.map((column) => column[row]));
}

export function arrayLengthFor({ overload: { name, params } }: CallSite): Builtin | undefined {
  if (name !== "arrayLength") return undefined;
  const array = (params[0] as Pointer).to as ArrayOf;
  return ([start]) => lengthAt(start as FatPointer, array);
}
