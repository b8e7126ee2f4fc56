// Oclgrind's .sim files: a program, a kernel, six sizes, and for each parameter a header in <...> and its values.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { TypeSyntax, Variable } from "../../ir/tree.js";
import { numericNamed, SCALARS, type ScalarName, sizeOf, type Type } from "../../ir/types.js";
import { analyseSource } from "../analyse-source.js";
import { readSource } from "../bare-kernel.js";
import type { Argument, BufferArgument } from "../case.js";
import type { Loaded } from "../case-file.js";
import { checkBufferBytes } from "../check-launch.js";
import type { Planned } from "../data.js";
import { pathFrom, readText } from "../files.js";
import { lanesOf } from "../layout.js";
import { type Locator, locatorFor } from "../locator.js";
import { plural, quote } from "../message-text.js";
import { wholeFrom } from "../numbers.js";
import type { LoadOptions } from "../options.js";
import { dataTypeOf } from "../parameters.js";
import { kernelOf, kindsFor } from "../signature.js";
import { planValues } from "./values.js";
import { ELEMENTS, type Header, readHeader, Words } from "./words.js";

/** The format has no build options. Oclgrind's own tests give them in the first line, as arguments of its command. */
const OWN_OPTIONS = /^#[ \t]*ARGS:.*?--build-options[ \t]+(\S+)/;

function nameOf(type: TypeSyntax): string {
  if (type.kind === "PointerType") return nameOf(type.to);
  if (type.kind === "ArrayType") return nameOf(type.of);
  return type.kind === "NamedType" ? type.name : "";
}

function elementOf(header: Header, param: Variable, type: Type, where: Locator): ScalarName {
  // Oclgrind goes by the start of the type's name, also that of a typedef: it reads `int64_t` as `int`.
  const name = nameOf(param.type);
  const named =
    ELEMENTS.find((element) => header.has(element)) ??
    ELEMENTS.find((element) => element !== "half" && name.startsWith(element) && !name.includes(" "));
  if (named) return named;
  let target = type.kind === "pointer" ? type.to : type;
  while (target.kind === "array") target = target.of;
  if (target.kind === "numeric") return target.element;
  if (target.kind === "void" || header.has("noinit") || header.get("fill") === "0") return "uchar";
  throw where.error("the parameter is no scalar or vector. Name the type of the values in the header, such as uint.");
}

/** Oclgrind does not compare a value's size with its parameter's, so files leave out the padding at its end. */
function fitValue(data: Uint8Array, name: string, type: Type, where: Locator): Uint8Array {
  const size = sizeOf(type);
  if (size === 0) return data;
  if (lanesOf(type).some(({ offset, element }) => offset + SCALARS[element].bytes > data.length))
    throw where.error(`size=${data.length} leaves a part of "${name}" without a value. Write size=${size}.`);
  const fitted = new Uint8Array(size);
  fitted.set(data.subarray(0, size));
  return fitted;
}

function flagsOf(header: Header): Pick<BufferArgument, "access" | "uninitialized"> {
  return {
    ...(header.has("ro") && { access: "read_only" }),
    ...(header.has("wo") && { access: "write_only" }),
    ...(header.has("noinit") && { uninitialized: true }),
  };
}

function planArgument(words: Words, param: Variable, type: Type): Planned<Argument> {
  const { name } = param;
  const header = readHeader(words, name);
  const { where } = words;
  const [kind] = kindsFor(type);
  if (kind !== "buffer" && kind !== "scalar" && kind !== "local") {
    throw where.error(`a .sim file cannot give parameter "${name}" a value. Write a case.json instead.`);
  }
  if (header.has("null")) return { bytes: 0, make: () => ({ kind: "null" }) };
  const size = header.get("size");
  if (size === undefined) throw where.error(`the entry for "${name}" has no size. Add size=BYTES.`);
  const bytes = wholeFrom(size, kind === "scalar" ? 1 : 0, where);
  // Oclgrind has memory of no size, which is not null. The nearest in OpenCL is one byte.
  if (kind === "local") return { bytes: 0, make: () => ({ kind, bytes: bytes || 1 }) };
  if (bytes === 0) return { bytes, make: () => ({ kind: "buffer", type: "uchar", data: new Uint8Array(1) }) };
  checkBufferBytes([{ bytes }], where);
  const element = elementOf(header, param, type, where);
  const values = planValues(words, header, element, bytes);
  const make = async (): Promise<Argument> => {
    const given = await values.make();
    const data = kind === "scalar" ? fitValue(given, name, type, where) : given;
    const own = numericNamed(dataTypeOf(type));
    const written = own && data.length % sizeOf(own) === 0 ? dataTypeOf(type) : element;
    return kind === "buffer" ? { kind, type: written, data, ...flagsOf(header) } : { kind, type: written, data };
  };
  return { bytes, make };
}

/** Oclgrind looks from the working folder, which is most often the file's own. */
function findProgram(written: string, folder: string, where: Locator): string {
  const name = written.replace(/^.*[\\/]/, "");
  const places = [pathFrom(folder, written, where), pathFrom(".", written, where), resolve(folder, name)];
  return places.find((place) => existsSync(place)) ?? places[0];
}

export async function readSim(path: string, options: LoadOptions): Promise<Loaded> {
  const text = await readText(path, locatorFor(""));
  const words = new Words(text, path);
  const folder = resolve(dirname(path));
  const program = findProgram(words.take("the path of the kernel's file"), folder, words.where);
  const own = await readSource(program, folder, options.options, words.where);
  const source = { ...own, options: `${OWN_OPTIONS.exec(text)?.[1] ?? ""} ${own.options}`.trim() };
  if (source.source.startsWith("BC\ufffd")) throw words.where.error("this program is LLVM bitcode. Name its source.");
  const kernel = words.take("the kernel's name");
  const sizes = (what: string) => [0, 1, 2].map(() => wholeFrom(words.take(`three ${what} sizes`), 1, words.where));
  const [global, local] = [sizes("global"), sizes("local")];
  const { where } = words;

  const analysis = analyseSource(source);
  const { params } = kernelOf(analysis.program, kernel);
  const plans = params.map((param) => planArgument(words, param, analysis.typeOf(param)));
  if (words.peek() !== undefined) {
    const extra = quote(words.take("nothing"));
    throw words.where.error(
      `${kernel} takes ${plural(params.length, "argument")}, so ${extra} is too much. Remove it.`,
    );
  }
  checkBufferBytes(plans, locatorFor(path));
  const args = await Promise.all(plans.map((plan) => plan.make()));
  return { case: { ...source, kernel, global, local, args }, where };
}
