// Lvalues: where they are, and how to read and write them.
import type { Expression, Index, Member, Name, Variable } from "../../language/tree.js";
import { alignmentOf, type FieldLayout, type Numeric, sizeOf, type Type } from "../../language/types.js";
import { quote, type Site } from "../runtime/faults.js";
import type { Evaluate, Frame } from "../runtime/frame.js";
import { access, aliasOf, Lanes } from "../runtime/memory.js";
import { type Cell, type Datum, FREE, laneOf, type Pointer, swizzled, UNSET } from "../runtime/values.js";
import type { Builder } from "./builder.js";
import { filled } from "./conversions.js";
import { expression } from "./expressions.js";
import { offsetBy } from "./pointers.js";
import { logEffect } from "./sequencing.js";
import { readerOf, single, writerOf } from "./transfers.js";
import { blockOf, frameBlock, initialiser, storedSize, stringBlock } from "./variables.js";

/** An lvalue is located once, and then read, written or both. */
export interface Location<Spot = unknown> {
  locate(frame: Frame): Spot;
  read(frame: Frame, spot: Spot): Datum;
  write(frame: Frame, spot: Spot, value: Datum): void;
}

export function variableOf(b: Builder, node: Expression): Variable | undefined {
  const declaration = node.kind === "Name" ? b.analysis.declarationOf(node) : undefined;
  return declaration?.kind === "Variable" ? declaration : undefined;
}

export function registerOf(b: Builder, node: Expression): number | undefined {
  const variable = variableOf(b, node);
  const home = variable && b.homes.get(variable);
  return home && "register" in home ? home.register : undefined;
}

/** Whether the node picks lanes of a vector. */
export function isLanes(b: Builder, node: Expression): node is Member | Index {
  if (node.kind === "Member") return b.analysis.swizzleOf(node) !== undefined;
  return node.kind === "Index" && b.typeOf(node.base).kind === "numeric" && b.typeOf(node.index).kind === "numeric";
}

/** The value of a register that was never set. A vector may still be copied. */
export function unsetValue(frame: Frame, type: Type, site: Site): Datum {
  if (type.kind === "numeric" && type.lanes > 1) return filled(type, UNSET);
  frame.run.raise("uninitialized", site, () => `${quote(site.node)} is used, but was never set`);
  return filled(type, FREE.allowed);
}

/** `writer` is the assignment, if there is one. */
export function locationOf(b: Builder, node: Expression, writer: Expression = node): Location {
  if (isLanes(b, node)) return lanesLocation(b, node, writer);
  const register = registerOf(b, node);
  return register === undefined ? memoryLocation(b, node, writer) : registerLocation(b, node, register, writer);
}

function registerLocation(b: Builder, node: Expression, register: number, writer: Expression): Location {
  const type = b.typeOf(node);
  const { sequencing } = b;
  const [site, change] = [b.site(node), b.site(writer)];
  return {
    locate: () => undefined,
    read(frame) {
      if (sequencing) logEffect(b, frame, { site, object: register, start: 0, end: 16, changes: false });
      return frame.registers[register] ?? unsetValue(frame, type, site);
    },
    write(frame, _, value) {
      if (sequencing) logEffect(b, frame, { site: change, object: register, start: 0, end: 16, changes: true });
      frame.registers[register] = value;
    },
  };
}

type Check = (frame: Frame, pointer: Pointer) => void;

/** The checks before an access of a value of `type` within the lvalue `node`. */
function checkOf(b: Builder, node: Expression, type: Type, named: Expression, mode: "read" | "write") {
  const site = b.site(named, {
    alias: isInUnion(b, node) ? undefined : aliasOf(type),
    volatile: b.analysis.storageOf(node)?.volatile,
    scalar: b.typeOf(named).kind === "numeric" && (b.typeOf(named) as Numeric).lanes === 1,
  });
  const size = storedSize(type);
  const alignment = Math.min(alignmentOf(type), promisedAlignment(b, node));
  const { sequencing } = b;
  const check: Check = (frame, pointer) => {
    access(frame.run, pointer, size, alignment, mode, site);
    if (!sequencing) return;
    const { block, offset } = pointer;
    logEffect(b, frame, { site, object: block, start: offset, end: offset + size, changes: mode === "write" });
  };
  return { site, check };
}

