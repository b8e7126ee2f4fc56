// Values as JavaScript that means the same in a script and within a page's script element.
import { SCALARS, type ScalarName, type Type } from "../../../../ir/types.js";
import { numbersOf, repeatsOneValue } from "../../../../report/reproducer-spec.js";

/** Longer data is written in base 64. */
const MOST_LISTED_BYTES = 4096;
const LINE_WIDTH = 110;

/** As `DataView` and the typed arrays name them. */
export const ARRAY_TYPES: Partial<Record<ScalarName, string>> = {
  char: "Int8",
  uchar: "Uint8",
  short: "Int16",
  ushort: "Uint16",
  int: "Int32",
  uint: "Uint32",
  half: "Float16",
  float: "Float32",
};

/** JavaScript that stands as it is. */
export class Code {
  constructor(readonly text: string) {}
}

export function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (typeof value === "number") return String(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return escaped(JSON.stringify(value));
  const keyOf = (key: string) => (/^[a-z]\w*$/i.test(key) ? key : `[${literal(key)}]`);
  const members = Object.entries(value).flatMap(([key, member]) =>
    member === undefined ? [] : `${keyOf(key)}: ${literal(member)}`,
  );
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

function escaped(json: string): string {
  return json.replace(/[<\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a script file only. */
export function template(text: string): string {
  return `\`${text.replace(/[\\`]|\$(?=\{)/g, "\\$&").replaceAll("\r", "\\r")}\``;
}

export function comment(text: string): string {
  return `// ${text.replace(/[\r\n\u2028\u2029]+/g, " ")}`.trimEnd();
}

function wrapped(values: readonly unknown[]): string {
  const items = values.join(", ");
  const lines = items.match(new RegExp(`\\S.{0,${LINE_WIDTH}}(,|$)`, "g")) ?? [];
  return lines.length > 1 ? `[\n      ${lines.join("\n      ")}\n    ]` : `[${items}]`;
}

export function numberList(values: Float64Array): Code {
  return new Code(wrapped([...values]));
}

/** A typed array with exactly these bytes. */
export function typedArray(data: Uint8Array, type: Type | undefined): Code {
  const isUniform = data.length % 4 === 0 && repeatsOneValue(data, "uint");
  if (!isUniform && data.length > MOST_LISTED_BYTES)
    return new Code(`Uint8Array.from(atob("${Buffer.from(data).toString("base64")}"), (byte) => byte.charCodeAt(0))`);
  const listed = isUniform ? data.subarray(0, 4) : data;
  const readable = numbersOf(listed, type);
  // An engine may change the bits of a NaN.
  const needsBits =
    readable.values.some((value) => /nan/.test(`${value}`)) || (isUniform && readable.values.length > 1);
  const { element, values } = needsBits ? numbersOf(listed, undefined) : readable;
  const numbers = values.map((value) => `${value}`.replace("inf", "Infinity"));
  const array = `new ${ARRAY_TYPES[element]}Array`;
  return new Code(
    isUniform
      ? `${array}(${data.length / SCALARS[element].bytes}).fill(${numbers[0]})`
      : `${array}(${wrapped(numbers)})`,
  );
}
