import type { Analysis, Dialect, Problem } from "../../../ir/analysis.js";
import { isStackOverflow, remembering } from "../../../ir/analysis-cache.js";
import type { Program, TopLevel } from "../../../ir/tree.js";
import { UNKNOWN, VALUE_STORAGE } from "../types.js";
import { uniformityProblems } from "../uniformity/index.js";
import { Checker, type Global } from "./checker.js";
import { checkGlobal } from "./declarations.js";
import { checkDirectives } from "./directives.js";
import { checkEntryPoints, groupSizeOf, pipelineErrorsOf, resourcesOf } from "./entry-points.js";
import { deriveExpression } from "./expressions.js";
import { checkDeclaredName } from "./predeclared.js";

/** Resolves the names and types of any tree, however faulty. What is wrong with it is in `problems`. */
export const analyse = remembering(check);

function check(program: Program, dialect: Dialect): Analysis {
  const c = new Checker(program, dialect, { expression: deriveExpression, global: checkGlobal });
  const analysis = resultsOf(c);
  try {
    checkModule(c);
    if (c.problems.every(({ severity, code }) => severity === "warning" || code === "pipeline")) {
      for (const problem of uniformityProblems(analysis, c.overloads.keys())) c.problems.push(problem);
    }
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    c.unknown(program, "too-deep", "the program is nested too deeply to be checked");
  }
  return { ...analysis, problems: withoutDoubtfulErrors(c.problems) };
}

function resultsOf(c: Checker): Analysis {
  return {
    program: c.program,
    dialect: c.dialect,
    problems: c.problems,
    typeOf: (node) => c.infoOf(node).type,
    storageOf: (node) => c.infoOf(node).storage ?? (node.kind === "Variable" ? VALUE_STORAGE : undefined),
    operandTypeOf: (node) => c.operandTypes.get(node) ?? UNKNOWN,
    declarationOf: (node) => c.declarations.get(node),
    usesOf: (declaration) => c.uses.get(declaration) ?? [],
    mentionedBy: (node) => c.mentions.get(node) ?? [],
    overloadOf: (call) => c.overloads.get(call),
    swizzleOf: (node) => c.swizzles.get(node),
    constantOf: (node) => {
      const { value } = c.infoOf(node);
      return typeof value === "object" ? undefined : value;
    },
    initialisedBy: () => [],
    foldedOf: (node) => c.infoOf(node).value,
    resourcesOf: (kernel) => resourcesOf(c, kernel),
    groupSizeOf: (kernel) => groupSizeOf(c, kernel),
    pipelineErrorsOf: (kernel) => pipelineErrorsOf(c, kernel),
  };
}

function checkModule(c: Checker): void {
  const { body } = c.program;
  checkDirectives(c);
  const globals = body.map(globalIn);
  for (const node of globals) {
    if (!node || node.kind === "Assertion") continue;
    const name = node.kind === "RecordType" ? (node.tag ?? "") : node.name;
    checkDeclaredName(c, node, name);
    if (c.globals.has(name)) c.error(node, "redeclaration", `${name} is declared twice`);
    else c.globals.set(name, node);
  }
  for (const [i, node] of body.entries()) {
    const global = globals[i];
    c.place = node.at;
    if (global) c.checkGlobal(global);
    else if (node.kind === "Opaque") c.opaque(node);
    else if (node.kind !== "Pragma") c.foreign(node);
  }
  c.place = undefined;
  checkEntryPoints(c);
}

function globalIn(node: TopLevel): Global | undefined {
  if (node.kind === "TypeDeclaration")
    return node.type.kind === "RecordType" && node.type.keyword === "struct" ? node.type : undefined;
  return ["Function", "Variable", "Typedef", "Assertion"].includes(node.kind) ? (node as Global) : undefined;
}

/** What we do not understand may declare any name and lift any rule, so beside it no error is certain. */
function withoutDoubtfulErrors(problems: readonly Problem[]): readonly Problem[] {
  if (!problems.some(({ severity }) => severity === "unknown")) return problems;
  return problems.map((problem) => (problem.severity === "error" ? { ...problem, severity: "unknown" } : problem));
}