function memoryLocation(b: Builder, node: Expression, writer: Expression): Location<Pointer> {
  const type = b.typeOf(node);
  const locate = addressOf(b, node);
  const reading = checkOf(b, node, type, node, "read");
  const writing = writer === node ? reading : checkOf(b, node, type, writer, "write");
  const [read, write] = [readerOf(b, type, reading.site), writerOf(b, type, writing.site)];
  return {
    locate,
    read(frame, pointer) {
      reading.check(frame, pointer);
      return read(frame.run, pointer);
    },
    write(frame, pointer, value) {
      writing.check(frame, pointer);
      write(frame.run, pointer, value);
    },
  };
}

/** The vector under any swizzles, and which of its lanes they pick. */
function resolveLanes(b: Builder, node: Expression): { vector: Expression; pick: Evaluate<readonly number[]> } {
  if (!isLanes(b, node)) {
    const all = Array.from({ length: 16 }, (_, lane) => lane);
    return { vector: node, pick: () => all };
  }
  const own = node.kind === "Member" ? b.analysis.swizzleOf(node) : undefined;
  if (own && !isLanes(b, node.base)) return { vector: node.base, pick: () => own };
  const { vector, pick } = resolveLanes(b, node.base);
  const outer = node.kind === "Index" ? laneIndex(b, node) : () => own ?? [];
  return {
    vector,
    pick(frame) {
      const inner = pick(frame);
      return outer(frame).map((lane) => inner[lane] ?? 3);
    },
  };
}

function laneIndex(b: Builder, node: Index): Evaluate<readonly number[]> {
  const index = expression(b, node.index) as Evaluate<Cell>;
  const { lanes } = b.typeOf(node.base) as Numeric;
  const site = b.site(node);
  const unknown = b.unsupported(node, "a vector's subscript that a driver need not agree on");
  return (frame) => {
    const cell = index(frame);
    if (typeof cell === "object" && frame.run.consume(cell.cause, site, "an address")) unknown(frame);
    const lane = Number(laneOf(cell));
    if (lane >= 0 && lane < lanes) return [lane];
    throw frame.run.fatal("out-of-bounds", site, `${quote(node)} picks lane ${lane} of a vector of ${lanes}`);
  };
}

function lanesLocation(b: Builder, node: Member | Index, writer: Expression): Location {
  const { vector, pick } = resolveLanes(b, node);
  const inMemory = registerOf(b, vector) === undefined && isAddressable(b, vector);
  return inMemory ? lanesInMemory(b, node, vector, pick, writer) : lanesOfValue(b, node, vector, pick, writer);
}

function isAddressable(b: Builder, node: Expression): boolean {
  if (node.kind === "Unary") return node.operator === "*";
  return node.kind === "Member" || node.kind === "Index" || variableOf(b, node) !== undefined;
}

type Pick = Evaluate<readonly number[]>;

function lanesOfValue(b: Builder, node: Expression, vector: Expression, pick: Pick, writer: Expression) {
  const type = b.typeOf(vector) as Numeric;
  const register = registerOf(b, vector);
  const unset = filled(type, UNSET) as Cell[];
  const whole = register === undefined ? expression(b, vector) : (frame: Frame) => frame.registers[register] ?? unset;
  const lanes = new Lanes(type.element);
  const [site, change] = [b.site(node), b.site(writer)];
  const logged = b.sequencing ? register : undefined;
  const log = (frame: Frame, picked: readonly number[], changes: boolean, object: number): void => {
    for (const start of picked)
      logEffect(b, frame, { site: changes ? change : site, object, start, end: start + 1, changes });
  };
  const location: Location<readonly number[]> = {
    locate: pick,
    read(frame, picked) {
      if (logged !== undefined) log(frame, picked, false, logged);
      const cells = whole(frame) as Cell[];
      if (picked.length === 1) return single(frame.run, cells[picked[0]] ?? unset[0], lanes, site);
      return swizzled(cells, picked, unset[0]);
    },
    write(frame, picked, value) {
      if (logged !== undefined) log(frame, picked, true, logged);
      const cells = [...(whole(frame) as Cell[])];
      for (let i = 0; i < picked.length; i++) {
        if (picked[i] < type.lanes) cells[picked[i]] = picked.length === 1 ? (value as Cell) : (value as Cell[])[i];
      }
      if (register !== undefined) frame.registers[register] = cells;
    },
  };
  return location;
}

