import type { Analysis, Dialect } from "../../../ir/analysis.js";
import { isStackOverflow, remembering } from "../../../ir/analysis-cache.js";
import type { Program } from "../../../ir/tree.js";
import { Checker } from "./checker.js";
import { derive } from "./expressions.js";
import { checkCallGraph } from "./functions.js";
import { checkStatements } from "./statements.js";
import { UNKNOWN } from "./type-rules.js";

/** Resolves the names and types of any tree, however faulty. What is wrong with it is in `problems`. */
export const analyse = remembering(check);

function check(program: Program, dialect: Dialect): Analysis {
  const c = new Checker(program, dialect, derive);
  try {
    checkStatements(c, program.body, {});
    checkCallGraph(c);
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    c.unknown(program, "too-deep", "the program is nested too deeply to be checked");
  }
  return {
    program,
    dialect,
    problems: c.problems,
    typeOf: (node) => c.infoOf(node).type,
    storageOf: (node) => (node.kind === "Field" ? undefined : c.infoOf(node).storage),
    operandTypeOf: (node) => c.operandTypes.get(node) ?? UNKNOWN,
    declarationOf: (node) => c.declarationOf(node),
    usesOf: (declaration) => c.entities.get(declaration)?.uses ?? [],
    mentionedBy: (node) => c.mentions.get(node) ?? [],
    overloadOf: (call) => c.overloads.get(call),
    swizzleOf: (node) => c.swizzles.get(node),
    constantOf: (node) => {
      const { value, exact, storage } = c.infoOf(node);
      return exact && !storage ? value : undefined;
    },
    initialisedBy: (list) => c.initialised.get(list) ?? [],
  };
}
