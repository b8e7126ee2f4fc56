import type { BinaryOperator } from "./tree.js";

/** How tightly each kind of expression binds. */
export const LEVEL = { comma: 1, assignment: 2, conditional: 3, logicalOr: 4, unary: 14, postfix: 15 } as const;

export const BINARY_LEVEL: Readonly<Record<BinaryOperator, number>> = {
  ",": LEVEL.comma,
  "||": LEVEL.logicalOr,
  "&&": 5,
  "|": 6,
  "^": 7,
  "&": 8,
  "==": 9,
  "!=": 9,
  "<": 10,
  ">": 10,
  "<=": 10,
  ">=": 10,
  "<<": 11,
  ">>": 11,
  "+": 12,
  "-": 12,
  "*": 13,
  "/": 13,
  "%": 13,
};
