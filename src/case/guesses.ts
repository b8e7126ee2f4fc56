// Sizes and values with which most kernels stay in bounds and in range.
import { product } from "../ir/product.js";
import { SCALARS, type ScalarName } from "../ir/types.js";
import { rangeOf } from "./numbers.js";

export interface Sizes {
  readonly global: readonly number[];
  readonly local: readonly number[];
}

/** By the number of dimensions. */
export const GLOBAL_SIZES = [[64], [16, 16], [8, 8, 8]];
export const LOCAL_SIZES = [[64], [8, 8], [4, 4, 4]];
/** Room beyond one element for each work-item is given only up to this size. */
const PADDED_BYTES = 16 * 2 ** 20;

/** What an integer parameter is likely to mean, by the words of its name. The first that fits holds. */
const INTEGER_GUESSES: readonly (readonly [RegExp, (context: Sizes) => number])[] = [
  [/\b(offset|off|start|first|base|begin)\b/, () => 0],
  [/\b(inc[xy]?)\b/, () => 1],
  [/\b(iter\w*|steps|rounds|radius|shift|bits|channels|dims?|filter|window)\b/, () => 3],
  [/\b(local|group|block|tile)\b/, ({ local }) => local[0]],
  [/\b(height|h|n?rows|ny)\b/, ({ global }) => global[1] ?? global[0]],
  [/\b(depth|nz)\b/, ({ global }) => global[2] ?? 1],
  [/\b(width|w|n?cols|columns|nx|pitch|ld[abc]|[mnk]|count|size|len|length|num\w*|total)\b/, ({ global }) => global[0]],
];

export function integerFor(name: string, element: ScalarName, context: Sizes): number {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  const value = INTEGER_GUESSES.find(([pattern]) => pattern.test(words))?.[1](context) ?? 4;
  return Math.min(value, Number(rangeOf(element)[1]));
}

/** Integers are fit to be an index or a divisor. Floats are in the domain of `sqrt`, `log`, `acos` and `mix`. */
export function safeRange(element: ScalarName): { min: number; max: number } {
  if (element === "bool") return { min: 0, max: 1 };
  return SCALARS[element].class === "float" ? { min: 0.1, max: 1 } : { min: 1, max: 15 };
}

/** Four elements for each work-item, or a square matrix with a row for each. `room` is a hard limit, in bytes. */
export function elementsFor(elementBytes: number, { global }: Sizes, room?: number): number {
  const fitting = (bytes: number) => Math.max(1, Math.floor(bytes / (elementBytes || 1)));
  const items = product(global);
  const padded = Math.max(4 * items, global[0] <= 256 ? global[0] ** 2 : 0, 256);
  if (room) return Math.min(padded, fitting(room));
  return Math.max(items, Math.min(padded, fitting(PADDED_BYTES)));
}
