// Loads and stores, with every check that an access must pass.
import { LANES } from "../../ir/lanes.js";
import { type Lane, SCALARS, type ScalarName, sizeOf, type Type } from "../../ir/types.js";
import { condensed, FloatBits, Inexact, reinterpreted } from "../bounds/inexact.js";
import type { FaultKind } from "../result.js";
import { typeCode } from "../stored-types.js";
import { blankVector } from "../vectors.js";
import { type Allocation, NOWHERE, SHADOW } from "./allocation.js";
import { quoteSite, type Site, unsupported } from "./faults.js";
import type { AccessMode } from "./races.js";
import { checkRestrictions } from "./restrict.js";
import type { Run } from "./run.js";
import { type Cause, type Cell, type FatPointer, join, laneOf, TAINT, Tainted, taint, UNSET } from "./values.js";

/** Checks an access of `size` bytes, and notes it. `FastAccess` must decline whatever this would report or record. */
export function access(
  run: Run,
  pointer: FatPointer,
  size: number,
  alignment: number,
  mode: AccessMode,
  site: Site,
): void {
  const { block, offset, history } = pointer;
  const changes = mode === "write" || mode === "atomic-write";
  if (history?.cause === TAINT.unknown) {
    accessSomewhere(pointer, size, changes, site);
    return;
  }
  if (history?.cause) {
    const reason = run.consume(history.cause, site, "an address");
    if (changes) block.wholeTaint = join(block.wholeTaint, reason);
  }
  checkBounds(run, pointer, size, changes, site);
  checkAlignment(run, pointer, alignment, site);
  if (history?.punned && site.alias && block.type && !holds(block.type, offset, site.alias))
    reportAliasing(run, block, site);
  if (changes) prepareChange(run, block, offset, size, site);
  else block.lazyCopy?.prepare(offset, size);
  if (block.restrictions) checkRestrictions(run, pointer, size, changes, site);
  if (block.space === "private") return;
  if (block.writeOnly && mode !== "write") reportWriteOnly(run, block, site);
  if (block.accesses) {
    block.accesses.record(run, offset, size, mode, site);
    const polls = mode !== "read" || site.volatile === true;
    if (mode !== "write") for (const watch of run.item.watches) watch.noteSharedRead(polls);
  }
  if (changes && block.output) run.choices.writes?.note(block, offset, size);
  run.recorder?.touch(run, block, offset, size, mode, site);
}

/** The place is not known, so there is nothing to check. */
function accessSomewhere({ block, offset }: FatPointer, size: number, changes: boolean, site: Site): void {
  if (offset < 0 || offset + size > block.size)
    throw unsupported(site, `${quoteSite(site)}, whose address is not known`);
  if (changes) {
    block.prepareWrite(offset, size);
    block.wholeTaint = TAINT.unknown;
  } else block.lazyCopy?.prepare(offset, size);
}

export function checkBounds(run: Run, pointer: FatPointer, size: number, changes: boolean, site: Site): void {
  const { block, offset } = pointer;
  if (offset < pointer.start || offset + size > pointer.end || pointer.generation !== block.generation) {
    reportOutOfBounds(run, pointer, size, changes, site);
  }
}

/** A compiler may assume that a pointer which is tested or compared is null, or lies in a live object or at its end. */
export function noteInvalid(run: Run, { block, offset, generation, history }: FatPointer, site: Site): void {
  if (history?.cause) return;
  if (generation !== block.generation)
    reportInvalid(run, "dangling-pointer", `into ${block.name}, whose scope has ended`, site);
  else if (offset >= 0 && offset <= block.size) return;
  else if (block === NOWHERE) reportInvalid(run, "null-pointer", `${offset} bytes from null`, site);
  else reportInvalid(run, "out-of-bounds", `to offset ${offset} of ${block.name}, which has ${block.size} bytes`, site);
}

export function checkAlignment(run: Run, { block, offset }: FatPointer, alignment: number, site: Site): void {
  if ((offset & (alignment - 1)) !== 0 || alignment > block.alignment)
    reportMisaligned(run, block, offset, alignment, site);
}

// The reports are separate functions, since a function that makes a closure pays for it on every call.
function reportMisaligned(run: Run, block: Allocation, offset: number, alignment: number, site: Site): void {
  const place = `byte ${offset} of ${block.name}, which is aligned to ${block.alignment}`;
  run.raise("misaligned", site, () => `${quoteSite(site)} needs an alignment of ${alignment}, but is at ${place}`);
}

function reportInvalid(run: Run, kind: FaultKind, place: string, site: Site): void {
  run.tolerate(kind, site, () => `${quoteSite(site)} uses a pointer ${place}`);
}

