// The 64-bit integers of generated code. One is a number if it is a safe one, and else a bigint. Arithmetic on bigints is
// slow, so the commonest operations go through the two words of each operand.
import type { Lane } from "../../ir/types.js";

const WORD = 2 ** 32;
const operands = new BigUint64Array(2);
const words = new Uint32Array(operands.buffer);

function put(index: number, lane: Lane): void {
  if (typeof lane === "bigint") operands[index] = lane;
  else {
    words[2 * index] = lane;
    words[2 * index + 1] = Math.floor(lane / WORD);
  }
}

function result(): Lane {
  const high = words[1];
  return high < 2 ** 21 ? high * WORD + words[0] : operands[0];
}

export function lowWord(lane: bigint): number {
  operands[0] = lane;
  return words[0] | 0;
}

function multiply(a: Lane, b: Lane): Lane {
  put(0, a);
  put(1, b);
  operands[0] *= operands[1];
  return result();
}

function shiftRight(a: Lane, b: Lane): Lane {
  const count = (typeof b === "number" ? b : lowWord(b)) & 63;
  put(0, a);
  const high = words[1];
  if (count >= 32) return high >>> (count - 32);
  words[0] = (words[0] >>> count) | ((high << 1) << (31 - count));
  words[1] = high >>> count;
  return result();
}

function onBigints(operate: (a: bigint, b: bigint) => bigint): (a: Lane, b: Lane) => Lane {
  return (a, b) => {
    put(0, a);
    put(1, b);
    operands[0] = operate(operands[0], operands[1]);
    return result();
  };
}

/** The operators on `ulong` that cannot fail. */
export const WRAPPING: Readonly<Record<string, ((a: Lane, b: Lane) => Lane) | undefined>> = {
  "*": multiply,
  ">>": shiftRight,
  "<<": onBigints((a, b) => a << (b & 63n)),
  "+": onBigints((a, b) => a + b),
  "-": onBigints((a, b) => a - b),
  "&": onBigints((a, b) => a & b),
  "|": onBigints((a, b) => a | b),
  "^": onBigints((a, b) => a ^ b),
};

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