function lanesInMemory(b: Builder, node: Expression, vector: Expression, pick: Pick, writer: Expression) {
  const type = b.typeOf(vector) as Numeric;
  const lanes = new Lanes(type.element);
  const address = addressOf(b, vector);
  const element = { ...type, lanes: 1 };
  const reading = checkOf(b, vector, element, node, "read");
  const writing = writer === node ? reading : checkOf(b, vector, element, writer, "write");
  const location: Location<readonly Pointer[]> = {
    locate(frame) {
      const start = address(frame);
      return pick(frame).map((lane) => start.plus(lane * lanes.bytes));
    },
    read(frame, pointers) {
      const cells = pointers.map((pointer) => {
        reading.check(frame, pointer);
        return lanes.read(frame.run, pointer, 0, reading.site);
      });
      return cells.length === 1 ? single(frame.run, cells[0], lanes, reading.site) : cells;
    },
    write(frame, pointers, value) {
      pointers.forEach((pointer, i) => {
        writing.check(frame, pointer);
        lanes.write(
          frame.run,
          pointer,
          0,
          pointers.length === 1 ? (value as Cell) : (value as Cell[])[i],
          writing.site,
        );
      });
    },
  };
  return location;
}

/** The record that a Member looks into. */
function recordOf(b: Builder, node: Member): Type {
  const base = b.typeOf(node.base);
  if (base.kind === "pointer") return base.to;
  return base.kind === "array" ? base.of : base;
}

/** The fields that lead to a member, through anonymous structs and unions. */
function pathTo(record: Type, name: string): FieldLayout[] {
  for (const field of record.kind === "record" ? record.fields : []) {
    if (field.name === name) return [field];
    const inner = field.name === "" ? pathTo(field.type, name) : [];
    if (inner.length > 0) return [field, ...inner];
  }
  return [];
}

/** The lvalue that this one is a part of, if no pointer stands between them. */
export function wholeOf(b: Builder, node: Expression): Expression | undefined {
  if (node.kind === "Member") return node.arrow ? undefined : node.base;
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

/** Less than its type's for a part of a packed struct. */
function promisedAlignment(b: Builder, node: Expression): number {
  const whole = wholeOf(b, node);
  const outer = whole ? promisedAlignment(b, whole) : Infinity;
  if (node.kind !== "Member") return outer;
  const record = recordOf(b, node);
  const offset = pathTo(record, node.name).reduce((sum, field) => sum + field.offset, 0);
  return Math.min(outer, alignmentOf(record), offset & -offset || Infinity);
}

export function addressOf(b: Builder, node: Expression): Evaluate<Pointer> {
  return isLanes(b, node) ? laneAddress(b, node) : objectAddress(b, node);
}

function objectAddress(b: Builder, node: Expression): Evaluate<Pointer> {
  switch (node.kind) {
    case "Name":
      return nameAddress(b, node);
    case "String": {
      const block = stringBlock(node);
      return (frame) => block(frame).pointer;
    }
    case "Index":
      return b.typeOf(node.base).kind === "numeric"
        ? offsetBy(b, node.index, node.base, 1)
        : offsetBy(b, node.base, node.index, 1);
    case "Member":
      return memberAddress(b, node);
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
      return expression(b, node.kind === "Unary" && node.operator === "*" ? node.operand : node) as Evaluate<Pointer>;
  }
}

function nameAddress(b: Builder, node: Name): Evaluate<Pointer> {
  const variable = variableOf(b, node);
  if (!variable) return b.unsupported(node, `${quote(node)}, which it does not know`);
  const block = blockOf(b, variable);
  return (frame) => block(frame).pointer;
}

function laneAddress(b: Builder, node: Expression): Evaluate<Pointer> {
  const { vector, pick } = resolveLanes(b, node);
  const address = addressOf(b, vector);
  const size = sizeOf(b.typeOf(node));
  return (frame) => address(frame).plus(pick(frame)[0] * size);
}

function memberAddress(b: Builder, node: Member): Evaluate<Pointer> {
  const path = pathTo(recordOf(b, node), node.name);
  if (path.length === 0) return b.unsupported(node, `${quote(node)}, whose type it does not know`);
  const base = node.arrow ? (expression(b, node.base) as Evaluate<Pointer>) : addressOf(b, node.base);
  const offset = path.reduce((sum, field) => sum + field.offset, 0);
  // A flexible array member reaches to the end of the object.
  const size = sizeOf(b.typeOf(node)) || Infinity;
  return (frame) => base(frame).part(offset, size);
}
