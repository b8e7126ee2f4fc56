// Lanes of a vector as lvalues.
import type { Expression, Index, Member } from "../../ir/tree.js";
import { type Numeric, sizeOf } from "../../ir/types.js";
import { FastAccess } from "../runtime/fast-access.js";
import type { Evaluate, Frame } from "../runtime/frame.js";
import { checkAlignment, checkBounds, LaneAccess } from "../runtime/memory.js";
import {
  type Cause,
  type Cell,
  cellsOf,
  type FatPointer,
  isUnknown,
  isVector,
  laneOf,
  type Numbers,
  swizzled,
  taint,
  taintAll,
  UNSET,
} from "../runtime/values.js";
import { blankVector } from "../vectors.js";
import { alignmentAt, checkOf, followsPointer, objectAddress } from "./addresses.js";
import type { Builder } from "./builder.js";
import { checkScalar } from "./load-store.js";
import type { Lvalue } from "./lvalues.js";
import { isPointerLike, targetOf } from "./pointers.js";
import { logEffect } from "./sequencing.js";
import { taintedValue } from "./unknown-values.js";
import { registerOf, variableOf } from "./variables.js";

/** Whether the node picks lanes of a vector. */
export function isLanes(b: Builder, node: Expression): node is Member | Index {
  if (node.kind === "Member") return b.analysis.swizzleOf(node) !== undefined;
  if (node.kind !== "Index" || b.typeOf(node.index).kind !== "numeric") return false;
  const base = b.typeOf(node.base);
  // Where arrays are values, `p[i]` is `(*p)[i]`.
  return (base.kind === "pointer" && b.language.rules.arraysAreValues ? base.to : base).kind === "numeric";
}

/** In `p->x`, the pointer stands for its vector. */
function vectorTypeOf(b: Builder, vector: Expression): Numeric {
  return targetOf(b.typeOf(vector)) as Numeric;
}

function vectorAddress(b: Builder, vector: Expression): Evaluate<FatPointer> {
  return isPointerLike(b.typeOf(vector)) ? (b.expression(vector) as Evaluate<FatPointer>) : objectAddress(b, vector);
}

function vectorUnder(b: Builder, node: Expression): Expression {
  return isLanes(b, node) ? vectorUnder(b, node.base) : node;
}

function indexesIn(b: Builder, node: Expression): Expression[] {
  return isLanes(b, node) ? [...indexesIn(b, node.base), ...(node.kind === "Index" ? [node.index] : [])] : [];
}

/** Which lanes of the vector under any swizzles they pick. */
function pickOf(b: Builder, node: Expression): Pick {
  if (!isLanes(b, node)) {
    const all = Array.from({ length: 16 }, (_, lane) => lane);
    return () => all;
  }
  const own = node.kind === "Member" ? b.analysis.swizzleOf(node) : undefined;
  if (own && !isLanes(b, node.base)) return () => own;
  const pick = pickOf(b, node.base);
  const outer = node.kind === "Index" ? laneIndex(b, node) : () => own ?? [];
  return (frame) => {
    const inner = pick(frame);
    const picked: Picked = outer(frame);
    const lanes = picked.map((lane) => inner[lane] ?? 3);
    return picked.cause ? Object.assign(lanes, { cause: picked.cause }) : lanes;
  };
}

function laneIndex(b: Builder, node: Index): Pick {
  const index = b.expression(node.index) as Evaluate<Cell>;
  const { lanes } = vectorTypeOf(b, node.base);
  const site = b.site(node);
  const unknown = b.unsupported(node, "a vector's subscript that a driver need not agree on");
  return (frame) => {
    const cell = index(frame);
    const cause = typeof cell === "object" ? frame.run.consume(cell.cause, site, "an address") : undefined;
    // Only where the whole vector is accessed anyway can all of it take the cause.
    if (cause && !b.language.rules.laneStoresWriteVector) unknown(frame);
    const lane = isUnknown(cause) ? 0 : Number(laneOf(cell));
    if (lane >= 0 && lane < lanes) return cause ? Object.assign([lane], { cause }) : [lane];
    throw frame.run.fatal(
      "out-of-bounds",
      site,
      `${b.quote(node)} picks ${b.language.wording.lane} ${lane} of a vector of ${lanes}`,
    );
  };
}

