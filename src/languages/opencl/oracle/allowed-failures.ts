// Tells a driver that wrongly fails on a kernel from one that never promised to run it.
import type { Outcome } from "../../../device/device.js";
import type { FunctionDeclaration, Program } from "../../../ir/tree.js";
import { nodesOf } from "../../../ir/walk.js";
import { firstError } from "../../../oracle/build-log.js";
import { exceededGroupSize } from "../../../oracle/fit-work-group-size.js";
import { reachableNodes } from "../../../oracle/inspect-kernel.js";
import type { ParsedLaunch, SideInfo } from "../../../oracle/verdict-types.js";
import { exceededMemory, lowMemory } from "./memory-limits.js";
import { newerConstruct } from "./old-versions.js";
import { languageVersionOf, missingFeature, missingImageFormat } from "./optional-features.js";

type Refusal = Extract<Outcome, { status: "refused" }>;

const REASON_FOR_ERROR: readonly (readonly [RegExp, string])[] = [
  [/^CL_INVALID_(BUILD|COMPILER)_OPTIONS$/, "it does not know one of the build options"],
  [/^CL_COMPILER_NOT_AVAILABLE$/, "it has no compiler"],
  [/^CL_INVALID_KERNEL_NAME$/, "it finds no kernel of that name"],
  [/^CL_INVALID_WORK_(GROUP|ITEM)_SIZE$/, "it cannot run work-groups of this size"],
  [/^CL_INVALID_GLOBAL_WORK_SIZE$/, "it cannot run this many work-items"],
  [/^CL_INVALID_BUFFER_SIZE$/, "it cannot hold a buffer of this size"],
  [/^CL_MEM_OBJECT_ALLOCATION_FAILURE$/, "it has too little memory"],
  [/^CL_MISALIGNED_SUB_BUFFER_OFFSET$/, "it needs sub-buffers to be aligned more strictly"],
  [/^CL_INVALID_ARG_SIZE$/, "an argument has another size there"],
  [/^CL_INVALID_(KERNEL_ARGS|ARG_INDEX)$/, "the arguments do not fit the kernel there"],
  [/^CL_INVALID_IMAGE_SIZE$/, "it cannot hold an image of this size"],
  [/^CL_(IMAGE_FORMAT_NOT_SUPPORTED|INVALID_IMAGE_FORMAT_DESCRIPTOR)$/, "it lacks this image format"],
  [/^CL_INVALID_OPERATION$/, "it lacks a feature that the launch needs"],
];

