// Where an object lies in memory, and the checks before an access to it.
import type { Expression, Index, Member, Name } from "../../ir/tree.js";
import {
  type ArrayOf,
  alignmentOf,
  type FieldLayout,
  type Numeric,
  pathToField,
  sizeOf,
  spacingOf,
  type Type,
} from "../../ir/types.js";
import type { Evaluate, Frame } from "../runtime/frame.js";
import { access, aliasOf } from "../runtime/memory.js";
import { type Cell, type FatPointer, isUnknown, laneOf } from "../runtime/values.js";
import type { Builder } from "./builder.js";
import { initialiser } from "./initialisers.js";
import { advanced, offsetBy, targetOf } from "./pointers.js";
import { logEffect } from "./sequencing.js";
import { blockOf, frameBlock, storedSize, stringBlock, variableOf } from "./variables.js";

/** The checks before an access of a value of `type` within the lvalue `node`. */
export function checkOf(b: Builder, node: Expression, type: Type, named: Expression, mode: "read" | "write") {
  const site = b.site(named, {
    alias: isInUnion(b, node) ? undefined : aliasOf(type),
    volatile: b.analysis.storageOf(node)?.volatile,
    scalar: b.typeOf(named).kind === "numeric" && (b.typeOf(named) as Numeric).lanes === 1,
  });
  const size = storedSize(type);
  const alignment = alignmentAt(b, node, type);
  const { sequencing } = b;
  const check = (frame: Frame, pointer: FatPointer): void => {
    access(frame.run, pointer, size, alignment, mode, site);
    if (!sequencing) return;
    const { block, offset } = pointer;
    logEffect(b, frame, { site, object: block, start: offset, end: offset + size, changes: mode === "write" });
  };
  return { site, size, alignment, check };
}

/** The record that a Member looks into. */
function recordOf(b: Builder, node: Member): Type {
  return targetOf(b.typeOf(node.base));
}

export function followsPointer(b: Builder, node: Member): boolean {
  return node.arrow || b.typeOf(node.base).kind === "pointer";
}

function pathTo(record: Type, name: string): FieldLayout[] {
  return record.kind === "record" ? pathToField(record, name) : [];
}

/** The lvalue that this one is a part of, if no pointer stands between them. */
export function wholeOf(b: Builder, node: Expression): Expression | undefined {
  if (node.kind === "Member") return followsPointer(b, node) ? undefined : node.base;
  return node.kind === "Index" && b.typeOf(node.base).kind !== "pointer" && b.typeOf(node.index).kind === "numeric"
    ? node.base
    : undefined;
}

function isInUnion(b: Builder, node: Expression): boolean {
  if (node.kind === "Member") {
    const record = recordOf(b, node);
    const holders = [record, ...pathTo(record, node.name).map((field) => field.type)].slice(0, -1);
    if (holders.some((holder) => holder.kind === "record" && holder.keyword === "union")) return true;
  }
  const whole = wholeOf(b, node);
  return whole !== undefined && isInUnion(b, whole);
}

export function alignmentAt(b: Builder, node: Expression, type: Type): number {
  if (b.language.rules.accessesAreAligned) return 1;
  return Math.min(alignmentOf(type), promisedAlignment(b, node));
}

/** Less than its type's for a part of a packed struct. */
function promisedAlignment(b: Builder, node: Expression): number {
  const whole = wholeOf(b, node);
  const outer = whole ? promisedAlignment(b, whole) : Infinity;
  if (node.kind !== "Member") return outer;
  const record = recordOf(b, node);
  const offset = pathTo(record, node.name).reduce((sum, field) => sum + field.offset, 0);
  return Math.min(outer, alignmentOf(record), offset & -offset || Infinity);
}

