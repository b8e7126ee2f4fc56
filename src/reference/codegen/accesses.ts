// The checks that generated code calls before it touches memory. Each bails out where `access` would have more to do.
// A pointer is a FatPointer for its provenance and bounds, called its region, and an offset of its own.
import { type Allocation, NOWHERE, SHADOW, type Words } from "../runtime/allocation.js";
import type { Site } from "../runtime/faults.js";
import { BAILOUT, type Journal } from "../runtime/journal.js";
import { holds } from "../runtime/memory.js";
import type { Run } from "../runtime/run.js";
import { FatPointer, TAINT } from "../runtime/values.js";

/** The states of a word that was never set. */
export const ALL_UNSET = SHADOW.unset * 0x01010101;

/** Checks the bounds and the alignment. */
export function locate(region: FatPointer, at: number, size: number, alignment: number): Allocation {
  const { block } = region;
  if (
    at < region.start ||
    at + size > region.end ||
    (at & (alignment - 1)) !== 0 ||
    alignment > block.alignment ||
    region.generation !== block.generation ||
    block.wholeTaint !== undefined
  )
    throw BAILOUT;
  return block;
}

function checkPunned({ block }: FatPointer, at: number, { alias }: Site): void {
  if (alias !== undefined && block.type !== undefined && !holds(block.type, at, alias)) throw BAILOUT;
}

/**
 * The caller looks at the shadow. Gives the region if more reads of it at this site need only a check of their offset,
 * until the next barrier or until other code runs, and as long as its block lives.
 */
export function beforeRead(run: Run, region: FatPointer, at: number, size: number, alignment: number, site: Site) {
  const block = locate(region, at, size, alignment);
  if (block.writeOnly) throw BAILOUT;
  const isPunned = region.history?.punned === true && block.type !== undefined;
  if (isPunned) checkPunned(region, at, site);
  block.lazyCopy?.prepare(at, size);
  if (block.accesses === undefined || run.skipsRaces || block.accesses.skipsRead(run, site))
    return isPunned || block.lazyCopy !== undefined ? undefined : region;
  block.accesses.record(run, at, size, "read", site);
  return undefined;
}

/** The caller sets the shadow. */
export function beforeWrite(run: Run, region: FatPointer, at: number, size: number, alignment: number, site: Site) {
  const block = locate(region, at, size, alignment);
  if (block.readOnly || block.restrictedCalls > 0) throw BAILOUT;
  if (region.history?.punned) checkPunned(region, at, site);
  block.prepareWrite(at, size);
  if (block.space === "private") return block;
  if (block.accesses === undefined) throw BAILOUT;
  if (block.output && !block.stored && region.history?.punned) startStoredTypes(run, block);
  if (block.space === "local" && run.skipsRaces) return block;
  (run.journal as Journal).beforeChange(block, at, size);
  block.accesses.record(run, at, size, "write", site);
  return block;
}

function startStoredTypes(run: Run, block: Allocation): void {
  block.stored = new Uint8Array(block.size);
  run.journal?.onUndo(() => {
    block.stored = undefined;
  });
}

/** Copies a struct whose bytes are known or unset, or does nothing that matters and returns false. */
export function copyPlainly(block: Allocation, at: number, { block: source }: FatPointer, from: number, size: number) {
  if (source === block || block.stored !== undefined || (size & 3) !== 0) return false;
  const own = block.words;
  const other = source.words;
  if (own !== undefined && other !== undefined && ((at | from) & 3) === 0)
    return copyWords(own, at >> 2, other, from >> 2, size >> 2);
  const states = source.shadow === undefined ? undefined : source.shadowView();
  const ownStates = block.shadow === undefined ? undefined : block.shadowView();
  const mayBeUnset = block.space === "private" && ownStates !== undefined ? ALL_UNSET : 0;
  for (let i = 0; i < size; i += 4) {
    const state = states === undefined ? 0 : states.getInt32(from + i, true);
    if ((state & ~mayBeUnset) !== 0) return false;
    ownStates?.setInt32(at + i, state, true);
    block.view.setInt32(at + i, source.view.getInt32(from + i, true), true);
  }
  return true;
}

function copyWords(own: Words, at: number, other: Words, from: number, count: number): boolean {
  const { values, states } = own;
  for (let i = 0; i < count; i++) {
    const state = other.states[from + i];
    if ((state & ~ALL_UNSET) !== 0) return false;
    states[at + i] = state;
    values[at + i] = other.values[from + i];
  }
  return true;
}

export function markPadding(block: Allocation, offsets: readonly number[]): void {
  for (const offset of offsets) block.setCause(offset, 1, TAINT.padding);
}

export function pointerAt(region: FatPointer, offset: number): FatPointer {
  return new FatPointer(region.block, offset, region.start, region.end, region.generation, region.history);
}

export function narrowed({ block, start, end, generation, history }: FatPointer, from: number, to: number): FatPointer {
  return new FatPointer(block, 0, Math.max(start, from), Math.min(end, to), generation, history);
}

/** Checks two pointers that are compared or subtracted. */
export function requireRelated(a: FatPointer, x: number, b: FatPointer, y: number, isEquality: boolean): void {
  const isValid = ({ block, generation }: FatPointer, offset: number): boolean =>
    generation === block.generation && offset >= 0 && offset <= block.size;
  const areRelated = a.block === b.block || (isEquality && (a.block === NOWHERE || b.block === NOWHERE));
  if (!areRelated || !isValid(a, x) || !isValid(b, y)) throw BAILOUT;
}

/** While a function has a block as a `restrict` parameter, any change to the block bails out. */
export function enterRestricted(run: Run, { block }: FatPointer): Allocation {
  if (block.restrictedCalls++ === 0) run.journal?.restricted.add(block);
  return block;
}
