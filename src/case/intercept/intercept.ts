// The folder that Intel's OpenCL Intercept Layer writes for one launch, with CLI_CaptureReplay=1.
import { join, resolve } from "node:path";
import type { Type } from "../../ir/types.js";
import { tryAnalyseSource } from "../analyse-source.js";
import type { Argument, SamplerArgument } from "../case.js";
import type { Loaded } from "../case-file.js";
import { checkBufferBytes } from "../check-launch.js";
import { fileSize, listFolder, readBytes, readText } from "../files.js";
import { IMAGE_TYPES, imageBytes, imageFromCodes, imageTypeFor } from "../images.js";
import { LIMITS } from "../limits.js";
import { type Locator, locatorFor } from "../locator.js";
import { wholeFrom } from "../numbers.js";
import { type LoadOptions, optionsFor, withOwnFolder } from "../options.js";
import { argumentOfSize, argumentOfValue, dataTypeOf, parameterTypes } from "../parameters.js";
import { ADDRESSINGS, FILTERS } from "../pixels.js";
import { wordFrom } from "../schema.js";
import { kindsFor } from "../signature.js";

const AGAIN = "Capture the launch again.";
const ARGUMENT_FILE = /^(?:Argument|Local|Sampler|Image_MetaData_)(\d+)\.(?:bin|txt)$/;
/** Anchored at the end, since a kernel's name may hold `_Arg_` too. */
const CONTENTS_FILE = /_Arg_(\d+)_(?:Buffer_(\d+)\.bin|Image_(\d+)_\d+x\d+x\d+_\d+bpp\.raw)$/;

/** One argument's contents before the launch. Aliases have the same `allocation`, or the same `image`. */
interface Contents {
  readonly path: string;
  readonly index: number;
  readonly allocation?: number;
  readonly image?: string;
  readonly bytes: number;
}

class Dump {
  constructor(
    readonly folder: string,
    readonly names: readonly string[],
  ) {}

  has(name: string): boolean {
    return this.names.includes(name);
  }

  where(name: string): Locator {
    return locatorFor(join(this.folder, name));
  }

  text(name: string): Promise<string> {
    return readText(join(this.folder, name), locatorFor(""));
  }

  /** The whole numbers on each line of a file. */
  async numbers(name: string): Promise<number[][]> {
    const lines = (await this.text(name)).trim().split(/[\r\n]+/);
    return lines.map((line, index) =>
      (line.match(/\S+/g) ?? []).map((word) => wholeFrom(word, 0, this.where(`${name}:${index + 1}`))),
    );
  }
}

async function listContents(dump: Dump): Promise<Contents[]> {
  const found: Contents[] = [];
  for (const name of dump.has("Pre") ? await listFolder(join(dump.folder, "Pre")) : []) {
    const [, index, allocation, image] = CONTENTS_FILE.exec(name) ?? [];
    if (index === undefined) continue;
    const path = join(dump.folder, "Pre", name);
    const bytes = await fileSize(path, locatorFor(""));
    if (bytes === 0) throw locatorFor(path).error(`the file is empty. ${AGAIN}`);
    found.push({ path, bytes, index: Number(index), allocation: allocation ? Number(allocation) : undefined, image });
  }
  checkBufferBytes(found, dump.where("Pre"));
  return found.sort((a, b) => a.index - b.index);
}

/** The layer records a 1-D image as a 2-D one, so the parameter's type counts where it is known. */
async function readImage(dump: Dump, contents: Contents, parameter?: Type): Promise<Argument> {
  const name = `Image_MetaData_${contents.index}.txt`;
  const [width, height, depth, , , , channel, order, recorded] = (await dump.numbers(name)).flat();
  const declared = imageTypeFor(parameter);
  const type = declared ? IMAGE_TYPES[declared].code : recorded;
  const region = type === IMAGE_TYPES["1d_array"].code ? [width, height * depth] : [width, height, depth];
  const image = imageFromCodes({ type, order, channel }, region);
  if (!image) throw dump.where(name).error("this image's type or format is not known. Capture another kernel.");
  if (contents.bytes !== imageBytes(image)) {
    throw locatorFor(contents.path).error(`${contents.bytes} bytes, but the image has ${imageBytes(image)}. ${AGAIN}`);
  }
  return { ...image, data: await readBytes(contents.path, locatorFor("")) };
}

/** A sampler made from a property list may name only some properties. The others have OpenCL's defaults. */
async function readSampler(dump: Dump, name: string): Promise<SamplerArgument> {
  const text = await dump.text(name);
  const property = (key: string) => new RegExp(`CL_SAMPLER_${key}\\s*=\\s*(\\w+)`).exec(text)?.[1];
  const where = dump.where(name);
  return {
    kind: "sampler",
    normalized: wordFrom(property("NORMALIZED_COORDS") ?? "true", ["true", "false"], where) === "true",
    addressing: wordFrom(property("ADDRESSING_MODE") ?? "clamp", ADDRESSINGS, where),
    filter: wordFrom(property("FILTER_MODE") ?? "nearest", FILTERS, where),
  };
}