export function objectAddress(b: Builder, node: Expression): Evaluate<FatPointer> {
  const own = b.isAggregate(b.typeOf(node)) && b.language.expressionFor?.(b, node);
  if (own) return own as Evaluate<FatPointer>;
  switch (node.kind) {
    case "Name":
      return nameAddress(b, node);
    case "String": {
      const block = stringBlock(b, node);
      return (frame) => block(frame).pointer;
    }
    case "Index":
      if (b.language.rules.arraysAreValues) return elementAddress(b, node);
      return b.typeOf(node.base).kind === "numeric"
        ? offsetBy(b, node.index, node.base, 1)
        : offsetBy(b, node.base, node.index, 1);
    case "Member": {
      const { holder, narrow } = memberOf(b, node);
      return (frame) => narrow(holder(frame));
    }
    case "CompoundLiteral": {
      const type = b.typeOf(node);
      const [block, initialise] = [frameBlock(b, node, type), initialiser(b, node.init, type)];
      return (frame) => {
        const { pointer } = block(frame);
        initialise(frame, pointer);
        return pointer;
      };
    }
    default:
      // The value of a struct is its address.
      return b.expression(node.kind === "Unary" && node.operator === "*" ? node.operand : node) as Evaluate<FatPointer>;
  }
}

/** An index outside the array is a fault once the element is accessed. */
function elementAddress(b: Builder, { base, index }: Index): Evaluate<FatPointer> {
  const type = b.typeOf(base);
  const array = type.kind === "pointer" ? type.to : type;
  if (array.kind !== "array") return b.unsupported(base, `${b.quote(base)}, whose type it does not know`);
  const holder = b.before(
    [index],
    type === array ? objectAddress(b, base) : (b.expression(base) as Evaluate<FatPointer>),
  );
  const count = b.expression(index) as Evaluate<Cell>;
  const [stride, size] = [spacingOf(array.of), sizeOf(array.of)];
  return (frame) => {
    const start = holder(frame);
    const cell = count(frame);
    const length = lengthAt(start, array);
    if (typeof cell === "number" && cell >= 0 && cell < length) return start.part(cell * stride, size);
    const [element, at] = [advanced(start, cell, stride), laneOf(cell)];
    if (isUnknown(element.history?.cause) || (at >= 0 && at < length)) return element.part(0, size);
    const parts = `${length} ${array.matrix ? "column" : "element"}${length === 1 ? "" : "s"}`;
    return element
      .part(0, 0)
      .with({ badIndex: start.history?.badIndex ?? `at index ${at} of ${b.quote(base)}, which has ${parts}` });
  };
}

/** An array with no length of its own has as many elements as its buffer holds. */
export function lengthAt({ block, offset }: FatPointer, array: ArrayOf): number {
  return array.unsized ? Math.max(0, Math.floor((block.size - offset) / spacingOf(array.of))) : array.length;
}

function nameAddress(b: Builder, node: Name): Evaluate<FatPointer> {
  const variable = variableOf(b, node);
  if (!variable) return b.unsupported(node, `${b.quote(node)}, which it does not know`);
  const block = blockOf(b, variable);
  const slot = b.slots.get(variable);
  if (!slot || !("block" in slot)) return (frame) => block(frame).pointer;
  const index = slot.block;
  return (frame) => (frame.blocks[index] ?? block(frame)).pointer;
}

/** An object, by its offset in what holds it. */
interface Subobject {
  readonly holder: Evaluate<FatPointer>;
  readonly offset: number;
  narrow(holder: FatPointer): FatPointer;
}

export function itself(holder: Evaluate<FatPointer>): Subobject {
  return { holder, offset: 0, narrow: (pointer) => pointer };
}

export function memberOf(b: Builder, node: Member): Subobject {
  const path = pathTo(recordOf(b, node), node.name);
  if (path.length === 0) return itself(b.unsupported(node, `${b.quote(node)}, whose type it does not know`));
  const holder = followsPointer(b, node)
    ? (b.expression(node.base) as Evaluate<FatPointer>)
    : objectAddress(b, node.base);
  const offset = path.reduce((sum, field) => sum + field.offset, 0);
  // A flexible array member reaches to the end of the object.
  const size = sizeOf(b.typeOf(node)) || Infinity;
  return { holder, offset, narrow: (pointer) => pointer.part(offset, size) };
}
