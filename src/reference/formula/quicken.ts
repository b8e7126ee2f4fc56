// An expression that runs often gets a formula: a quick way through the case in which nothing is amiss.
// Whatever is unset, tainted, shared, denormal or out of bounds is left to the closures, which start again.
import type { Expression } from "../../language/tree.js";
import type { Builder } from "../compile/builder.js";
import type { Evaluate } from "../runtime/frame.js";
import { evaluate } from "./evaluate.js";
import type { Formula } from "./formula.js";
import { isSupported, translate } from "./translate.js";

/** Making a formula takes about as long as this many evaluations by closures. */
const WORTHWHILE = 16;

const CANDIDATES: ReadonlySet<Expression["kind"]> = new Set([
  "Assign",
  "Binary",
  "Call",
  "Index",
  "Member",
  "Unary",
  "Update",
  "VectorLiteral",
]);

/** Compiles an expression, with a formula unless it is part of a larger one. */
export function quickened(b: Builder, node: Expression, used: boolean, compile: () => Evaluate): Evaluate {
  const { inFormula, sequencing } = b;
  const isCandidate = CANDIDATES.has(node.kind) && isSupported(b.typeOf(node));
  // These often turn out not to be formulas, while their operands are.
  const isOpen = node.kind === "Assign" || (node.kind === "Call" && b.unit.calleeOf(node) !== undefined);
  b.inFormula = isCandidate && !isOpen;
  const general = compile();
  b.inFormula = inFormula;
  return isCandidate && !inFormula && !sequencing ? withFormula(b, node, used, general) : general;
}

function withFormula(b: Builder, node: Expression, used: boolean, general: Evaluate): Evaluate {
  let wait = WORTHWHILE;
  let formula: Formula | undefined;
  return (frame) => {
    if (wait > 0 && --wait === 0) formula = translate(b, node, used);
    return (formula && evaluate(formula, frame)) ?? general(frame);
  };
}
