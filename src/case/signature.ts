import { InputError } from "../errors.js";
import type { Analysis } from "../language/analysis.js";
import type { FunctionDeclaration, Node, Program } from "../language/tree.js";
import { isFloat, numericName, numericNamed, sizeOf, type Type } from "../language/types.js";
import type { Argument, Launch, ScalarArgument } from "./case.js";
import { plural, quote, suggest } from "./suggest.js";

function errorAt(node: Node | undefined, message: string): InputError {
  return new InputError(node?.at ? `${node.at.file}:${node.at.line}: ${message}` : message);
}

/** The definitions of a program's kernels. It is enough that a prototype says `kernel`. */
export function kernelsOf(program: Program): FunctionDeclaration[] {
  const functions = program.body.filter((node) => node.kind === "Function");
  const names = new Set(functions.filter((node) => node.specifiers.includes("kernel")).map((node) => node.name));
  return functions.filter((node) => node.body && names.has(node.name));
}

export function kernelOf(program: Program, name: string): FunctionDeclaration {
  const kernels = kernelsOf(program);
  const found = kernels.find((kernel) => kernel.name === name);
  if (found) return found;
  const plain = program.body.find((node) => node.kind === "Function" && node.name === name);
  if (plain) throw errorAt(plain, `${quote(name)} is not a kernel with a body. Mark it "kernel", or name another.`);
  const names = kernels.map((kernel) => kernel.name);
  const remedy =
    names.length > 0 ? suggest(name, names) : "It has no kernel at all: check the file and the -D options.";
  throw errorAt(kernels[0], `the source has no kernel named ${quote(name)}. ${remedy}`);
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

function mismatch(argument: Argument, type: Type): string | undefined {
  const kinds = kindsFor(type);
  if (kinds.length === 0) return undefined;
  if (!kinds.includes(argument.kind)) {
    const { noun, example } = KINDS[kinds[0]];
    return `takes ${noun}, but gets ${KINDS[argument.kind].noun}. Write an entry such as ${example}`;
  }
  if (argument.kind === "image" && type.kind === "handle") {
    const dimensions = Number(/^image([23])d_(depth_)?t$/.exec(type.name)?.[1]);
    if (!dimensions) return `is ${type.name}, and a case holds only 2-D and 3-D images. Use one of those`;
    if (dimensions !== argument.size.length) return `is ${type.name}. Give ${dimensions} sizes in "image"`;
  }
  return argument.kind === "scalar" ? scalarMismatch(argument, type) : undefined;
}

function checkGroupSize({ local, global }: Launch, kernel: FunctionDeclaration, analysis: Analysis): void {
  const required = requiredGroupSize(kernel, analysis);
  if (!required || required.every((size, dimension) => size === (local?.[dimension] ?? 1))) return;
  const wanted = required.slice(0, Math.max(global.length, required.findLastIndex((size) => size > 1) + 1));
  throw errorAt(
    kernel,
    `${kernel.name} has reqd_work_group_size(${required.join(", ")}), but "local" is ` +
      `${local ? `[${local.join(", ")}]` : "missing"}. Set it to [${wanted.join(", ")}].`,
  );
}

/** Throws an InputError unless the launch's arguments and work-group size fit the kernel's signature. */
export function checkArguments(launch: Launch, analysis: Analysis): void {
  const kernel = kernelOf(analysis.program, launch.kernel);
  const { params } = kernel;
  const given = launch.args.length;
  if (given !== params.length) {
    const names = params.map(({ name }) => name);
    const remedy =
      given < params.length ? `Add an entry for ${names.slice(given).join(", ")}` : "Remove the extra ones";
    const signature = `${kernel.name}(${names.join(", ")}) takes ${plural(params.length, "argument")}`;
    throw errorAt(kernel, `${signature}, but "args" has ${given}. ${remedy}.`);
  }
  params.forEach((param, index) => {
    const problem = mismatch(launch.args[index], analysis.typeOf(param));
    if (problem) throw errorAt(param.at ? param : kernel, `args[${index}]: parameter "${param.name}" ${problem}.`);
  });
  checkGroupSize(launch, kernel, analysis);
}