export function reportUnsetCopy(run: Run, block: Allocation, site: Site): void {
  run.tolerate("uninitialized", site, () => `${quoteSite(site)} copies into ${block.name} a part that was never set`);
}

function reportAliasing(run: Run, block: Allocation, site: Site): void {
  run.raise("aliasing", site, () => `${quoteSite(site)} accesses ${block.name} as ${site.alias}, which it is not`);
}

function reportConstant(run: Run, block: Allocation, site: Site): void {
  const what = block.output ? "read-only" : "constant";
  run.raise("constant-write", site, () => `${quoteSite(site)} writes to ${block.name}, which is ${what}`);
}

function reportWriteOnly(run: Run, block: Allocation, site: Site): void {
  run.raise("write-only-read", site, () => `${quoteSite(site)} reads ${block.name}, which is write-only`);
}

function prepareChange(run: Run, block: Allocation, offset: number, size: number, site: Site): void {
  if (block.readOnly) reportConstant(run, block, site);
  // Only a cast that drops `const` leads to a buffer whose accesses are not yet recorded.
  else if (block.output && !block.accesses) run.share(block);
  block.prepareWrite(offset, size);
  noteChange(run, block, offset, size);
  run.journal?.beforeChange(block, offset, size);
}

export function noteChange(run: Run, block: Allocation, offset: number, size: number): void {
  for (const watch of run.item.watches) watch.beforeChange(block, offset, size);
}

function reportOutOfBounds(run: Run, pointer: FatPointer, size: number, changes: boolean, site: Site): void {
  const { block, offset, start, end } = pointer;
  const action = `${quoteSite(site)} ${changes ? "writes" : "reads"}`;
  if (block === NOWHERE) {
    throw run.fatal("null-pointer", site, `${action} through a null pointer${offset ? `, at address ${offset}` : ""}`);
  }
  if (pointer.generation !== block.generation) {
    throw run.fatal("dangling-pointer", site, `${action} ${block.name} after the end of its scope`);
  }
  const byIndex = pointer.history?.badIndex && `${action} ${pointer.history.badIndex}`;
  const bytes = `${action} ${size} byte${size === 1 ? "" : "s"} at offset ${offset} of ${block.name}`;
  if (offset < 0 || offset + size > block.size) {
    run.overrun(pointer, size, site, byIndex ?? `${bytes}, which has ${block.size} bytes`);
    return;
  }
  const part = `the part that it points into (bytes ${start} to ${end - 1})`;
  run.raise("out-of-bounds", site, () => byIndex ?? `${bytes}, outside ${part}`);
}

const SIGNED: Partial<Record<ScalarName, ScalarName>> = { ushort: "short", uint: "int", ulong: "long" };

/** The name under which a type may alias others, or undefined for the types that may alias all. */
export function aliasOf(type: Type): string | undefined {
  if (type.kind === "pointer") return "a pointer";
  if (type.kind !== "numeric" || SCALARS[type.element].bytes === 1) return undefined;
  return SIGNED[type.element] ?? type.element;
}

export function holds(type: Type, offset: number, alias: string): boolean {
  if (type.kind === "array") return holds(type.of, offset % sizeOf(type.of), alias);
  if (type.kind !== "record") return aliasOf(type) === alias;
  const fields = type.fields.filter((field) => offset >= field.offset && offset < field.offset + sizeOf(field.type));
  return fields.some((field) => holds(field.type, offset - field.offset, alias));
}

/** In a larger buffer, a value keeps its range but forgets which errors it shares, to save memory. */
const SMALL_OUTPUT = 1 << 18;

/** Reads and writes lanes of one type, at places that `access` has passed. */
export class LaneAccess {
  readonly bytes: number;
  private readonly codec: (typeof LANES)[ScalarName];

  constructor(readonly element: ScalarName) {
    this.bytes = SCALARS[element].bytes;
    this.codec = LANES[element];
  }

  read(run: Run, pointer: FatPointer, skip: number, site: Site): Cell {
    const { block } = pointer;
    const offset = pointer.offset + skip * this.bytes;
    const value = this.codec.read(block.view, offset);
    if (block.isKnown(offset, this.bytes) && !pointer.history?.cause) {
      return site.volatile && run.isContended(site) ? new Tainted(value, TAINT.order) : value;
    }
    return this.readTainted(run, pointer, offset, value, site);
  }

  private readTainted(run: Run, pointer: FatPointer, offset: number, value: Lane, site: Site): Cell {
    const { block } = pointer;
    if (pointer.history?.cause === TAINT.unknown) return new Tainted(value, TAINT.unknown);
    const isWhole = !block.wholeTaint && !pointer.history?.cause && !(site.volatile && run.isContended(site));
    const stored = isWhole ? block.inexactAt(offset) : undefined;
    if (stored && SCALARS[stored.element].bytes === this.bytes)
      return reinterpreted(stored.cell, stored.element, value, this.element);
    const isNan = Number.isNaN(value) && block.has(offset, this.bytes, SHADOW.nan);
    const cause = isNan ? block.wholeTaint : block.causeAt(offset, this.bytes, (at) => addressCause(run, at, site));
    return taint(taint(value, cause), pointer.history?.cause);
  }

