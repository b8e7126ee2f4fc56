// Numbers as a case file writes them, to bytes and back, with no bit lost.
import { LANES, viewOf } from "../ir/lanes.js";
import { SCALARS, type ScalarName } from "../ir/types.js";
import type { Locator } from "./locator.js";
import { quote } from "./message-text.js";

export type NumberText = number | string;

const DECIMAL = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d{1,3}))?$/;
const HEX_FLOAT = /^([-+]?)0x(?=\.?[\da-f])([\da-f]{0,32})(?:\.([\da-f]{0,32}))?(?:p([-+]?\d{1,4})[fh]?)?$/;

function normalise(text: string): string {
  return text.trim().toLowerCase().replace("\u2212", "-");
}

function parseInteger(written: NumberText): bigint | undefined {
  if (typeof written === "number") return Number.isInteger(written) ? BigInt(written) : undefined;
  if (written.length > 400) return undefined;
  const text = normalise(written).replace(/(?<=[\da-f])(u?l{0,2}|l{1,2}u)$/, "");
  const sign = text.startsWith("-") ? -1n : 1n;
  if (/^[-+]?(0x[\da-f]+|0b[01]+|0o[0-7]+)$/.test(text)) return sign * BigInt(text.replace(/^[-+]/, ""));
  const match = DECIMAL.exec(text);
  if (!match) return undefined;
  const [, , whole, fraction = "", exponent = "0"] = match;
  const digits = sign * BigInt(whole + fraction);
  const shift = Number(exponent) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * scale;
  return digits % scale === 0n ? digits / scale : undefined;
}

export function parseReal(written: NumberText): number | undefined {
  if (typeof written === "number") return written;
  const text = normalise(written);
  const sign = text.startsWith("-") ? -1 : 1;
  if (/^[-+]?nan$/.test(text)) return Number.NaN;
  if (/^[-+]?inf(inity)?$/.test(text)) return sign * Number.POSITIVE_INFINITY;
  const hex = HEX_FLOAT.exec(text);
  if (hex) {
    const [, , whole, fraction = "", exponent = "0"] = hex;
    const power = Number(exponent) - 4 * fraction.length;
    // In two steps, since 2 ** power alone may be out of range where the product is not.
    const half = Math.trunc(power / 2);
    return sign * Number(BigInt(`0x${whole}${fraction}`)) * 2 ** half * 2 ** (power - half);
  }
  const decimal = text.replace(/[fh]$/, "");
  return DECIMAL.test(decimal) ? Number(decimal) : undefined;
}

export function rangeOf(element: ScalarName): readonly [bigint, bigint] {
  const bits = BigInt(SCALARS[element].bytes * 8);
  if (element === "bool") return [0n, 1n];
  return SCALARS[element].class === "signed"
    ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n]
    : [0n, (1n << bits) - 1n];
}

export function integerFrom(written: NumberText, element: ScalarName, where: Locator): bigint {
  const value = parseInteger(written);
  if (value === undefined) throw where.error(`${quote(written)} is not an integer. Write one such as 12 or "0xff".`);
  const [min, max] = rangeOf(element);
  if (value < min || value > max) {
    throw where.error(
      `${written} does not fit ${where.typeName(element)}. Use a value from ${min} to ${max}, or another type.`,
    );
  }
  return value;
}

const scratch = viewOf(new Uint8Array(8));

function rounded(value: number, element: ScalarName): number {
  LANES[element].write(scratch, 0, value);
  return Number(LANES[element].read(scratch, 0));
}

export function realFrom(written: NumberText, element: ScalarName, where: Locator): number {
  const value = parseReal(written);
  if (value === undefined) {
    throw where.error(`${quote(written)} is not a number. Write one such as 0.5, "0x1p-3", "inf" or "nan".`);
  }
  if (!Number.isFinite(rounded(value, element)) && !/inf|nan/i.test(`${written}`)) {
    throw where.error(
      `${written} does not fit ${where.typeName(element)}. Use a smaller value, "inf", or another type.`,
    );
  }
  return value;
}

/** A size, a count or an index. */
export function wholeFrom(written: NumberText, min: number, where: Locator): number {
  const value = parseInteger(written);
  if (value === undefined || value < min) {
    throw where.error(`${quote(written)} cannot be used here. Write a whole number, ${min} or more.`);
  }
  return Number(value);
}

/** `locationOf` gives the place of the value at an index. */
export function pack(
  values: readonly NumberText[],
  element: ScalarName,
  locationOf: (index: number) => Locator,
): Uint8Array {
  const { bytes, class: kind } = SCALARS[element];
  const data = new Uint8Array(values.length * bytes);
  const view = viewOf(data);
  values.forEach((written, index) => {
    const value = (kind === "float" ? realFrom : integerFrom)(written, element, locationOf(index));
    LANES[element].write(view, index * bytes, value);
    if (Number.isNaN(value)) {
      const last = (index + 1) * bytes - 1;
      data[last] = `${written}`.includes("-") ? data[last] | 0x80 : data[last] & 0x7f;
    }
  });
  return data;
}

function shortestReal(value: number, element: ScalarName): NumberText {
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  if (Object.is(value, -0)) return "-0.0";
  for (let digits = 1; digits < 17; digits++) {
    const short = Number(value.toPrecision(digits));
    const losesWholeDigits = Math.abs(value) < 1e7 && Math.abs(short - value) >= 1;
    if (rounded(short, element) === value && !losesWholeDigits) return short;
  }
  return value;
}

/** The shortest values that `pack` turns into the same bytes, but for the payload of a NaN. */
export function unpack(data: Uint8Array, element: ScalarName): NumberText[] {
  const { bytes, class: kind } = SCALARS[element];
  const view = viewOf(data);
  return Array.from({ length: data.length / bytes }, (_, index) => {
    const value = LANES[element].read(view, index * bytes);
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : `${value}`;
    if (Number.isNaN(value)) return data[(index + 1) * bytes - 1] & 0x80 ? "-nan" : "nan";
    return kind === "float" ? shortestReal(value, element) : value;
  });
}

/** A list of sizes, or one with no brackets. */
export function sizesFrom(written: NumberText | NumberText[], min: number, where: Locator): number[] {
  if (Array.isArray(written)) return written.map((size, index) => wholeFrom(size, min, where.at(index)));
  return [wholeFrom(written, min, where)];
}
