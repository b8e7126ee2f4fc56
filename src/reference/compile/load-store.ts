// Moves a value of any type to or from a place that has passed its checks.

import { sizeOf, type Type } from "../../ir/types.js";
import { eachRange, type Ranges } from "../ranges.js";
import { SHADOW } from "../runtime/allocation.js";
import { quoteSite, type Site, unsupported } from "../runtime/faults.js";
import { copy, LaneAccess, readPointer, reportUnsetCopy, writePointer } from "../runtime/memory.js";
import type { Run } from "../runtime/run.js";
import { type Cell, type FatPointer, type RuntimeValue, TAINT, Tainted, taint, UNSET } from "../runtime/values.js";
import { AS_DECLARED, codesOf, memberBytes, memberRanges, paddingOf } from "../stored-types.js";
import type { Builder } from "./builder.js";

export type Reader = (run: Run, from: FatPointer) => RuntimeValue;
export type Writer = (run: Run, to: FatPointer, value: RuntimeValue) => void;

const EVENTS = new LaneAccess("uint");

function addressLanes(b: Builder): LaneAccess {
  return new LaneAccess(b.analysis.dialect.addressBits === 64 ? "ulong" : "uint");
}

/** Reading one unset value is tolerated, and a fault once it is used. A byte behind a pointer may be padding. */
export function checkScalar(run: Run, cell: Cell, lanes: LaneAccess, site: Site): Cell {
  if (typeof cell !== "object" || cell.cause !== UNSET) return cell;
  const isNamed = site.node.kind === "Name" || site.node.kind === "Member";
  if (lanes.bytes === 1 && lanes.element !== "bool" && !isNamed) return cell;
  return new Tainted(cell.value, run.unspecified("uninitialized", site, neverSet(site)) ?? UNSET);
}

function neverSet(site: Site): string {
  return `${quoteSite(site)} is read, but was never set`;
}

/** Compilers rely on a bool's byte being 0 or 1, each in its own way. */
function truthValue(run: Run, cell: Cell, site: Site): Cell {
  if (typeof cell === "object" || cell <= 1) return cell;
  return taint(1, run.unspecified("conversion-range", site, `${quoteSite(site)} is a bool, but its byte is ${cell}`));
}

export function readerOf(b: Builder, type: Type, site: Site): Reader {
  if (type.kind === "numeric") {
    const lanes = new LaneAccess(type.element);
    if (type.element === "bool" && type.lanes === 1)
      return (run, from) => truthValue(run, checkScalar(run, lanes.read(run, from, 0, site), lanes, site), site);
    if (type.lanes > 1) return (run, from) => lanes.readVector(run, from, type.lanes, site);
    return (run, from) => checkScalar(run, lanes.read(run, from, 0, site), lanes, site);
  }
  if (type.kind === "pointer") {
    const addresses = addressLanes(b);
    return (run, from) => {
      const pointer = readPointer(run, from, addresses, site);
      if (pointer.history?.cause === UNSET) run.tolerate("uninitialized", site, () => neverSet(site));
      return pointer;
    };
  }
  if (type.kind === "record" || type.kind === "array") return (_, from) => from;
  return isEvent(type) ? (run, from) => EVENTS.read(run, from, 0, site) : refuse(site);
}

export function writerOf(b: Builder, type: Type, site: Site): Writer {
  if (type.kind === "numeric") {
    const lanes = new LaneAccess(type.element);
    if (type.tight) return (run, to, value) => lanes.writeVector(run, to, value as Cell[], site);
    if (type.lanes > 1) return (run, to, value) => lanes.writeWhole(run, to, value as Cell[], site);
    return (run, to, value) => lanes.write(run, to, 0, value as Cell, site);
  }
  if (type.kind === "pointer") {
    const addresses = addressLanes(b);
    return (run, to, value) => writePointer(run, to, value as FatPointer, addresses, site);
  }
  if (type.kind === "record" || type.kind === "array")
    return (b.language.rules.storesKeepPadding ? memberCopierOf : copierOf)(type, site);
  return isEvent(type) ? (run, to, value) => EVENTS.write(run, to, 0, value as Cell, site) : refuse(site);
}

/** Only the host can see padding, so elsewhere it is copied along. */
function memberCopierOf(type: Type, site: Site): Writer {
  const whole = [0, sizeOf(type)];
  let members: Ranges | undefined;
  return (run, to, value) => {
    if (to.block.output) members ??= memberRanges(type);
    eachRange((to.block.output && members) || whole, (start, end) =>
      copy(run, (value as FatPointer).plus(start), to.plus(start), end - start, site),
    );
  };
}

/** Copies an object, with what is unknown in it, from the place that is its value. */
export function copierOf(type: Type, site: Site): Writer {
  const size = sizeOf(type);
  let members: Uint8Array | undefined;
  let codes: Uint8Array | undefined;
  let padding: readonly number[] | undefined;
  const overlap = (): string => `${quoteSite(site)} copies an object onto one that it partly overlaps`;
  return (run, to, value) => {
    const from = value as FatPointer;
    const { block, offset } = to;
    if (from.block === block && from.offset !== offset && Math.abs(from.offset - offset) < size) {
      run.raise("aliasing", site, overlap);
    }
    copy(run, from, to, size, site);
    padding ??= paddingOf(type);
    for (const at of padding) block.setCause(offset + at, 1, TAINT.padding);
    if (block.output && (block.stored || to.history?.punned)) {
      codes ??= codesOf(type);
      block.noteStored(offset, size, AS_DECLARED);
      block.stored?.set(codes.subarray(0, Math.max(0, block.size - offset)), Math.min(offset, block.size));
    }
    if (block.space === "private" || block.has(offset, size, SHADOW.known)) return;
    members ??= memberBytes(type, "all");
    if (block.isUnsetUnder(members, offset)) reportUnsetCopy(run, block, site);
  };
}

function isEvent(type: Type): boolean {
  return type.kind === "handle" && type.name === "event_t";
}

function refuse(site: Site): () => never {
  return () => {
    throw unsupported(site, `${quoteSite(site)}, whose type it cannot keep in memory`);
  };
}
