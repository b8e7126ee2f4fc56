// Statements, and the analysis of their behaviours: the ways in which each may end.

import type {
  Assertion,
  Block,
  CaseClause,
  Continuing,
  Expression,
  For,
  Return,
  Statement,
  Switch,
  Variable,
} from "../../../ir/tree.js";
import type { Type } from "../../../ir/types.js";
import { type Behaviour, BREAK, CONTINUE, NEXT, RETURN, sequence } from "../behaviour.js";
import { typeName } from "../type-names.js";
import { BOOL, commonType, concretise, isInteger } from "../types.js";
import { checkExpressionStatement } from "./assignments.js";
import { checkAttributes } from "./attributes.js";
import { type Checker, CONST, type NodeInfo } from "./checker.js";
import { checkLimit } from "./limits.js";
import { checkValue, expectPhase, expectType, isUnknown, materialise } from "./values.js";
import { checkVariable, declareLocal } from "./variables.js";

/** What a statement stands in. */
export interface Enclosing {
  readonly result: Type;
  /** The loop that `continue` goes on with. */
  readonly loop?: { hasContinue: boolean };
  readonly canBreak?: boolean;
  readonly inContinuing?: boolean;
}

/** Checks statements in the present scope. Those that cannot be reached must be valid, but add no behaviour. */
export function checkStatements(c: Checker, body: readonly Statement[], enclosing: Enclosing): Behaviour {
  let behaviour = NEXT;
  for (const node of body) behaviour = sequence(behaviour, checkStatement(c, node, enclosing));
  return behaviour;
}

function checkBlock(c: Checker, node: Block, enclosing: Enclosing): Behaviour {
  checkAttributes(c, node, node.filters, "a statement");
  return c.inScope(() => checkStatements(c, node.body, enclosing));
}

function checkStatement(c: Checker, node: Statement, enclosing: Enclosing): Behaviour {
  c.place = node.at ?? c.place;
  checkLimit(c, node, c.scope?.depth ?? 0, "levels of nested statements");
  if (node.kind !== "Block" && "filters" in node) checkAttributes(c, node, node.filters, "a statement");
  switch (node.kind) {
    case "ExpressionStatement":
      checkExpressionStatement(c, node.expression);
      return NEXT;
    case "Variable":
      checkVariable(c, node);
      declareLocal(c, node);
      return NEXT;
    case "Block":
      return checkBlock(c, node, enclosing);
    case "If":
      checkCondition(c, node.condition);
      return (
        checkBlock(c, node.consequent, enclosing) | (node.alternate ? checkBlock(c, node.alternate, enclosing) : NEXT)
      );
    case "While":
      checkCondition(c, node.condition);
      return endOfLoop(c, node, BREAK | checkBlock(c, node.body, inLoop(enclosing)));
    case "For":
      return c.inScope(() => checkFor(c, node, enclosing));
    case "Switch":
      return checkSwitch(c, node, enclosing);
    case "Return":
      checkReturn(c, node, enclosing);
      return RETURN;
    case "Break":
      return enclosing.canBreak ? BREAK : misplaced(c, node, enclosing, "break", "a loop or a switch");
    case "Continue":
      if (!enclosing.loop) return misplaced(c, node, enclosing, "continue", "a loop");
      enclosing.loop.hasContinue = true;
      return CONTINUE;
    case "Discard":
      c.summary.restrictions.push({ node, what: "discard", stages: ["fragment"] });
      return NEXT;
    case "Assertion":
      checkAssertion(c, node);
      return NEXT;
    case "Opaque":
      c.opaque(node);
      return NEXT;
    default:
      c.foreign(node);
      return NEXT;
  }
}

/** It counts as a return, which causes no further error. */
function misplaced(
  c: Checker,
  node: Statement,
  { inContinuing }: Enclosing,
  keyword: string,
  owner: string,
): Behaviour {
  c.error(
    node,
    "control-flow",
    `${keyword} cannot ${inContinuing ? "leave a continuing block" : `stand outside ${owner}`}`,
  );
  return RETURN;
}

function checkCondition(c: Checker, node: Expression): NodeInfo {
  return expectType(c, node, checkValue(c, node), BOOL, "a condition");
}

export function checkAssertion(c: Checker, node: Assertion): void {
  const { value } = expectPhase(c, node, checkCondition(c, node.condition), CONST, "the condition of const_assert");
  if (value === 0) c.error(node, "assertion", "const_assert fails");
}

function checkReturn(c: Checker, node: Return, { result, inContinuing }: Enclosing): void {
  const value = node.value && checkValue(c, node.value);
  if (inContinuing) c.error(node, "control-flow", "return cannot stand in a continuing block");
  if (result.kind === "void") {
    if (value) c.error(node, "return", "a function with no return type cannot return a value");
  } else if (node.value && value) expectType(c, node.value, value, result, "the returned value");
  else if (result.kind !== "unknown") c.error(node, "return", `return needs a value of type ${typeName(result)}`);
}

