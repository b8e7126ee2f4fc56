import { move } from "../bounds/intervals.js";
import * as affine from "./affine-slots.js";
import { negate, operateOnCells, product, quotient } from "./slot-arithmetic.js";
import { store } from "./slot-memory.js";
import { sum } from "./slot-sums.js";
import { cellIn } from "./slots.js";

const INTERVALS = { cellIn, move, negate, operateOnCells, product, quotient, store, sum };

/** What generated code calls on slots, for each style that has them. */
export type SlotOperations = typeof INTERVALS;
export const SLOT_OPERATIONS: Readonly<Record<"intervals" | "affine", SlotOperations>> = {
  intervals: INTERVALS,
  affine,
};
