import { BINARY_LEVEL, COMPARISONS } from "../../ir/operators.js";
import type { BinaryOperator } from "../../ir/tree.js";

/** Whether WGSL lets an operand with the operator `inner` stand without parentheses on one side of `outer`. */
export function mayNest(outer: BinaryOperator, inner: BinaryOperator, side: "left" | "right"): boolean {
  switch (outer) {
    case "<<":
    case ">>":
      return false;
    case "&":
    case "|":
    case "^":
      return inner === outer && side === "left";
    case "&&":
    case "||":
      return inner === outer ? side === "left" : BINARY_LEVEL[inner] >= BINARY_LEVEL["=="];
    default:
      if (outer in COMPARISONS) return BINARY_LEVEL[inner] >= BINARY_LEVEL["<<"];
      return BINARY_LEVEL[inner] >= BINARY_LEVEL[outer] + Number(side === "right");
  }
}