  write(run: Run, { block, offset: start, history }: FatPointer, skip: number, cell: Cell, site: Site): void {
    const offset = start + skip * this.bytes;
    if (block.output && (block.stored || history?.punned)) block.noteStored(offset, this.bytes, typeCode(this.element));
    if (cell instanceof Inexact || cell instanceof FloatBits) {
      const [inexact, element] = cell instanceof Inexact ? [cell, this.element] : [cell.float, cell.element];
      this.codec.write(block.view, offset, cell.value);
      block.setInexact(offset, element, block.output && block.size > SMALL_OUTPUT ? condensed(inexact) : inexact);
    } else if (typeof cell === "object") {
      this.codec.write(block.view, offset, cell.value);
      block.setCause(offset, this.bytes, block.output ? outputCause(run, cell.cause, site) : cell.cause);
      if (cell.cause === UNSET && block.space !== "private") reportUnsetCopy(run, block, site);
    } else {
      this.codec.write(block.view, offset, cell);
      block.setShadow(offset, this.bytes, Number.isNaN(cell) ? SHADOW.nan : SHADOW.known);
    }
  }

  readVector(run: Run, pointer: FatPointer, lanes: number, site: Site): Cell[] {
    const cells = blankVector<Cell>(lanes);
    for (let lane = 0; lane < lanes; lane++) cells[lane] = this.read(run, pointer, lane, site);
    return cells;
  }

  writeVector(run: Run, pointer: FatPointer, cells: readonly Cell[], site: Site): void {
    for (let lane = 0; lane < cells.length; lane++) this.write(run, pointer, lane, cells[lane], site);
  }

  /** The fourth lane of a 3-vector may be overwritten with anything. */
  writeWhole(run: Run, to: FatPointer, cells: readonly Cell[], site: Site): void {
    this.writeVector(run, to, cells, site);
    if (cells.length === 3) to.block.setShadow(to.offset + 3 * this.bytes, this.bytes, SHADOW.unset);
  }
}

function outputCause(run: Run, cause: Cause, site: Site): Cause {
  return cause === UNSET && !site.scalar ? cause : run.consume(cause, site, "an output");
}

/** The cause of an integer that is made from a pointer. */
export function addressCause(run: Run, pointer: FatPointer, site: Site): Cause | undefined {
  if (pointer.history?.cause || pointer.block === NOWHERE) return pointer.history?.cause;
  const fault = run.fault("address-dependent", site, `${quoteSite(site)} holds the address of ${pointer.block.name}`);
  return { fault, origin: pointer };
}

export function pointerFromInteger(cell: Cell): FatPointer {
  const address = Number(laneOf(cell));
  if (typeof cell !== "object") return NOWHERE.pointer.plus(address);
  const { origin } = cell.cause;
  if (origin) return origin.widened().plus(address - origin.address);
  return NOWHERE.pointer.plus(address).with({ cause: cell.cause });
}

export function readPointer(run: Run, from: FatPointer, addresses: LaneAccess, site: Site): FatPointer {
  const { block, offset } = from;
  const stored = block.has(offset, addresses.bytes, SHADOW.pointer) ? block.pointerAt(offset) : undefined;
  if (!stored) return pointerFromInteger(addresses.read(run, from, 0, site));
  const cause = block.wholeTaint ?? from.history?.cause;
  return cause ? stored.with({ cause }) : stored;
}

export function writePointer(run: Run, to: FatPointer, pointer: FatPointer, addresses: LaneAccess, site: Site): void {
  addresses.write(run, to, 0, pointer.address, site);
  if (pointer.block !== NOWHERE || pointer.history) to.block.setPointer(to.offset, addresses.bytes, pointer);
}

/** Copies bytes between places that `access` has passed. */
export function copy(run: Run, from: FatPointer, to: FatPointer, size: number, site: Site): void {
  to.block.copyFrom(from.block, from.offset, to.offset, size);
  if (from.history?.cause) to.block.setCause(to.offset, size, from.history.cause);
  if (!to.block.output || to.block.has(to.offset, size, SHADOW.known)) return;
  for (let at = to.offset; at < to.offset + size; at++) {
    const cause = to.block.has(at, 1, SHADOW.cause) && to.block.causeAt(at, 1);
    if (cause) run.consume(cause, site, "an output");
  }
}
