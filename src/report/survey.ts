// The case on other devices.
import { plural } from "../case/message-text.js";
import { InputError } from "../errors.js";
import { describeSymptom } from "../oracle/classify-symptom.js";
import type { SideResult } from "../oracle/verdict-types.js";
import { type BugContext, inTime, NO_TIME } from "./bug-context.js";
import type { Inline } from "./document.js";
import type { Redact } from "./privacy.js";

/** A result, or why there was none. */
export type SurveyResult = SideResult | string;

/** Which part of a WebGPU side has the bug. */
export interface FaultyLayer {
  readonly layer: "compiler" | "driver" | "cannot tell";
  /** The evidence, in sentences. */
  readonly reason: string;
}

export interface Survey {
  /** The first row is the head, and the second is the wrong side's. */
  readonly table: readonly (readonly Inline[])[];
  /** What follows "It fails in 3 of 3 runs", such as ", and fails whether optimized or not". */
  readonly remark?: string;
  readonly layer?: FaultyLayer;
}

/** The work's result, or why it could not be done. */
export function orReason<Result>(work: Promise<Result>, { limits }: BugContext): Promise<Result | string> {
  return inTime(work, limits, NO_TIME).catch((error) => {
    if (error instanceof InputError) return error.message;
    throw error;
  });
}

export function describeResult(result: SurveyResult, { terms }: BugContext, redact: Redact): Inline {
  if (typeof result === "string") return `could not run: ${redact(result.split("\n")[0])}`;
  const { symptom, refusalReason, differing } = result;
  if (!symptom) return refusalReason ? `cannot run it: ${redact(refusalReason)}` : "right";
  if (symptom.kind === "hang" && symptom.limit === "time") return { strong: "does not end in time" };
  const isValues = symptom.kind === "wrong-values";
  return { strong: isValues ? plural(differing, "wrong value") : redact(describeSymptom(symptom, terms.kernel)) };
}
