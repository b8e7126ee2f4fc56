import type { Node } from "../../../ir/tree.js";
import { nodesOf } from "../../../ir/walk.js";
import type { Builtin, CallSite, LanguageRuntime } from "../../../reference/language-runtime.js";
import type { FloatMode } from "../../../reference/numerics/error-model.js";
import type { ReferenceRequest } from "../../../reference/result.js";
import { frontend } from "../frontend.js";
import { stringBytes } from "../literals.js";
import { atomicFor } from "./atomics.js";
import { generateCall } from "./codegen/calls.js";
import { collectiveFor, isCollective } from "./collectives.js";
import { compilerBuiltinFor } from "./compiler-builtins.js";
import { checkImageAliasing, imageFor, samplerFromBits } from "./images.js";
import { printfFor } from "./printf.js";
import { pureFor } from "./pure-builtins.js";
import { atomicSumOf } from "./retry-loops.js";
import { subGroupQueryFor } from "./sub-group-queries.js";
import { vectorAccessFor } from "./vector-access.js";
import { workItemFor } from "./work-items.js";

const FAMILIES = [workItemFor, vectorAccessFor, atomicFor, imageFor, printfFor, subGroupQueryFor, compilerBuiltinFor];

function builtinFor(call: CallSite): Builtin | undefined {
  return FAMILIES.reduce<Builtin | undefined>((found, family) => found ?? family(call), undefined) ?? pureFor(call);
}

function effectOf(name: string): ReturnType<LanguageRuntime["effectOf"]> {
  if (name === "printf") return "prints";
  if (/^get_(global|local|group)_/.test(name)) return "work-item";
  return /^(vload|prefetch$|read_image|get_image|atomic_load)/.test(name) ? "reads" : undefined;
}

/** Clang's ways to ask for relaxed math in a part of the source. One of them relaxes the whole kernel here. */
const RELAXING_PRAGMA = /\b(reassociate|reciprocal)\s*\(\s*on|\beval_method\b|\bprecise\s*,\s*off/;
const RELAXING_OPTIONS = ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-ffast-math"];

function floatModeOf({ program, dialect, launch, embedded = false, unboundedUlps }: ReferenceRequest): FloatMode {
  const words = new Set(launch.options.split(/\s+/));
  const hasRelaxingOption = RELAXING_OPTIONS.some((option) => words.has(option));
  const relaxed =
    hasRelaxingOption || nodesOf(program).some((node) => node.kind === "Pragma" && RELAXING_PRAGMA.test(node.text));
  return {
    relaxed,
    coarseBuiltins: hasRelaxingOption && dialect.version < 200,
    embedded,
    finiteOnly: relaxed || embedded || words.has("-cl-finite-math-only"),
    unsignedZeros: relaxed || embedded || words.has("-cl-no-signed-zeros"),
    flushesDoubles: relaxed || words.has("-cl-denorms-are-zero"),
    mad: relaxed || words.has("-cl-mad-enable") || words.has("-ffp-contract=fast"),
    divisionUlps: { half: relaxed || embedded ? 2.5 : 1, float: embedded ? 3 : 2.5, double: relaxed ? 2.5 : 0 },
    unboundedUlps,
  };
}

function contractionBy(node: Node): boolean | undefined {
  if (node.kind !== "Pragma") return undefined;
  const setting = /\bFP_CONTRACT\s+(\w+)|\bcontract\s*\(\s*(\w+)/.exec(node.text);
  if (setting) return setting[1] !== "OFF" && setting[2] !== "off";
  // It resets contraction, or restores a state that we do not keep.
  return /^\s*float_control\b/.test(node.text) || undefined;
}

export const runtime: LanguageRuntime = {
  ...frontend,
  rules: {
    signedOverflowWraps: false,
    divisionIsTotal: false,
    variablesStartAtZero: false,
    evaluatesLeftToRight: false,
    arraysAreValues: false,
    storesKeepPadding: false,
    laneStoresWriteVector: false,
    testsGiveBools: false,
    accessesAreAligned: false,
  },
  wording: { workItem: "work-item", workGroup: "work-group", lane: "lane", hints: {} },
  floatModeOf,
  contractionBy,
  requiredSizes({ attributes }, analysis) {
    const sizes = (attribute: string): number[] | undefined =>
      attributes.find(({ name }) => name === attribute)?.args.map((arg) => Number(analysis.constantOf(arg) ?? 1));
    return { local: sizes("reqd_work_group_size"), subGroupSize: sizes("intel_reqd_sub_group_size")?.[0] };
  },
  checkArguments: checkImageAliasing,
  builtinFor,
  generateCall,
  isCollective,
  isBarrier: (name) => name === "barrier" || name === "work_group_barrier",
  collectiveFor,
  effectOf,
  atomicSumOf,
  stringBytes,
  samplerFromBits,
};
