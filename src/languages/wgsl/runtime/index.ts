import type { Expression } from "../../../ir/tree.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { argumentsOf, evaluateAll } from "../../../reference/compile/calls.js";
import type { LanguageRuntime, Wording } from "../../../reference/language-runtime.js";
import type { FloatMode } from "../../../reference/numerics/error-model.js";
import type { ReferenceRequest } from "../../../reference/result.js";
import type { Evaluate } from "../../../reference/runtime/frame.js";
import { frontend } from "../frontend.js";
import { atomicFor } from "./atomics.js";
import { barrierFor, isBarrier, isCollective } from "./barriers.js";
import { isModerate } from "./basic-functions.js";
import { generateCall, generateExpression } from "./codegen.js";
import { compositeCall } from "./composite-calls.js";
import { arrayLengthFor } from "./composites.js";
import { constantOf, foldedOf } from "./constants.js";
import { numericConstructor } from "./constructors.js";
import { inputsOf } from "./inputs.js";
import { numericFor } from "./numeric-calls.js";
import { operatorFor } from "./operators.js";
import { textureFor } from "./textures.js";

const WORDING: Wording = {
  workItem: "invocation",
  workGroup: "workgroup",
  lane: "component",
  causes: {
    unbounded: "an operation with no error bound (such as linear filtering, or sin beyond ±π)",
    nonFinite: "an overflow, a NaN or an infinity, for which WGSL promises no value",
  },
  hints: {
    "out-of-bounds":
      "Check the index against the length, with arrayLength for a runtime-sized array. " +
      "A device may clamp such an index, read zero or drop the store.",
    "image-bounds": "Check the coordinates against textureDimensions. A device may give zero or any texel.",
    "data-race":
      "Within a workgroup, put workgroupBarrier() between accesses to workgroup memory, storageBarrier() between those " +
      "to a buffer, and textureBarrier() between those to a texture. Between workgroups, use atomics or separate " +
      "dispatches. A store to one component of a vector may write all of it.",
    "barrier-divergence": "Every invocation of a workgroup must reach the same barrier, equally often.",
  },
};

function floatModeOf({ unboundedUlps }: ReferenceRequest): FloatMode {
  return {
    relaxed: true,
    anyRounding: true,
    clampsConversions: true,
    embedded: false,
    finiteOnly: true,
    // Outputs are compared without the sign of zero, and only its bits can show it otherwise: see `bitcast`.
    unsignedZeros: false,
    flushesDoubles: false,
    mad: true,
    divisionUlps: { half: 2.5, float: 2.5 },
    boundsQuotient: isModerate,
    unboundedUlps,
  };
}

function expressionFor(b: Builder, node: Expression): Evaluate | undefined {
  const folded = foldedOf(b.analysis, node);
  if (folded) return constantOf(b, node, b.typeOf(node), folded);
  const overload = node.kind === "Call" && b.analysis.overloadOf(node);
  if (!overload) return undefined;
  if (overload.name === "construct" && overload.result.kind === "numeric")
    return numericConstructor(b, node, overload, overload.result);
  const call = compositeCall(b, node, overload);
  const args = call && evaluateAll(argumentsOf(b, node.args, overload.params));
  return args && ((frame) => call(frame, args(frame)));
}

export const runtime: LanguageRuntime = {
  ...frontend,
  rules: {
    signedOverflowWraps: true,
    divisionIsTotal: true,
    variablesStartAtZero: true,
    evaluatesLeftToRight: true,
    arraysAreValues: true,
    storesKeepPadding: true,
    laneStoresWriteVector: true,
    testsGiveBools: true,
    accessesAreAligned: true,
  },
  wording: WORDING,
  floatModeOf,
  inputsOf,
  expressionFor,
  operatorFor,
  builtinFor: (call) => arrayLengthFor(call) ?? atomicFor(call) ?? textureFor(call) ?? numericFor(call),
  generateExpression,
  generateCall,
  isCollective,
  isBarrier,
  collectiveFor: barrierFor,
  effectOf: (name) => (/^(arrayLength|atomicLoad|texture(?!Store))/.test(name) ? "reads" : undefined),
};
