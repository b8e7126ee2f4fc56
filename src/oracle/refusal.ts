// Tells a driver that wrongly refuses a kernel from one that is within its rights.
import type { DeviceInfo, Outcome } from "../device/device.js";
import type { Program } from "../language/tree.js";
import { nodesOf } from "../language/walk.js";
import type { Reading } from "./verdict.js";

export type Refusal = Extract<Outcome, { status: "refused" }>;

const LACKS: ReadonlyMap<string, string> = new Map([
  ["CL_INVALID_BUILD_OPTIONS", "it does not know one of the build options"],
  ["CL_INVALID_COMPILER_OPTIONS", "it does not know one of the build options"],
  ["CL_COMPILER_NOT_AVAILABLE", "it has no compiler"],
  ["CL_INVALID_KERNEL_NAME", "it finds no kernel of that name"],
  ["CL_INVALID_WORK_GROUP_SIZE", "it cannot run work-groups of this size"],
  ["CL_INVALID_WORK_ITEM_SIZE", "it cannot run work-groups of this size"],
  ["CL_INVALID_GLOBAL_WORK_SIZE", "it cannot run this many work-items"],
  ["CL_INVALID_BUFFER_SIZE", "it cannot hold a buffer of this size"],
  ["CL_MEM_OBJECT_ALLOCATION_FAILURE", "it has too little memory"],
  ["CL_MISALIGNED_SUB_BUFFER_OFFSET", "it needs sub-buffers to be aligned more strictly"],
  ["CL_INVALID_ARG_SIZE", "an argument has another size there"],
  ["CL_INVALID_KERNEL_ARGS", "the arguments do not fit the kernel there"],
  ["CL_INVALID_ARG_INDEX", "the arguments do not fit the kernel there"],
  ["CL_INVALID_IMAGE_SIZE", "it cannot hold an image of this size"],
  ["CL_IMAGE_FORMAT_NOT_SUPPORTED", "it lacks this image format"],
  ["CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", "it lacks this image format"],
  ["CL_INVALID_OPERATION", "it lacks a feature that the launch needs"],
]);

const MISSING_FEATURE =
  /requires? .*(support|extension|feature|opencl)|(does not|doesn't) support|not supported|variadic macro|irreducible|file not found|too much (shared|local|constant)|(unknown|unrecognized|invalid) (argument|option|value)|no space left/i;
const UNDECLARED = /(?:implicit declaration of function|undeclared identifier|unknown type name) '(\w+)'/;
/** Built-ins that a conforming OpenCL 1.2 device need not have. */
const OPTIONAL =
  /^(atom_|atomic_|sub_group_|get_(\w+_)?sub_group|work_group_|memory_|get_\w+_linear_id|get_enqueued|to_|ctz$|\w*image|\w*(half|double|long))/;

/** The log's first error, without its place and its names, which change as a kernel shrinks. */
export function gistOf(log: string): string {
  return firstError(log)
    .replace(/^.*?error:?\s*/i, "")
    .replace(/'[^']*'|"[^"]*"|`[^`']*[`']|[%@][\w.]+/g, "_")
    .replace(/\S*[/\\]\S*|\w*\d\w*/g, "_")
    .trim();
}

function firstError(log: string): string {
  const lines = log.split(/\r?\n/).filter((line) => line.trim() && !/warning|note:/i.test(line));
  return lines.find((line) => /error/i.test(line)) ?? lines[0] ?? "";
}

/** Why the driver may refuse this, as a clause. Undefined if it must not. */
export function excuseFor(refusal: Refusal, reading: Reading, info?: DeviceInfo): string | undefined {
  const known = LACKS.get(refusal.error);
  if (known) return known;
  const { problems, program } = reading.analysis;
  if (isRecursive(program)) return "OpenCL C forbids recursion";
  const invalid = problems.find(({ severity }) => severity === "error");
  if (invalid) return `it is not valid OpenCL C: ${invalid.message}`;
  if (info && !info.extensions.includes("cl_khr_fp64") && usesDoubles(program)) return "it has no doubles";
  const error = firstError(refusal.log);
  const undeclared = UNDECLARED.exec(error)?.[1];
  const foreign = problems.some(({ severity }) => severity === "unknown");
  const lacking = undeclared ? foreign || OPTIONAL.test(undeclared) : foreign && /\basm\b/.test(refusal.log);
  if (lacking || MISSING_FEATURE.test(error)) return `it lacks a feature (${error.trim()})`;
  return /-Werror\b/.test(`${reading.launch.options} ${refusal.log}`)
    ? "-Werror makes an error of a warning"
    : undefined;
}

function usesDoubles(program: Program): boolean {
  return nodesOf(program).some((node) => node.kind === "NamedType" && /^double\d*$/.test(node.name));
}

function isRecursive(program: Program): boolean {
  const calls = new Map<string, string[]>();
  for (const node of program.body) {
    if (node.kind !== "Function" || !node.body) continue;
    calls.set(
      node.name,
      nodesOf(node.body).flatMap((inner) => (inner.kind === "Call" ? [inner.callee] : [])),
    );
  }
  // Functions that call none of those left are taken away. Only cycles stay.
  for (let before = Infinity; calls.size < before; ) {
    before = calls.size;
    for (const [name, callees] of calls) if (!callees.some((callee) => calls.has(callee))) calls.delete(name);
  }
  return calls.size > 0;
}