export function lanesLocation(b: Builder, node: Member | Index, writer: Expression): Lvalue {
  const vector = vectorUnder(b, node);
  const isInRegister = registerOf(b, vector) !== undefined;
  if (isPointerLike(b.typeOf(vector)) || (!isInRegister && isAddressable(b, vector)))
    return lanesInMemory(b, node, vector, writer);
  if (isInRegister || !b.language.rules.evaluatesLeftToRight)
    return lanesOfValue(b, node, vector, pickOf(b, node), writer);
  const whole = b.before(indexesIn(b, node), b.expression(vector) as Evaluate<Cell[]>);
  const pick = pickOf(b, node);
  const location: Lvalue<Cell[]> = {
    locate(frame) {
      const [cells, picked] = [whole(frame), pick(frame)];
      return taintAll(swizzled(cells, picked, 0), picked.cause) as Cell[];
    },
    read: (_, cells) => (cells.length === 1 ? cells[0] : cells),
    write() {},
  };
  return location;
}

/** Reads lanes of a vector in a register, as in `v.xyz`. */
export function registerSwizzle(b: Builder, node: Expression): Evaluate | undefined {
  const lanes = b.analysis.swizzleOf(node);
  const register = node.kind === "Member" && !followsPointer(b, node) && lanes ? registerOf(b, node.base) : undefined;
  if (register === undefined || !lanes) return undefined;
  const type = b.typeOf(node) as Numeric;
  const [unset] = cellsOf(taintedValue(type, UNSET) as Numbers);
  if (lanes.length > 1) return ({ registers }) => swizzled((registers[register] ?? []) as Cell[], lanes, unset);
  const [[lane], element, site] = [lanes, new LaneAccess(type.element), b.site(node)];
  return ({ registers, run }) =>
    checkScalar(run, (registers[register] as Cell[] | undefined)?.[lane] ?? unset, element, site);
}

export function isAddressable(b: Builder, node: Expression): boolean {
  if (node.kind === "Unary") return node.operator === "*";
  if (b.analysis.foldedOf?.(node) !== undefined) return false;
  return node.kind === "Member" || node.kind === "Index" || variableOf(b, node) !== undefined;
}

/** With a cause, a driver may pick other lanes. */
type Picked = readonly number[] & { readonly cause?: Cause };
type Pick = Evaluate<Picked>;

function lanesOfValue(b: Builder, node: Expression, vector: Expression, pick: Pick, writer: Expression) {
  const type = b.typeOf(vector) as Numeric;
  const register = registerOf(b, vector);
  const unset = taintedValue(type, UNSET) as Cell[];
  const whole = register === undefined ? b.expression(vector) : (frame: Frame) => frame.registers[register] ?? unset;
  const lanes = new LaneAccess(type.element);
  const [site, change] = [b.site(node), b.site(writer)];
  const logged = b.sequencing ? register : undefined;
  const log = (frame: Frame, picked: readonly number[], changes: boolean, object: number): void => {
    for (const start of picked)
      logEffect(b, frame, { site: changes ? change : site, object, start, end: start + 1, changes });
  };
  const location: Lvalue<Picked> = {
    locate: pick,
    read(frame, picked) {
      if (logged !== undefined) log(frame, picked, false, logged);
      const cells = whole(frame) as Cell[];
      if (picked.cause) return taint(cells[picked[0]], picked.cause);
      if (picked.length === 1) return checkScalar(frame.run, cells[picked[0]] ?? unset[0], lanes, site);
      return swizzled(cells, picked, unset[0]);
    },
    write(frame, picked, value) {
      if (logged !== undefined) log(frame, picked, true, logged);
      const cells = [...(whole(frame) as Cell[])];
      for (let i = 0; i < picked.length; i++) {
        if (picked[i] < type.lanes) cells[picked[i]] = picked.length === 1 ? (value as Cell) : (value as Cell[])[i];
      }
      if (register !== undefined) frame.registers[register] = taintAll(cells, picked.cause);
    },
  };
  return location;
}

