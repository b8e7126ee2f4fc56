// Functions on one integer lane that both languages have.
import type { Lane } from "../../ir/types.js";

export function countOnes(x: number): number {
  let count = 0;
  for (let rest = x | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export function trailingZeros(x: number, bits: number): number {
  return x === 0 ? bits : 31 - Math.clz32(x & -x);
}

export const least = <T extends Lane>(x: T, y: T): T => (y < x ? y : x);
export const greatest = <T extends Lane>(x: T, y: T): T => (x < y ? y : x);
export const clamp = <T extends Lane>(x: T, min: T, max: T): T => least(greatest(x, min), max);
