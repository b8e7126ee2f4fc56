// Turns a launch's arguments into the values of the kernel's parameters, or into a shader's resources.
import type { Argument, KernelLaunch } from "../case/case.js";
import { parametersOf } from "../case/kernel-parameters.js";
import { LANES, viewOf } from "../ir/lanes.js";
import type { FunctionDeclaration, Variable } from "../ir/tree.js";
import { sizeOf, type Type } from "../ir/types.js";
import { isRestrict } from "./compile/functions.js";
import type { CompiledUnit } from "./compile/unit.js";
import { type Allocation, NOWHERE } from "./runtime/allocation.js";
import { Unchecked } from "./runtime/faults.js";
import { restrict } from "./runtime/restrict.js";
import type { Run } from "./runtime/run.js";
import { FatPointer, type RuntimeValue } from "./runtime/values.js";

/** Every device aligns a buffer at least to its largest type. */
const BUFFER_ALIGNMENT = 128;

export interface BoundArguments {
  readonly values: readonly RuntimeValue[];
  /** The buffers and images, in order. */
  readonly outputs: readonly Allocation[];
  /** By argument: where its memory starts. */
  readonly starts: readonly (FatPointer | undefined)[];
}

function mismatch(param: Variable): Unchecked {
  return new Unchecked("invalid", `the argument for \`${param.name}\` does not fit the parameter`);
}

function isWritable(type: Type): boolean {
  if (type.kind === "handle") return type.access === "write_only" || type.access === "read_write";
  return type.kind === "pointer" && !type.storage.const && type.storage.space !== "constant";
}

export function bindArguments(
  run: Run,
  unit: CompiledUnit,
  kernel: FunctionDeclaration,
  launch: KernelLaunch,
): BoundArguments {
  const bind = unit.analysis.resourcesOf ? bindResources : bindParameters;
  return bind(run, unit, kernel, launch);
}

function bindResources(
  run: Run,
  { analysis }: CompiledUnit,
  kernel: FunctionDeclaration,
  launch: KernelLaunch,
): BoundArguments {
  // An argument may have a binding that the shader does not declare.
  const variables = launch.args.map((argument) => parametersOf(analysis, { ...launch, args: [argument] }).at(0));
  const unbound = analysis.resourcesOf?.(kernel).find(({ variable, used }) => used && !variables.includes(variable));
  if (unbound) throw new Unchecked("invalid", `\`${unbound.variable.name}\` has no argument`);
  const blocks = launch.args.map((argument, index) => {
    const variable = variables[index];
    if (!variable) return allocate(run, argument, "an unused argument", []);
    const type = analysis.typeOf(variable);
    const isHandle = type.kind === "handle";
    if (isHandle === (argument.kind === "buffer")) throw mismatch(variable);
    const block = allocate(run, argument, `\`${variable.name}\``, []);
    if (isHandle) run.handles.set(variable, parameterValue(run, argument, variable, type, block?.pointer));
    if (!block) return undefined;
    run.statics.set(variable, block);
    const storage = analysis.storageOf(variable);
    block.readOnly = isHandle ? !isWritable(type) : storage?.space !== "global" || storage.const;
    if (!block.readOnly) run.share(block, run.clocks[isHandle ? "texture" : "global"]);
    return block;
  });
  return {
    values: [],
    starts: blocks.map((block) => block?.pointer),
    outputs: blocks.filter((block) => block !== undefined),
  };
}

function bindParameters(
  run: Run,
  unit: CompiledUnit,
  { params }: FunctionDeclaration,
  { args }: KernelLaunch,
): BoundArguments {
  if (params.length !== args.length) {
    const counts = `${params.length} parameters, but there are ${args.length} arguments`;
    throw new Unchecked("invalid", `the kernel has ${counts}`);
  }
  const types = params.map((param) => unit.analysis.typeOf(param));
  const owners = args.map((argument, index) => (argument.kind === "alias" ? argument.of : index));
  unit.language.checkArguments?.(run, unit, params, owners);
  const blocks = args.map((argument, index) => {
    const users = types.filter((_, user) => owners[user] === index);
    return allocate(run, argument, `\`${params[index].name}\``, users);
  });
  const starts = args.map((argument, index) => {
    const whole = blocks[owners[index]]?.pointer;
    const owner = args[owners[index]];
    if (owner.kind === "buffer" && owner.svm)
      return whole?.plus(argument.kind === "alias" ? argument.offset : owner.svm.offset);
    if (!whole || argument.kind !== "alias") return whole;
    return whole
      .part(argument.offset, argument.bytes)
      .with({ window: [argument.offset, argument.offset + argument.bytes] });
  });
  const values = args.map((_, index) => {
    const [param, start] = [params[index], starts[index]];
    const value = parameterValue(run, args[owners[index]], param, types[index], start);
    const isShared = owners.some((owner, other) => owner === owners[index] && other !== index);
    return value instanceof FatPointer && isShared && isRestrict(param) ? restrict(value, param.name) : value;
  });
  return { values, starts, outputs: blocks.flatMap((block) => (block?.output ? [block] : [])) };
}

function allocate(run: Run, argument: Argument, name: string, users: readonly Type[]): Allocation | undefined {
  if (argument.kind === "local") {
    const block = run.allocate({ name, space: "local", size: argument.bytes, alignment: BUFFER_ALIGNMENT });
    run.share(block);
    return block;
  }
  if (argument.kind !== "buffer" && argument.kind !== "image") return undefined;
  const { data } = argument;
  const block = run.allocate({ name, space: "global", size: data.length, alignment: BUFFER_ALIGNMENT, data });
  block.output = true;
  block.readOnly = users.every((type) => type.kind === "pointer" && type.storage.space === "constant");
  if (argument.kind === "buffer") {
    block.readOnly ||= argument.access === "read_only";
    block.writeOnly = argument.access === "write_only";
    block.startsUnset = argument.uninitialized === true;
  }
  if (users.some(isWritable)) run.share(block);
  return block;
}

function parameterValue(
  run: Run,
  argument: Argument,
  param: Variable,
  type: Type,
  start: FatPointer | undefined,
): RuntimeValue {
  switch (argument.kind) {
    case "scalar":
      return byValue(run, argument.data, param, type);
    case "sampler":
      if (type.kind !== "handle") throw mismatch(param);
      return argument;
    case "image":
      if (type.kind !== "handle" || !start) throw mismatch(param);
      return { format: argument, block: start.block };
    default:
      if (type.kind !== "pointer") throw mismatch(param);
      return start ?? NOWHERE.pointer;
  }
}

function byValue(run: Run, data: Uint8Array, param: Variable, type: Type): RuntimeValue {
  if (type.kind === "record" && data.length >= type.bytes) {
    const name = `\`${param.name}\``;
    return run.allocate({ name, space: "private", size: data.length, alignment: type.alignment, data }).pointer;
  }
  if (type.kind !== "numeric") throw mismatch(param);
  const bytes = sizeOf({ ...type, lanes: 1 });
  if (data.length < type.lanes * bytes) throw mismatch(param);
  const lanes = Array.from({ length: type.lanes }, (_, lane) => LANES[type.element].read(viewOf(data), lane * bytes));
  return type.lanes === 1 ? lanes[0] : lanes;
}