/** A pointer into shared virtual memory may start anywhere in its allocation. */
async function applyOffset(dump: Dump, index: number, args: readonly Argument[]): Promise<Argument> {
  const name = `SVM_Arg_Offset_${index}.txt`;
  const argument = args[index];
  const [offset = 0] = dump.has(name) ? (await dump.numbers(name)).flat() : [];
  if (offset === 0 || (argument.kind !== "buffer" && argument.kind !== "alias")) return argument;
  const bytes = (argument.kind === "alias" ? argument.bytes : argument.data.length) - offset;
  if (bytes <= 0) throw dump.where(name).error(`the offset is past the end of the allocation. ${AGAIN}`);
  if (argument.kind === "alias") return { ...argument, offset, bytes };
  if (args.some((other) => other.kind === "alias" && other.of === index)) {
    throw dump.where(name).error("a later argument shares this allocation. Make the first one point to its start.");
  }
  return { ...argument, data: argument.data.slice(offset) };
}

const aliasOf = ({ index, bytes }: Contents): Argument => ({ kind: "alias", of: index, offset: 0, bytes });

/** Records of earlier launches are never erased, so the parameter's type decides which of the files count. */
async function readArgument(dump: Dump, index: number, all: readonly Contents[], type?: Type): Promise<Argument> {
  const kinds = type ? kindsFor(type) : [];
  const mayBe = (kind: Argument["kind"]) => kinds.length === 0 || kinds.includes(kind);
  const [valueFile, localFile, samplerFile] = [`Argument${index}.bin`, `Local${index}.txt`, `Sampler${index}.txt`];
  const value = dump.has(valueFile)
    ? await readBytes(join(dump.folder, valueFile), locatorFor(""), LIMITS.textBytes)
    : undefined;
  const byValue = value?.length ? argumentOfValue(value, type) : undefined;
  if (byValue?.kind === "null") return byValue;
  const own = all.find((contents) => contents.index === index);
  const first = all.find((c) => c.allocation === own?.allocation && c.image === own?.image && c.bytes === own?.bytes);
  const alias = first && first !== own ? aliasOf(first) : undefined;
  if (own && own.allocation === undefined && mayBe("image")) return alias ?? readImage(dump, own, type);
  if (dump.has(samplerFile) && mayBe("sampler")) return readSampler(dump, samplerFile);
  if (own?.allocation !== undefined && mayBe("buffer")) {
    return alias ?? { kind: "buffer", type: dataTypeOf(type), data: await readBytes(own.path, locatorFor("")) };
  }
  if (dump.has(localFile) && (mayBe("local") || (mayBe("null") && !value))) {
    return argumentOfSize(wholeFrom(await dump.text(localFile), 1, dump.where(localFile)), type);
  }
  if (byValue && mayBe("scalar")) return byValue;
  throw dump.where("").error(`the data of argument ${index} is missing. Copy the whole folder, with Pre in it.`);
}

async function readProgramText(dump: Dump): Promise<string> {
  if (dump.has("knlName.txt")) {
    throw dump.where("").error("this capture is from an Intercept Layer older than February 2024. Use a newer one.");
  }
  const source = dump.has("kernel.cl") ? await dump.text("kernel.cl") : "";
  if (source.trim() !== "") return source;
  const cause = "there is no source in this capture, since the program came from a binary, SPIR-V or a link step.";
  throw dump.where("").error(`${cause} Clear or turn off the application's kernel cache, and capture again.`);
}

export async function readIntercept(folder: string, options: LoadOptions): Promise<Loaded> {
  const dump = new Dump(folder, await listFolder(folder));
  const text = await readProgramText(dump);
  const recorded = dump.has("buildOptions.txt") ? (await dump.text("buildOptions.txt")).trim() : "";
  const buildOptions = withOwnFolder(`${recorded} ${optionsFor(resolve(folder), options.options)}`.trim(), text);
  const source = { source: text, file: "kernel.cl", folder: resolve(folder), options: buildOptions };
  const kernel = options.kernel ?? (await dump.text("kernelName.txt")).trim();
  const types = parameterTypes(tryAnalyseSource(source), kernel);
  const contents = await listContents(dump);
  const indexes = dump.names.map((name) => Number(ARGUMENT_FILE.exec(name)?.[1] ?? -1));
  const count = types.length || Math.max(-1, ...indexes) + 1;
  const whole: Argument[] = [];
  for (let index = 0; index < count; index++) whole.push(await readArgument(dump, index, contents, types.at(index)));
  const args = await Promise.all(whole.map((_, index) => applyOffset(dump, index, whole)));
  const [global = [], local = [], offset = []] = await dump.numbers("worksizes.txt");
  // A null pointer is written as zeros.
  const sizes = { global, ...(local.some(Boolean) && { local }), ...(offset.some(Boolean) && { offset }) };
  return { case: { ...source, kernel, ...sizes, args }, where: dump.where("worksizes.txt") };
}