function lanesInMemory(b: Builder, node: Expression, vector: Expression, writer: Expression) {
  const type = vectorTypeOf(b, vector);
  const lanes = new LaneAccess(type.element);
  const address = b.before(indexesIn(b, node), vectorAddress(b, vector));
  const pick = pickOf(b, node);
  const { accessesAreAligned, laneStoresWriteVector } = b.language.rules;
  const lvalue = isPointerLike(b.typeOf(vector)) ? node : vector;
  const size = sizeOf(type);
  const alignment = isPointerLike(b.typeOf(vector)) && !accessesAreAligned ? size : alignmentAt(b, vector, type);
  const element = { ...type, lanes: 1 };
  const load = checkOf(b, lvalue, element, node, "read");
  const store = writer === node ? load : checkOf(b, lvalue, element, writer, "write");
  const fast = b.sequencing || load.site.volatile ? undefined : fastLanes(b, node, vector, lanes.bytes);
  const location: Lvalue<{ readonly start: FatPointer; readonly picked: readonly number[] }> = {
    locate(frame) {
      const start = address(frame);
      // Compilers load the whole vector. An address that is not known is left to the checks of the lanes.
      if (!start.history?.cause) checkBounds(frame.run, start, size, writer !== node, store.site);
      if (start.block.size > 0) checkAlignment(frame.run, start, alignment, load.site);
      const picked = pick(frame);
      return { start: taintAll(start, picked.cause) as FatPointer, picked };
    },
    read(frame, { start, picked }) {
      const value = fast?.read(frame.run, start);
      if (value !== undefined) return value;
      const cells = blankVector<Cell>(picked.length);
      for (let i = 0; i < picked.length; i++) {
        load.check(frame, start.plus(picked[i] * lanes.bytes));
        cells[i] = lanes.read(frame.run, start, picked[i], load.site);
      }
      if (!laneStoresWriteVector)
        start.block.accesses?.checkOtherLanes(frame.run, start.offset, size, "read", load.site);
      return cells.length === 1 ? checkScalar(frame.run, cells[0], lanes, load.site) : cells;
    },
    write(frame, { start, picked }, value) {
      if (fast?.write(frame.run, start, value)) return;
      cellsOf(value as Numbers).forEach((cell, i) => {
        store.check(frame, start.plus(picked[i] * lanes.bytes));
        lanes.write(frame.run, start, picked[i], cell, store.site);
      });
      const { accesses } = start.block;
      if (!laneStoresWriteVector) {
        accesses?.recordLaneStore(frame.run, start.offset, store.site);
        accesses?.checkOtherLanes(frame.run, start.offset, size, "write", store.site);
      } else if (!isUnknown(start.history?.cause)) {
        accesses?.record(frame.run, start.offset, size, "write", store.site);
        if (start.block.output) frame.run.choices.writes?.note(start.block, start.offset, size);
      }
    },
  };
  return location;
}

/** For lanes that lie in a row, as in `v.xyz` or `v.w`. */
function fastLanes(b: Builder, node: Expression, vector: Expression, laneBytes: number): FastAccess | undefined {
  const lanes = node.kind === "Member" && node.base === vector ? b.analysis.swizzleOf(node) : undefined;
  if (!lanes?.every((lane, index) => lane === lanes[0] + index)) return undefined;
  return FastAccess.of(b.typeOf(node), lanes[0] * laneBytes, lanes.length * laneBytes, laneBytes);
}

export function laneAddress(b: Builder, node: Expression): Evaluate<FatPointer> {
  const pick = pickOf(b, node);
  const address = vectorAddress(b, vectorUnder(b, node));
  const size = sizeOf(b.typeOf(node));
  return (frame) => address(frame).plus(pick(frame)[0] * size);
}

/** The vector that has the lanes of these scalars and vectors. */
export function joined(parts: readonly Evaluate<Numbers>[], lanes: number): Evaluate<Cell[]> {
  return (frame) => {
    const cells = blankVector<Cell>(lanes);
    let lane = 0;
    for (const part of parts) {
      const value = part(frame);
      if (isVector(value)) for (const cell of value) cells[lane++] = cell;
      else cells[lane++] = value;
    }
    return cells;
  };
}
