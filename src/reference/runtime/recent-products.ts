// The recent inexact products of a run. A sum finds one by its value, and so after any copy, call or store.
import type { ScalarName } from "../../ir/types.js";
import { fusedMultiplyAdd } from "../numerics/floats.js";

const SLOT_BITS = 10;
const scratch = new Float32Array(1);
const scratchBits = new Int32Array(scratch.buffer);

/** Each product takes four numbers: its value, its factors, and whether it may be fused. */
function startOf(value: number): number {
  scratch[0] = Math.abs(value);
  return 4 * (Math.imul(scratchBits[0], 0x9e3779b1) >>> (32 - SLOT_BITS));
}

/** It may forget a product, or take an equal value for one. That is good enough for samples, but not for bounds. */
export class RecentProducts {
  private readonly slots = new Float64Array(4 << SLOT_BITS).fill(NaN);

  clear(): void {
    this.slots.fill(NaN);
  }

  add(value: number, a: number, b: number, contracts: boolean): void {
    const { slots } = this;
    const start = startOf(value);
    slots[start] = value;
    slots[start + 1] = a;
    slots[start + 2] = b;
    slots[start + 3] = Number(contracts);
  }

  /** `term + addend` with one rounding, if the term is a product or its negative. */
  fused(term: number, addend: number, type: ScalarName, contracts: boolean): number | undefined {
    const { slots } = this;
    const start = startOf(term);
    if (Math.abs(slots[start]) !== Math.abs(term) || !(contracts || slots[start + 3])) return undefined;
    const sign = Object.is(slots[start], term) ? 1 : -1;
    return fusedMultiplyAdd(sign * slots[start + 1], slots[start + 2], addend, type);
  }
}
