import { move } from "../bounds/intervals.js";
import type { FloatMode } from "../numerics/error-model.js";
import * as affine from "./affine-slots.js";
import { negate, operateOnCells, product, quotient } from "./slot-arithmetic.js";
import { inFloatMode } from "./slot-float-modes.js";
import { store } from "./slot-memory.js";
import { sum } from "./slot-sums.js";
import { cellIn } from "./slots.js";

const INTERVALS = { cellIn, move, negate, operateOnCells, product, quotient, store, sum };

/** What generated code calls on slots. */
export type SlotOperations = typeof INTERVALS;

export function slotOperations(isAffine: boolean, floatMode: FloatMode): SlotOperations {
  const strict = isAffine ? affine : INTERVALS;
  return floatMode.finiteOnly || floatMode.unsignedZeros ? { ...strict, ...inFloatMode(strict, floatMode) } : strict;
}