function inLoop({ result, inContinuing }: Enclosing): Enclosing {
  return { result, inContinuing, loop: { hasContinue: false }, canBreak: true };
}

/** From the behaviours of a loop's parts to its own. */
function endOfLoop(c: Checker, node: Statement, parts: Behaviour): Behaviour {
  const behaviour = (parts & RETURN) | (parts & BREAK ? NEXT : 0);
  if (behaviour === 0) c.error(node, "control-flow", "the loop has no way to end");
  return behaviour || RETURN;
}

function checkFor(c: Checker, node: For, enclosing: Enclosing): Behaviour {
  const { init, condition, step, body } = node;
  const last = body.body.at(-1);
  const isPlainLoop = node.keyword === "loop" && init.length === 0 && !condition && !step;
  if (isPlainLoop && last?.kind === "Continuing")
    return endOfLoop(c, node, checkContinuedBody(c, body, last, enclosing));
  if (init.length > 1) c.error(node, "syntax", "a for loop has at most one initialiser");
  checkStatements(c, init, enclosing);
  if (condition) checkCondition(c, condition);
  if (step) checkExpressionStatement(c, step);
  return endOfLoop(c, node, (condition ? BREAK : 0) | checkBlock(c, body, inLoop(enclosing)));
}

/** The body of a `loop` that ends in `continuing`, in the loop's scope. */
function checkContinuedBody(c: Checker, body: Block, continuing: Continuing, enclosing: Enclosing): Behaviour {
  checkAttributes(c, body, body.filters, "a statement");
  const inner = inLoop(enclosing);
  const bypassed: Variable[] = [];
  let behaviour = NEXT;
  for (const node of body.body.slice(0, -1)) {
    if (node.kind === "Variable" && inner.loop?.hasContinue) bypassed.push(node);
    behaviour = sequence(behaviour, checkStatement(c, node, inner));
  }
  const countUses = (variable: Variable) => c.uses.get(variable)?.length;
  const usesBefore = bypassed.map(countUses);
  checkAttributes(c, continuing.body, continuing.body.filters, "a statement");
  c.inScope(() => {
    checkStatements(c, continuing.body.body, { result: enclosing.result, inContinuing: true });
    if (continuing.breakIf) checkCondition(c, continuing.breakIf);
  });
  for (const variable of bypassed.filter((variable, i) => countUses(variable) !== usesBefore[i]))
    c.error(variable, "control-flow", `a continue bypasses ${variable.name}, which the continuing block uses`);
  return continuing.breakIf && behaviour !== RETURN ? behaviour | BREAK : behaviour;
}

function checkSwitch(c: Checker, node: Switch, enclosing: Enclosing): Behaviour {
  const clauses: CaseClause[] = [];
  for (const clause of node.body.body) {
    if (clause.kind === "CaseClause" && (clause.isDefault || clause.values.length > 0)) clauses.push(clause);
    else c.foreign(clause);
  }
  checkAttributes(c, node.body, node.body.filters, "a statement");
  checkSelectors(
    c,
    node,
    clauses.flatMap(({ values }) => values),
  );
  const defaults = clauses.filter(({ isDefault }) => isDefault).length;
  if (defaults !== 1) c.error(node, "switch", `a switch must have one default clause, not ${defaults}`);
  const inner = { ...enclosing, canBreak: true };
  const behaviour = clauses.reduce((all, { body }) => all | checkBlock(c, body, inner), 0);
  return behaviour & BREAK ? (behaviour & ~BREAK) | NEXT : behaviour || NEXT;
}

function checkSelectors(c: Checker, node: Switch, cases: readonly Expression[]): void {
  checkLimit(c, node, cases.length + 1, "case selectors");
  const selector = checkValue(c, node.value);
  const values = cases.map((value) => expectPhase(c, value, checkValue(c, value), CONST, "a case selector"));
  if (isUnknown(selector) || values.some(isUnknown)) return;
  const common = commonType([selector, ...values].map(({ type }) => type));
  if (!common || !isInteger(common)) {
    c.error(node, "type", "a switch's selector and its cases must be all i32 or all u32");
    return;
  }
  const type = concretise(common);
  materialise(c, node.value, selector, type);
  const seen = new Set<unknown>();
  for (const [i, info] of values.entries()) {
    const { value } = materialise(c, cases[i], info, type);
    if (value !== undefined && seen.has(value)) c.error(cases[i], "switch", `the switch has two cases for ${value}`);
    seen.add(value);
  }
}