const MISSING_FEATURE =
  /requires? .*(support|extension|feature|opencl)|(does not|doesn't) support|not supported|variadic macro|irreducible|file not found|too much (shared|local|constant)|(unknown|unrecognized|invalid) (argument|option|value)|no space left|unknown target CPU/i;
const UNDECLARED = /(?:implicit declaration of function|undeclared identifier|unknown type name) '(\w+)'/;
/** Built-ins that a conforming OpenCL 1.2 device need not have. */
const OPTIONAL =
  /^(atom_|atomic_|sub_group_|get_(\w+_)?sub_group|work_group_|memory_|get_\w+_linear_id|get_enqueued|to_|ctz$|\w*image|\w*(half|double|long))/;
/** Those that may be missing though the device reports the feature: they need a pragma, or a newer language. */
const CONDITIONAL = /^atom_|sub_group/;
const UNRESOLVED = /unresolved|undefined (reference|symbol|function)|cannot find symbol|unimplemented|link/i;

function optionsOf({ launch }: ParsedLaunch, info?: SideInfo): string {
  return `${launch.options} ${info?.options ?? ""}`;
}

export function unmetNeed(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  if (!info) return undefined;
  const { launch, analysis } = parsed;
  const { capabilities } = info;
  const resource =
    missingImageFormat(launch, outcome.kernel) ??
    (capabilities && exceededMemory(parsed, capabilities, outcome.kernel));
  if (outcome.status === "ok") return resource;
  const isBuildRefused = outcome.status === "refused" && outcome.stage === "build";
  // A compiler also refuses what stands in a function that nothing calls.
  const feature = missingFeature(analysis, isBuildRefused ? nodesOf(analysis.program) : reachableNodes(parsed), info);
  const version = isBuildRefused ? languageVersionOf(optionsOf(parsed, info)) : undefined;
  const isUnlisted = version !== undefined && capabilities?.languageVersions.includes(version) === false;
  if (feature || isUnlisted) return feature ?? `it does not offer OpenCL C ${version}`;
  const tooNew = isBuildRefused && newerConstruct(analysis, version ?? capabilities?.languageVersions.at(-1));
  if (tooNew) return tooNew;
  if (outcome.stage === "build" && !isBuildRefused) return resource;
  // NVIDIA and rusticl run larger groups than they report for a kernel. One that they have taken must work.
  const isTaken = outcome.status !== "refused" || /cl(Finish|EnqueueRead)/.test(outcome.log);
  const kernel = isTaken ? undefined : outcome.kernel;
  const size = isBuildRefused ? undefined : exceededGroupSize(launch, { info, kernel });
  return size ?? resource ?? (capabilities && lowMemory(parsed, capabilities));
}

export function allowedFailure(outcome: Outcome, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  const unmet = unmetNeed(outcome, parsed, info);
  if (unmet || outcome.status === "ok" || outcome.status === "timeout") return unmet;
  const inline = unlinkedInline(outcome.log, parsed);
  if (inline)
    return `${inline.name} is \`inline\` with no \`static\` or \`extern\`, so it need not link. Make it \`static inline\``;
  return outcome.status === "refused" ? allowedRefusal(outcome, parsed, info) : undefined;
}

function allowedRefusal(refusal: Refusal, parsed: ParsedLaunch, info?: SideInfo): string | undefined {
  const { launch, analysis } = parsed;
  const isUniform = launch.local?.every((size, axis) => launch.global[axis] % size === 0);
  const sizeIsPromised = isUniform && info?.capabilities && refusal.kernel?.maxWorkGroupSize;
  const known = REASON_FOR_ERROR.find(([error]) => error.test(refusal.error));
  if (known && !(sizeIsPromised && /WORK_(GROUP|ITEM)_SIZE/.test(refusal.error))) return known[1];
  const { problems, program } = analysis;
  if (isRecursive(program)) return "OpenCL C forbids recursion";
  const invalid = problems.find(({ severity }) => severity === "error");
  if (invalid) return `it is not valid OpenCL C: ${invalid.message}`;
  const error = firstError(refusal.log);
  if (namesMissingFeature(error, refusal.log, parsed, info)) return `it lacks a feature (${error.trim()})`;
  return /-Werror\b/.test(`${optionsOf(parsed, info)} ${refusal.log}`)
    ? "-Werror makes an error of a warning"
    : undefined;
}

/** For features that we cannot see in the source. One that the device reports is not missing, whatever the log says. */
function namesMissingFeature(error: string, log: string, parsed: ParsedLaunch, info?: SideInfo): boolean {
  const foreign = parsed.analysis.problems.some(({ severity }) => severity === "unknown");
  const undeclared = UNDECLARED.exec(error)?.[1];
  if (undeclared) {
    const isOld = /^1\.[01]$/.test(languageVersionOf(optionsOf(parsed, info)) ?? "");
    return foreign || isOld || (info?.capabilities ? CONDITIONAL : OPTIONAL).test(undeclared);
  }
  const named = /requires (?:the )?(cl_\w+|__opencl_c_\w+) support/.exec(error)?.[1];
  if (named && [...(info?.extensions ?? []), ...(info?.capabilities?.features ?? [])].includes(named)) return false;
  return (foreign && /\basm\b/.test(log)) || MISSING_FEATURE.test(error);
}

/** In C99, `inline` alone gives no external definition, so a call that the compiler does not inline has no target. */
function unlinkedInline(log: string, { analysis }: ParsedLaunch): FunctionDeclaration | undefined {
  if (!UNRESOLVED.test(log)) return undefined;
  const functions = analysis.program.body.filter((node) => node.kind === "Function");
  const isBareInline = ({ specifiers }: FunctionDeclaration) => specifiers.length === 1 && specifiers[0] === "inline";
  const defined = new Set(functions.filter((node) => !isBareInline(node)).map(({ name }) => name));
  const words = log.match(/[\w$]+/g) ?? [];
  const isNamed = (name: string) => words.some((word) => word === name || word.startsWith(`_Z${name.length}${name}`));
  return functions.find(({ name }) => !defined.has(name) && isNamed(name));
}

function isRecursive(program: Program): boolean {
  const definitions = program.body.filter((node) => node.kind === "Function").filter(({ body }) => body);
  const calls = new Map(definitions.map((node) => [node.name, nodesOf(node).filter((part) => part.kind === "Call")]));
  // Functions that call none of those left are taken away. Only cycles stay.
  for (let before = Infinity; calls.size < before; ) {
    before = calls.size;
    for (const [name, made] of calls) if (!made.some(({ callee }) => calls.has(callee))) calls.delete(name);
  }
  return calls.size > 0;
}
