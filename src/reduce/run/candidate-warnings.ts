// Names each kind of warning or tolerated fault. No candidate may have one that the best so far lacks.
import type { Analysis, Problem } from "../../ir/analysis.js";
import type { Frontend } from "../../ir/frontend.js";
import type { Node } from "../../ir/tree.js";
import { nodesOf } from "../../ir/walk.js";
import { compare } from "../../oracle/compare.js";
import type { Expectation } from "../../oracle/comparison-types.js";
import type { ReferenceRun } from "../../oracle/reference-run.js";
import { SIGNIFICANT_DIFFERENCE } from "../../oracle/value-tolerance.js";
import type { Symptom } from "../../oracle/verdict-types.js";

const PARTIAL = "not every work-group ends in time";
export const UNSET = "some of its output may hold anything";
export const VARIES = "its output varies between correct drivers";
const STORES_NOTHING = /^(printf|\w*[bB]arrier|\w*_fence)$/;

export function diagnosticOf({ severity, code, message }: Problem): string {
  return `${severity}: ${severity === "warning" ? code : message}`;
}

/** What the reference has not seen gets every diagnostic that it may have, so that seeing more never adds one. */
export function diagnosticsOfRun(run: ReferenceRun, allowed: readonly string[] = []): string[] {
  const { result, expectation, partial } = run;
  const notSeen = [PARTIAL, UNSET, VARIES, ...allowed];
  if (result.status === "fault") return [`fault: ${result.fault.kind}`];
  if (result.status === "unchecked") return [`unchecked: ${result.cause}`, ...notSeen];
  const kinds = result.toleratedFaults.map(({ kind }) => kind);
  // Faults and endless loops may hide in a construct that was skipped.
  if (result.unknown) return ["unchecked: unsupported", ...notSeen, ...kinds];
  if (partial) return [...notSeen, ...kinds];
  const unset = result.ignoreMask.some((bytes) => bytes?.some(Boolean));
  const lacksSamples = result.bounds !== undefined && result.hasUntriedChoices;
  const varies = unset || lacksSamples || (expectation && variesVisibly(expectation));
  return [...kinds, ...(unset ? [UNSET] : []), ...(varies ? [VARIES] : [])];
}

/** How many of these diagnostics a run with no bounds or samples shows. */
export function countWithoutSamples(diagnostics: ReadonlySet<string>): number {
  return diagnostics.size - Number(diagnostics.has(VARIES) && !diagnostics.has(UNSET));
}

/** Whether a reader who compares two correct drivers would see a difference. */
function variesVisibly(expectation: Expectation): boolean {
  const tolerance = SIGNIFICANT_DIFFERENCE / 2;
  const strict = { ...expectation, bounds: undefined, alternatives: [], signedZeros: false, tolerance };
  return expectation.alternatives.some((other) => {
    const { differing, printed } = compare(strict, other, true);
    return differing > 0 || printed !== undefined;
  });
}

/** False if the text holds nothing that could go wrong in this way. Code that never runs counts: a driver may run it. */
export function couldShow(symptom: Symptom | undefined, analysis: Analysis, frontend: Frontend): boolean {
  if (symptom?.kind !== "wrong-values" && symptom?.kind !== "wrong-printf") return true;
  const matters = (node: Node) => {
    if (node.kind === "Opaque" || node.kind === "OpaqueExpression") return true;
    return symptom.kind === "wrong-values"
      ? mayStore(node, analysis, frontend)
      : node.kind === "Call" && node.callee === "printf";
  };
  return nodesOf(analysis.program).some(matters);
}

function mayStore(node: Node, analysis: Analysis, frontend: Frontend): boolean {
  if (node.kind === "Call")
    return !analysis.declarationOf(node) && !frontend.isPureBuiltin(node.callee) && !STORES_NOTHING.test(node.callee);
  if (node.kind !== "Assign" && node.kind !== "Update") return false;
  const space = analysis.storageOf(node.target)?.space;
  return space !== "private" && space !== "local";
}
