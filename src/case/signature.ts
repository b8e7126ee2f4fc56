import type { Analysis } from "../ir/analysis.js";
import { errorAt } from "../ir/limits.js";
import type { FunctionDeclaration, Program } from "../ir/tree.js";
import { type Handle, isFloat, numericName, numericNamed, sizeOf, type Type } from "../ir/types.js";
import { findKernel, nodesOf } from "../ir/walk.js";
import type { Argument, ImageArgument, KernelLaunch, Launch, ScalarArgument } from "./case.js";
import { IMAGE_TYPES, imageTypeFor } from "./images.js";
import { plural, quote, suggest } from "./message-text.js";
import { checkDispatch } from "./shader/check.js";

/** The definitions of a program's kernels. It is enough that a prototype says `kernel`. */
export function kernelsOf(program: Program): FunctionDeclaration[] {
  const functions = program.body.filter((node) => node.kind === "Function");
  const names = new Set(functions.filter((node) => node.specifiers.includes("kernel")).map((node) => node.name));
  return functions.filter((node) => node.body && names.has(node.name));
}

export function kernelOf(program: Program, name: string): FunctionDeclaration {
  const kernels = kernelsOf(program);
  const found = findKernel(program, name);
  if (found && kernels.includes(found)) return found;
  const other = program.body.find((node) => node.kind === "Function" && node.name === name);
  if (other) throw errorAt(other.at, `${quote(name)} is not a kernel with a body. Mark it "kernel", or name another.`);
  const names = kernels.map((kernel) => kernel.name);
  const remedy =
    names.length > 0 ? suggest(name, names) : "It has no kernel at all: check the file and the -D options.";
  throw errorAt(kernels[0]?.at, `the source has no kernel named ${quote(name)}. ${remedy}`);
}

/** The work-group size that a kernel's `reqd_work_group_size` demands. */
export function requiredGroupSize(kernel: FunctionDeclaration, analysis: Analysis): number[] | undefined {
  const attribute = kernel.attributes.find(({ name }) => /^(__)?reqd_work_group_size(__)?$/.test(name));
  const sizes = attribute?.args.map((argument) => Number(analysis.constantOf(argument)));
  return sizes?.every((size) => size > 0) ? sizes : undefined;
}

/** The kinds of argument that a parameter takes, the usual one first. None where we do not know its type. */
export function kindsFor(type: Type): readonly Argument["kind"][] {
  if (type.kind === "pointer") return type.storage.space === "local" ? ["local"] : ["buffer", "alias", "null"];
  if (type.kind === "handle")
    return type.name === "sampler_t" ? ["sampler"] : type.name.startsWith("image") ? ["image"] : [];
  return type.kind === "numeric" || type.kind === "record" ? ["scalar"] : [];
}

const KINDS: Readonly<Record<Argument["kind"], { readonly noun: string; readonly example?: string }>> = {
  buffer: { noun: "a buffer", example: '{"buffer": "int", "count": 64}' },
  scalar: { noun: "a value", example: '{"scalar": "int", "value": 1}' },
  local: { noun: "local memory", example: '{"local": 256}' },
  image: { noun: "an image", example: '{"image": [16, 16]}' },
  sampler: { noun: "a sampler", example: '{"sampler": {"filter": "nearest"}}' },
  alias: { noun: "an alias of a buffer" },
  null: { noun: "a null pointer" },
};

function scalarMismatch(argument: ScalarArgument, type: Type): string | undefined {
  const given = plural(argument.data.length, "byte");
  const size = sizeOf(type);
  if (type.kind !== "numeric") {
    const isKnown = type.kind === "record" && type.fields.every((field) => sizeOf(field.type) > 0);
    if (!isKnown || argument.data.length === size) return undefined;
    return `is a ${type.keyword} of ${plural(size, "byte")}, but gets ${given}. Give all its bytes, padding included`;
  }
  const name = numericName(type);
  const remedy = `Write "scalar": "${name}"`;
  if (argument.data.length !== size) return `is ${name} (${plural(size, "byte")}), but gets ${given}. ${remedy}`;
  const written = numericNamed(argument.type);
  const isOneValue = written && sizeOf(written) === size && argument.data.some((byte) => byte !== 0);
  if (!isOneValue || isFloat(written) === isFloat(type)) return undefined;
  return `is ${name}, but gets the bits of ${argument.type}. ${remedy}`;
}

