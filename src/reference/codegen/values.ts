// Takes values from the closures' form to that of generated code, which has no taint. There a 64-bit integer is a
// number if it is a safe one, and else a bigint.
import type { Lane } from "../../ir/types.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import { type Cause, type Cell, causeOf, type FatPointer } from "../runtime/values.js";

const MOST_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

export function knownLane(cell: Cell): Lane {
  if (typeof cell === "number") return cell;
  if (typeof cell !== "bigint") throw BAILOUT;
  return cell <= MOST_SAFE && cell >= -MOST_SAFE ? Number(cell) : cell;
}

/** Undefined if every driver gives this result. */
export function causeOfTest(cell: Cell): Cause | undefined {
  const cause = causeOf(cell);
  if (cause && !cause.source) throw BAILOUT;
  return cause;
}

export function knownFloat(cell: Cell, leastNormal: number): number {
  if (typeof cell !== "number" || (Math.abs(cell) < leastNormal && cell !== 0)) throw BAILOUT;
  return cell;
}

/**
 * With the usual choices a denormal is a value like any other. A run that has met no choice yet needs the closures to
 * say whether this is one. They would note an operator's flush as `denormal`, and a built-in's as `either`.
 */
export function noteDenormal({ choices: { seen, strict } }: Run): void {
  if (!strict || !(seen.error || seen.either || seen.denormal)) throw BAILOUT;
  seen.denormal = seen.either = true;
}

export function knownPointer(pointer: FatPointer): FatPointer {
  if (pointer.history?.cause || pointer.history?.basedOn) throw BAILOUT;
  return pointer;
}

/** A count of elements that is added to a pointer. */
export function signedCount(count: Lane): number {
  return typeof count === "number" ? count : Number(BigInt.asIntN(64, count));
}

export function readLong(view: DataView, at: number, signed: boolean): Lane {
  const high = signed ? view.getInt32(at + 4, true) : view.getUint32(at + 4, true);
  const value = high * 2 ** 32 + view.getUint32(at, true);
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  return signed ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
}

export function writeLong(view: DataView, at: number, value: Lane): void {
  if (typeof value === "bigint") view.setBigUint64(at, value, true);
  else {
    view.setInt32(at, value, true);
    view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  }
}
