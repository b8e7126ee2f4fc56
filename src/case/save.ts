import { type Numeric, numeric, numericName, numericNamed, sizeOf } from "../ir/types.js";
import type { Argument, BufferArgument, Case, KernelLaunch, ScalarArgument } from "./case.js";
import { dataEntry, exactValues, type StoreData } from "./data-entry.js";
import { imageTypeOf } from "./images.js";
import { pixelOf } from "./pixels.js";
import { bindingEntryOf, shaderCaseJson } from "./shader/save.js";
import { isShader, sourceNameOf } from "./source-name.js";

const LINE_WIDTH = 100;

/** The named type where it divides the data, else its element, else bytes. */
function typeFor({ type, data }: BufferArgument | ScalarArgument): Numeric {
  const named = numericNamed(type);
  const types = named && named.element !== "bool" ? [named, numeric(named.element)] : [];
  return types.find((candidate) => data.length % sizeOf(candidate) === 0) ?? numeric("uchar");
}

/** An argument as an entry of "args". */
export function entryOf(argument: Argument, store: StoreData): object | null {
  switch (argument.kind) {
    case "buffer": {
      const type = typeFor(argument);
      const data = dataEntry(argument.data, type.element, store);
      const count = data.fill === undefined ? undefined : argument.data.length / sizeOf(type);
      const svm = argument.svm && { svm: true, offset: argument.svm.offset || undefined };
      const { access, uninitialized } = argument;
      return { buffer: numericName(type), count, ...svm, access, uninitialized, ...data };
    }
    case "scalar": {
      const type = typeFor(argument);
      const values = exactValues(argument.data, type.element);
      if (!values) return { scalar: numericName(type), file: store(argument.data) };
      return { scalar: numericName(type), value: values.length === 1 ? values[0] : values };
    }
    case "image": {
      const { size, order, channel, data } = argument;
      const type = argument.type === imageTypeOf({ size }) ? undefined : argument.type;
      return { image: size, type, order, channel, ...dataEntry(data, pixelOf(argument).element, store) };
    }
    case "sampler":
      return { sampler: { normalized: argument.normalized, addressing: argument.addressing, filter: argument.filter } };
    case "alias":
      return { alias: argument.of, offset: argument.offset, bytes: argument.bytes };
    case "local":
      return { local: argument.bytes };
    case "null":
      return null;
  }
}

function members(value: object, format: (member: unknown, key: string) => string): string[] {
  const given = Object.entries(value).filter(([, member]) => member !== undefined);
  return given.map(([key, member]) => `${JSON.stringify(key)}: ${format(member, key)}`);
}

function inline(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (!Array.isArray(value)) return `{${members(value, inline).join(", ")}}`;
  const items = value.map(inline).join(", ");
  const lines = items.match(new RegExp(`\\S.{0,${LINE_WIDTH}}(,|$)`, "g")) ?? [];
  return lines.length > 1 ? `[\n      ${lines.join("\n      ")}\n    ]` : `[${items}]`;
}

function formatLaunch(json: object): string {
  const list = (items: readonly string[]) => (items.length === 0 ? "[]" : `[\n    ${items.join(",\n    ")}\n  ]`);
  const format = (member: unknown, key: string) => {
    if (key === "args") return list((member as unknown[]).map(inline));
    if (key !== "earlier") return inline(member);
    return list((member as object[]).map((one) => formatLaunch(one).replaceAll("\n", "\n    ")));
  };
  return `{\n  ${members(json, format).join(",\n  ")}\n}`;
}

/** A case file's JSON, with a line for each key and for each argument. */
export function formatCaseFile(json: object): string {
  return `${formatLaunch(json)}\n`;
}

/**
 * The files of a case by name: case.json, the source, and the data that is too long to stand in case.json, unless
 * `elsewhere` stores that.
 */
export function caseFiles(c: Case, elsewhere?: StoreData): Map<string, string | Uint8Array> {
  const source = sourceNameOf(c.file);
  const files = new Map<string, string | Uint8Array>([[source, c.source]]);
  const storeAs = (name: string) => (data: Uint8Array) => {
    files.set(name, data);
    return name;
  };
  if (isShader(c.file)) {
    const args = c.args.map((argument, index) => bindingEntryOf(argument, elsewhere ?? storeAs(`arg${index}.bin`)));
    return files.set("case.json", formatCaseFile(shaderCaseJson(c, source, args)));
  }
  const entriesOf = ({ args }: KernelLaunch, prefix = "") =>
    args.map((argument, index) =>
      argument.kind === "alias" && args[argument.of].kind === "image"
        ? { alias: argument.of }
        : entryOf(argument, elsewhere ?? storeAs(`${prefix}arg${index}.bin`)),
    );
  const args = entriesOf(c);
  const earlier = c.earlier?.map((one, index) => ({ ...one, args: entriesOf(one, `earlier${index}-`) }));
  const { kernel, global, local, offset, bad, good, expect } = c;
  const options = c.options || undefined;
  const json = { source, kernel, options, global, local, offset, args, earlier, bad, good, expect };
  // Last, so that whoever writes them in order never leaves a case.json without its data.
  return files.set("case.json", formatCaseFile(json));
}
