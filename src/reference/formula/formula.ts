// An expression as a flat list of operations on numbered slots. It is compiled by appending to the list.
import type { Block } from "../runtime/block.js";

/** An operation sets its own slot from up to four operands, which are slots unless they are named here. */
export enum Op {
  // These round their result to an ordinary float.
  Add,
  Subtract,
  Multiply,
  Divide,
  Round,
  Root,
  /** a × b − c × d */
  Minor,
  Negate,
  Least,
  Greatest,
  // These two do not round.
  Product,
  /** a × b + c */
  Accumulate,
  Less,
  AtMost,
  Equal,
  Unequal,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  AddInts,
  SubtractInts,
  MultiplyInts,
  /** register */
  Scalar,
  /** register, lane */
  Lane,
  /** address, byte */
  LoadFloat,
  LoadInt,
  // These give an address, which takes three slots: its offset, and the start and end of its bounds.
  /** register */
  Pointer,
  /** index among the frame's blocks */
  Variable,
  /** address, slot, stride */
  Element,
  /** address, byte, size */
  Part,
  // These give nothing.
  /** address, size */
  Readable,
  Writable,
  /** address, byte, slot */
  StoreFloat,
  StoreInt,
  /** address, byte */
  Unset,
}

/** The entries of one operation: its code, its slot and its operands. */
export const WIDTH = 6;
export const LANE_BYTES = 4;
const MAX_OPERATIONS = 1000;

export type Slot = number;
/** The lanes of a `float`, a vector of them, or an `int`. */
export type Slots = readonly Slot[];

/** Thrown at what a formula cannot express. There is one, since a stack trace costs more than the attempt. */
const INEXPRESSIBLE = new Error("not a formula");

export function refuse(): never {
  throw INEXPRESSIBLE;
}

export function isRefusal(error: unknown): boolean {
  return error === INEXPRESSIBLE;
}

export class Formula {
  readonly code: number[] = [];
  /** The first is a fraction, so that the engine keeps them all unboxed. */
  readonly slots: number[] = [0.5];
  /** By the slot of an address. */
  readonly blocks: Block[] = [];
  result: Slots = [];
  /** The register that the result is assigned to. */
  target: number | undefined = undefined;
  /** The steps that the functions written out in it would have taken. */
  steps = 0;
  /** The kinds of choice that it takes the usual way, without noting that they came up. */
  readonly skips = { error: false, either: false };

  constant(value: number): Slot {
    return this.slots.push(value) - 1;
  }

  add(op: Op, a: number, b = 0, c = 0, d = 0): Slot {
    const slot = this.constant(0);
    if (op >= Op.Pointer && op <= Op.Part) this.slots.push(0, 0);
    if (this.code.push(op, slot, a, b, c, d) > MAX_OPERATIONS * WIDTH) refuse();
    return slot;
  }
}
