// Stores the first value of a variable or a compound literal.
import type { Expression, InitList, Node } from "../../ir/tree.js";
import { sizeOf, someWithin, type Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { SHADOW } from "../runtime/allocation.js";
import type { Frame } from "../runtime/frame.js";
import { noteChange } from "../runtime/memory.js";
import { type FatPointer, TAINT } from "../runtime/values.js";
import { memberBytes, paddingOf } from "../stored-types.js";
import type { Builder } from "./builder.js";
import { converted } from "./conversions.js";
import { writerOf } from "./load-store.js";
import { variableOf } from "./variables.js";

type Initialiser = (frame: Frame, object: FatPointer) => void;

function part(b: Builder, value: Expression, type: Type, offset: number): Initialiser {
  if (value.kind === "String" && type.kind === "array") {
    const bytes = [...(b.language.stringBytes?.(value.text) ?? [])].slice(0, type.length);
    return (_, { block }) => {
      block.bytes.fill(0, offset, offset + type.length).set(bytes, offset);
      block.setShadow(offset, type.length, SHADOW.known);
    };
  }
  const evaluate = converted(b, value, type);
  const write = writerOf(b, type, b.operation(value, type));
  return (frame, object) => write(frame.run, offset === 0 ? object : object.plus(offset), evaluate(frame));
}

/** Zeroes the object, but for its padding and what a union leaves open, and then stores each value. */
function listParts(b: Builder, list: InitList, type: Type): Initialiser[] {
  const items = b.analysis.initialisedBy(list);
  const open = b.owner.kind === "Function" ? beyondFirstMembers(type) : [];
  const padding = b.owner.kind === "Function" ? paddingOf(type) : [];
  const namesItself = (node: Node): boolean => node.kind === "Name" && variableOf(b, node)?.init === list;
  const unwritten = b.owner.kind === "Function" && nodesOf(list).some(namesItself) ? items : [];
  const clear: Initialiser = (_, { block }) => {
    block.zero();
    for (const offset of padding) block.setCause(offset, 1, TAINT.padding);
    for (const offset of open) block.setCause(offset, 1, TAINT.unionTail);
    for (const item of unwritten) block.setShadow(item.offset, sizeOf(item.type), SHADOW.unset);
  };
  return [clear, ...items.map((item) => part(b, item.value, item.type, item.offset))];
}

export function initialiser(b: Builder, init: Expression, type: Type): Initialiser {
  const parts = init.kind === "InitList" ? listParts(b, init, type) : [part(b, init, type, 0)];
  return (frame, object) => {
    noteChange(frame.run, object.block, 0, object.block.size);
    for (const initialise of parts) initialise(frame, object);
  };
}

/** The offsets that an initialiser list need not zero, though a union's other members can read them. */
function beyondFirstMembers(type: Type): number[] {
  if (!someWithin(type, (part) => part.kind === "record" && part.keyword === "union")) return [];
  const [all, first] = [memberBytes(type, "all"), memberBytes(type, "first")];
  return [...all.keys()].filter((at) => all[at] && !first[at]);
}
