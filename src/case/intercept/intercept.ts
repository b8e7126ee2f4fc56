// The folder that Intel's OpenCL Intercept Layer writes for one launch, with CLI_CaptureReplay=1.
import { resolve } from "node:path";
import type { Type } from "../../ir/types.js";
import { tryAnalyseSource } from "../analyse-source.js";
import type { Loaded } from "../case-file.js";
import { LIMITS } from "../limits.js";
import { type LoadOptions, optionsFor, withOwnFolder } from "../options.js";
import { parameterTypes } from "../parameters.js";
import { refuseOverlap, refuseStoredPointers } from "./addresses.js";
import { readArguments } from "./arguments.js";
import { Dump } from "./dump.js";

const ARGUMENT_FILE = /^(?:Argument|Local|Sampler|Image_MetaData_)(\d+)\.(?:bin|txt)$/;
/** It exists if the kernel has parameters, and is empty if the driver does not name their types. */
const TYPES_FILE = "ArgumentDataTypes.txt";

async function readProgramText(dump: Dump): Promise<string> {
  if (dump.has("knlName.txt")) {
    throw dump.where().error("this capture is from an Intercept Layer older than February 2024. Use a newer one.");
  }
  const source = dump.has("kernel.cl") ? await dump.text("kernel.cl") : "";
  if (source.trim() !== "") return source;
  const cause = "there is no source in this capture, since the program came from a binary, SPIR-V or clLinkProgram.";
  const remedy =
    'Clear or turn off the kernel cache of the application, or for a linked program use "clshrink capture".';
  throw dump.where().error(`${cause} ${remedy}`);
}

/** For a source that we cannot read: the parameters that the dump shows, with the types of images and samplers. */
async function recordedTypes(dump: Dump): Promise<(Type | undefined)[]> {
  const names = (dump.has(TYPES_FILE) && (await dump.text(TYPES_FILE)).match(/\S.*/g)) || [];
  const indexes = dump.names.map((name) => Number(ARGUMENT_FILE.exec(name)?.[1] ?? -1));
  const count = names.length || Math.max(dump.has(TYPES_FILE) ? 0 : -1, ...indexes) + 1;
  return Array.from({ length: Math.min(count, LIMITS.arguments) }, (_, index) => {
    const name = /\b(image\w+|sampler)_t\b/.exec(names[index] ?? "")?.[0];
    return name === undefined ? undefined : { kind: "handle", name };
  });
}

export async function readIntercept(folder: string, options: LoadOptions): Promise<Loaded> {
  const dump = await Dump.open(folder);
  const text = await readProgramText(dump);
  const recorded = dump.has("buildOptions.txt") ? (await dump.text("buildOptions.txt")).trim() : "";
  const buildOptions = withOwnFolder(`${recorded} ${optionsFor(resolve(folder), options.options)}`.trim(), text);
  const source = { source: text, file: "kernel.cl", folder: resolve(folder), options: buildOptions };
  const kernel = options.kernel ?? (await dump.text("kernelName.txt")).trim();
  const analysis = tryAnalyseSource(source);
  const types = parameterTypes(analysis, kernel);
  const args = await readArguments(dump, types.length > 0 ? types : await recordedTypes(dump));
  refuseStoredPointers(dump, args, types);
  refuseOverlap(dump, args, analysis);
  const [global = [], local = [], offset = []] = await dump.numbers("worksizes.txt");
  // A null pointer is written as zeros.
  const sizes = { global, ...(local.some(Boolean) && { local }), ...(offset.some(Boolean) && { offset }) };
  return { case: { ...source, kernel, ...sizes, args }, where: dump.where("worksizes.txt") };
}
