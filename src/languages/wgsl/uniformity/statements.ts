// The uniformity of control flow. Statements that cannot be reached do not count.
import type { Continuing, Expression, For, If, Statement, Switch, Variable, While } from "../../../ir/tree.js";
import { nodesOf } from "../../../ir/walk.js";
import { type Behaviour, BREAK, CONTINUE, NEXT, RETURN, sequence } from "../behaviour.js";
import type { Stores } from "./contents.js";
import { argumentOf, evaluate, isView, rvalue } from "./expressions.js";
import { needing, type Vertex } from "./graph.js";
import type { FunctionState } from "./state.js";

/** The paths that lead from a mark to one point. */
interface Target {
  readonly mark: number;
  readonly paths: Stores[];
}

/** The end of the nearest loop or switch, and the end of the nearest loop's iteration. */
interface Jumps {
  readonly breaks: Target;
  readonly continues: Target;
}

function targetFrom(f: FunctionState): Target {
  return { mark: f.contents.mark(), paths: [] };
}

function jump(f: FunctionState, { mark, paths }: Target): void {
  paths.push(f.contents.storesSince(mark));
}

function arrive(f: FunctionState, { mark, paths }: Target): void {
  f.contents.merge(mark, paths);
}

export function analyseBody(f: FunctionState, body: Statement): void {
  if (statement(f, body, { breaks: targetFrom(f), continues: targetFrom(f) }) & NEXT) leave(f);
}

function statements(f: FunctionState, body: readonly Statement[], jumps: Jumps): Behaviour {
  let behaviour = NEXT;
  for (const node of body) {
    if (behaviour & NEXT && node.kind !== "Continuing") behaviour = sequence(behaviour, statement(f, node, jumps));
  }
  return behaviour;
}

function statement(f: FunctionState, node: Statement, jumps: Jumps): Behaviour {
  const { severities } = f;
  if ("filters" in node && node.filters) f.filter(node.filters);
  const behaviour = filteredStatement(f, node, jumps);
  f.severities = severities;
  return behaviour;
}

function filteredStatement(f: FunctionState, node: Statement, jumps: Jumps): Behaviour {
  switch (node.kind) {
    case "Block":
      return statements(f, node.body, jumps);
    case "CaseClause":
      return statement(f, node.body, jumps);
    case "Variable":
      declare(f, node);
      return NEXT;
    case "ExpressionStatement":
      evaluate(f, node.expression);
      return NEXT;
    case "If":
      return ifStatement(f, node, jumps);
    case "Switch":
      return switchStatement(f, node, jumps);
    case "For":
    case "While":
      if (node.kind === "For") statements(f, node.init, jumps);
      return loop(f, node);
    case "Break":
      jump(f, jumps.breaks);
      return BREAK;
    case "Continue":
      jump(f, jumps.continues);
      return CONTINUE;
    case "Return":
      if (node.value) f.result.needs.push(rvalue(f, node.value));
      leave(f);
      return RETURN;
    default:
      return NEXT;
  }
}

function declare(f: FunctionState, node: Variable): void {
  const value = node.init ? argumentOf(f, node.init) : f.flow;
  if (node.keyword) f.values.set(node, value);
  else f.contents.set(node, value as Vertex);
}

function leave(f: FunctionState): void {
  for (const [param, output] of f.outputs) output.needs.push(f.contents.get(param) ?? f.flow);
}

/** Runs one of some bodies. Invocations meet again after them only if none jumps further. */
function branch(
  f: FunctionState,
  selector: Vertex,
  bodies: readonly Statement[],
  jumps: Jumps,
  isSwitch: boolean,
): Behaviour {
  const [flow, end] = [f.flow, targetFrom(f)];
  const inner = isSwitch ? { ...jumps, breaks: end } : jumps;
  const flows: Vertex[] = [];
  let behaviour: Behaviour = 0;
  for (const body of bodies) {
    f.flow = selector;
    f.contents.undo(end.mark);
    const own = statement(f, body, inner);
    if (own & NEXT) jump(f, end);
    flows.push(f.flow);
    behaviour |= own;
  }
  if (isSwitch && behaviour & BREAK) behaviour = (behaviour & ~BREAK) | NEXT;
  arrive(f, end);
  f.flow = behaviour === NEXT ? flow : { needs: flows };
  return behaviour;
}

const EMPTY: Statement = { kind: "Block", body: [] };

function ifStatement(f: FunctionState, { condition, consequent, alternate }: If, jumps: Jumps): Behaviour {
  return branch(f, rvalue(f, condition), [consequent, alternate ?? EMPTY], jumps, false);
}

function switchStatement(f: FunctionState, { value, body }: Switch, jumps: Jumps): Behaviour {
  const selector = rvalue(f, value);
  f.filter(body.filters ?? []);
  return branch(f, selector, body.body, jumps, true);
}

function loop(f: FunctionState, node: For | While): Behaviour {
  const before = f.flow;
  // The start of an iteration. It needs the end of the one before, once that is known.
  const startFlow = needing(before);
  const start = new Map([...namedIn(f, node)].map(([variable, held]) => [variable, needing(held)]));
  f.flow = startFlow;
  for (const [variable, held] of start) f.contents.set(variable, held);
  const jumps = { breaks: targetFrom(f), continues: targetFrom(f) };

  let behaviour = node.condition ? mayBreak(f, node.condition, jumps) : NEXT;
  behaviour = sequence(behaviour, statement(f, node.body, jumps));
  if (behaviour & (NEXT | CONTINUE)) {
    if (behaviour & NEXT) jump(f, jumps.continues);
    arrive(f, jumps.continues);
    const last = node.body.body.at(-1);
    if (last?.kind === "Continuing") {
      f.filter(node.body.filters ?? []);
      behaviour |= continuing(f, last, jumps);
    }
    if (node.kind === "For" && node.step) evaluate(f, node.step);
    startFlow.needs.push(f.flow);
    for (const [variable, held] of f.contents.storesSince(jumps.continues.mark)) start.get(variable)?.needs.push(held);
  }
  arrive(f, jumps.breaks);
  if (!(behaviour & RETURN)) f.flow = before;
  return (behaviour & RETURN) | (behaviour & BREAK ? NEXT : 0);
}

/** The contents of the variables that a loop names, or names a pointer into. It can change no other. */
function namedIn(f: FunctionState, node: For | While): Stores {
  const named = new Map<Variable, Vertex>();
  for (const part of nodesOf(node)) {
    const operand = part.kind === "Name" && evaluate(f, part);
    if (!operand || !isView(operand)) continue;
    const held = f.contents.get(operand.root);
    if (held) named.set(operand.root, held);
  }
  return named;
}

function continuing(f: FunctionState, { body, breakIf }: Continuing, jumps: Jumps): Behaviour {
  f.filter(body.filters ?? []);
  const behaviour = statements(f, body.body, jumps);
  return breakIf ? mayBreak(f, breakIf, jumps) : behaviour;
}

/** A condition that decides whether the loop ends here. */
function mayBreak(f: FunctionState, condition: Expression, jumps: Jumps): Behaviour {
  f.flow = rvalue(f, condition);
  jump(f, jumps.breaks);
  return NEXT | BREAK;
}
