// Moves floats between slots and memory, at places that have passed their checks.
import { SMALL_ERROR } from "../bounds/inexact.js";
import { move, type Slot } from "../bounds/intervals.js";
import type { StoredIntervals } from "../bounds/stored-intervals.js";
import { isOrdinary } from "../compile/floats.js";
import { type Allocation, INTERVAL_WORD } from "../runtime/allocation.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import type { FatPointer } from "../runtime/values.js";
import { isPlainIn, setCell, setExact } from "./slots.js";

/** A bound may reach an output if it is at most twice as wide as the closures' might be. */
const MOST_EXCESS = 0.5;

export function load(to: Slot, block: Allocation, at: number): void {
  const value = block.view.getFloat32(at, true);
  const state = block.shadow === undefined ? 0 : block.shadowView().getInt32(at, true);
  if (state === 0 && isOrdinary(value)) setExact(to, value);
  else if (state === INTERVAL_WORD) move(to, (block.intervals as StoredIntervals).read(at, value));
  else loadCell(to, block, at);
}

function loadCell(to: Slot, block: Allocation, at: number): void {
  const stored = block.inexactAt(at);
  if (stored ? stored.element !== "float" : !block.isKnown(at, 4)) throw BAILOUT;
  setCell(to, stored?.cell ?? block.view.getFloat32(at, true));
}

/** Bails out unless the closures would give an output much the same bound, and a narrow one only if this is. */
export function requireTight({ value, low, high, excess }: Slot): void {
  const size = high - low;
  if (size > 0 && excess > 0 && (excess > MOST_EXCESS * size || size > SMALL_ERROR * Math.abs(value))) throw BAILOUT;
}

/** The shadow must say that the place is known. */
export function store(run: Run, block: Allocation, at: number, from: Slot): void {
  if (Number.isNaN(from.value)) throw BAILOUT;
  block.view.setFloat32(at, from.value, true);
  if (isPlainIn(from)) return;
  if (block.output) requireTight(from);
  if ((at & 3) !== 0) throw BAILOUT;
  block.intervalsFor(run).write(at, from);
  block.shadowView().setInt32(at, INTERVAL_WORD, true);
}

/** The value, for a place that keeps no bound. */
export function plainValueIn(slot: Slot): number {
  if (!isPlainIn(slot)) throw BAILOUT;
  return slot.value;
}

/** A copy of an object takes the bounds of its members along, to `target`. */
export function requireTightCopy(target: Allocation, { block }: FatPointer, from: number, size: number): void {
  if (!block.intervals || !target.output) return;
  for (let word = (from + 3) & ~3; word + 4 <= from + size; word += 4)
    if (block.hasIntervalAt(word)) requireTight(block.intervals.read(word, block.view.getFloat32(word, true)));
}
