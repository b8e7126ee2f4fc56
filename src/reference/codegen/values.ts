// Takes values from the closures' form to that of generated code, which has no taint.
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