function imageMismatch(image: ImageArgument, parameter: Handle): string | undefined {
  const { name } = parameter;
  const type = imageTypeFor(parameter);
  if (!type) return `is ${name}, which a case cannot hold. Use another type of image`;
  if (image.type && image.type !== type) return `is ${name}, but gets an image of type ${image.type}`;
  const { extents } = IMAGE_TYPES[type];
  if (extents.length !== image.size.length) {
    return `is ${name}. Give ${plural(extents.length, "size")} in "image": [${extents.join(", ")}]`;
  }
  return name.includes("depth") && image.order !== "DEPTH" ? `is ${name}. Write "order": "DEPTH"` : undefined;
}

function mismatch(argument: Argument, type: Type): string | undefined {
  const kinds = kindsFor(type);
  if (kinds.length === 0) return undefined;
  if (!kinds.includes(argument.kind)) {
    const { noun, example } = KINDS[kinds[0]];
    return `takes ${noun}, but gets ${KINDS[argument.kind].noun}. Write an entry such as ${example}`;
  }
  if (argument.kind === "buffer" && argument.svm && argument.svm.offset > argument.data.length)
    return "points past the end of its memory. Lower its offset";
  if (argument.kind === "image" && type.kind === "handle") return imageMismatch(argument, type);
  return argument.kind === "scalar" ? scalarMismatch(argument, type) : undefined;
}

/** The arguments, with the type and the access that the kernel's parameters give each image. */
function withImageTypes(args: readonly Argument[], types: readonly Type[]): Argument[] {
  return args.map((argument, index) => {
    if (argument.kind !== "image") return argument;
    const users = types.filter((_, user) => user === index || (args[user].kind === "alias" && args[user].of === index));
    const [access, another] = new Set(users.map((user) => (user.kind === "handle" && user.access) || "read_write"));
    return { ...argument, type: argument.type ?? imageTypeFor(types[index]), access: another ? "read_write" : access };
  });
}

function checkGroupSize({ local, global }: KernelLaunch, kernel: FunctionDeclaration, analysis: Analysis): void {
  const required = requiredGroupSize(kernel, analysis);
  if (!required || required.every((size, dimension) => size === (local?.[dimension] ?? 1))) return;
  const wanted = required.slice(0, Math.max(global.length, required.findLastIndex((size) => size > 1) + 1));
  const given = local ? `[${local.join(", ")}]` : "missing";
  const cause = `${kernel.name} has reqd_work_group_size(${required.join(", ")}), but "local" is ${given}`;
  throw errorAt(kernel.at, `${cause}. Set it to [${wanted.join(", ")}].`);
}

/**
 * Throws an InputError unless the launch's arguments and work-group size fit the kernel's signature. Returns the
 * arguments as a device needs them: each image with its type and access.
 */
export function checkArguments(launch: KernelLaunch, analysis: Analysis, key = "args"): Argument[] {
  const kernel = kernelOf(analysis.program, launch.kernel);
  const { params } = kernel;
  const given = launch.args.length;
  if (given !== params.length) {
    const names = params.map(({ name }) => name);
    const remedy =
      given < params.length ? `Add an entry for ${names.slice(given).join(", ")}` : "Remove the extra ones";
    const signature = `${kernel.name}(${names.join(", ")}) takes ${plural(params.length, "argument")}`;
    throw errorAt(kernel.at, `${signature}, but "${key}" has ${given}. ${remedy}.`);
  }
  const types = params.map((param) => analysis.typeOf(param));
  const args = withImageTypes(launch.args, types);
  params.forEach((param, index) => {
    const argument = args[index];
    const whole = argument.kind === "alias" ? args[argument.of] : undefined;
    const problem = mismatch(whole?.kind === "image" ? whole : argument, types[index]);
    if (problem) throw errorAt(param.at ?? kernel.at, `${key}[${index}]: parameter "${param.name}" ${problem}.`);
  });
  checkGroupSize(launch, kernel, analysis);
  return args;
}

/** `checkArguments` for the launch and for its earlier ones. A shader's launch also gets its sizes. */
export function checkLaunches(
  launch: Launch,
  analysis: Analysis,
): Pick<Launch, "args" | "earlier"> & Partial<Pick<Launch, "global" | "local">> {
  if (analysis.resourcesOf) return checkDispatch(launch, analysis);
  const earlier = launch.earlier?.map((one, index) => {
    return { ...one, args: checkArguments(one, analysis, `earlier[${index}].args`) };
  });
  return { args: checkArguments(launch, analysis), ...(earlier && { earlier }) };
}

/** Whether a launch can leave something in the program's own variables for a later one. */
export function hasMutableGlobals(analysis: Analysis): boolean {
  return nodesOf(analysis.program).some((node) => {
    const storage = node.kind === "Variable" ? analysis.storageOf(node) : undefined;
    return storage?.space === "global" && !storage.const;
  });
}
