// The values of one entry of a .sim file, as Oclgrind reads them.
import { SCALARS, type ScalarName } from "../../ir/types.js";
import type { Planned } from "../data.js";
import { generate, repeat } from "../generate.js";
import type { Locator } from "../locator.js";
import { plural } from "../message-text.js";
import { integerFrom, pack, realFrom } from "../numbers.js";
import type { Header, Words } from "./words.js";

/** C++ reads a negative number into an unsigned type by wrapping it. */
function wrappedInteger(text: string, element: ScalarName, where: Locator): bigint {
  const { bytes, class: kind } = SCALARS[element];
  if (kind === "signed" || !text.startsWith("-")) return integerFrom(text, element, where);
  return BigInt.asUintN(8 * bytes, -integerFrom(text.slice(1), element, where));
}

function packValues(values: readonly string[], element: ScalarName, locationOf: (index: number) => Locator) {
  const wrap = (text: string, index: number) =>
    text.startsWith("-") ? `${wrappedInteger(text, element, locationOf(index))}` : text;
  return pack(SCALARS[element].class === "unsigned" ? values.map(wrap) : values, element, locationOf);
}

/** Oclgrind adds the step again and again, so the rounding errors add up. Undefined if the range has another length. */
function floatRange(range: readonly string[], element: ScalarName, count: number, where: Locator) {
  const round = element === "double" ? Number : Math.fround;
  const [start, step, end] = range.map((text) => realFrom(text, element, where));
  const stride = round(step);
  const asRounded = round(round(round(end) - round(start)) + stride) / stride;
  if (asRounded !== count && Math.floor((end - start) / step + 1e-6) + 1 !== count) return undefined;
  let value = round(start);
  return generate(element, count, (index) => {
    if (index > 0) value = round(value + stride);
    return value;
  });
}

function integerRange(range: readonly string[], element: ScalarName, count: number, where: Locator) {
  const { bytes, class: kind } = SCALARS[element];
  const [start, end] = [range[0], range[2]].map((text) => wrappedInteger(text, element, where));
  const step = integerFrom(range[1], range[1].startsWith("-") ? "long" : "ulong", where);
  if (step === 0n) return undefined;
  const distance = step < 0n ? start - end : end - start;
  const span = kind === "signed" ? distance : BigInt.asUintN(8 * bytes, distance);
  if (span < 0n || span / (step < 0n ? -step : step) + 1n !== BigInt(count)) return undefined;
  if (bytes === 8) return generate(element, count, (index) => start + step * BigInt(index));
  const [from, by] = [Number(start), Number(step)];
  return generate(element, count, (index) => from + by * index);
}

function rangeData(range: readonly string[], element: ScalarName, count: number, where: Locator): Uint8Array {
  if (range.length !== 3) throw where.error("the range is wrong. Write range=START:STEP:END.");
  const data = (SCALARS[element].class === "float" ? floatRange : integerRange)(range, element, count, where);
  if (data) return data;
  throw where.error(`range=${range.join(":")} does not give ${plural(count, "element")}. Change it, or the size.`);
}

export function planValues(words: Words, header: Header, element: ScalarName, bytes: number): Planned<Uint8Array> {
  const { where } = words;
  const count = bytes / SCALARS[element].bytes;
  if (!Number.isInteger(count))
    throw where.error(`size=${bytes} is no multiple of the size of ${element}. Give bytes.`);
  const isHex = header.has("hex") && SCALARS[element].class !== "float";
  const number = (text: string) => (isHex ? text.replace(/^([-+]?)(0x)?/i, "$10x") : text);
  const [range, fill] = [header.get("range"), header.has("noinit") ? "0" : header.get("fill")];
  if (range !== undefined) return { bytes, make: () => rangeData(range.split(":").map(number), element, count, where) };
  if (fill !== undefined) {
    const pattern = packValues([number(fill)], element, () => where);
    return { bytes, make: () => repeat(pattern, bytes) };
  }
  const values: string[] = [];
  const offsets: number[] = [];
  while (words.peek()?.startsWith("<") === false) {
    values.push(number(words.take("a value")));
    offsets.push(words.offset);
  }
  if (values.length !== count) {
    throw where.error(`size=${bytes} takes ${plural(count, "value")}, but there are ${values.length}. Correct one.`);
  }
  return { bytes, make: () => packValues(values, element, (index) => words.locationAt(offsets[index])) };
}
