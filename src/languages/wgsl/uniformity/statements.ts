// The uniformity of control flow. Statements that cannot be reached do not count.
import type { Continuing, Expression, For, If, Statement, Switch, Variable, While } from "../../../ir/tree.js";
import { type Behaviour, BREAK, CONTINUE, NEXT, RETURN, sequence } from "../behaviour.js";
import { argumentOf, evaluate, rvalue } from "./expressions.js";
import { needing, type Vertex } from "./graph.js";
import type { Contents, FunctionState } from "./state.js";

/** The contents at each jump to the end of the nearest loop or switch, and to the next iteration. */
interface Jumps {
  readonly breaks: Contents[];
  readonly continues: Contents[];
}

export function analyseBody(f: FunctionState, body: Statement): void {
  if (statement(f, body, { breaks: [], continues: [] }) & NEXT) leave(f);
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
      return loop(f, node);
    case "Break":
      jumps.breaks.push(new Map(f.contents));
      return BREAK;
    case "Continue":
      jumps.continues.push(new Map(f.contents));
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
  const { flow, contents } = f;
  const inner = isSwitch ? { ...jumps, breaks: [] } : jumps;
  const [flows, ends]: [Vertex[], Contents[]] = [[], []];
  let behaviour: Behaviour = 0;
  for (const body of bodies) {
    f.flow = selector;
    f.contents = new Map(contents);
    const own = statement(f, body, inner);
    if (own & NEXT) ends.push(f.contents);
    flows.push(f.flow);
    behaviour |= own;
  }
  if (isSwitch && behaviour & BREAK) behaviour = (behaviour & ~BREAK) | NEXT;
  f.merge(isSwitch ? [...ends, ...inner.breaks] : ends);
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
  const jumps: Jumps = { breaks: [], continues: [] };
  if (node.kind === "For") statements(f, node.init, jumps);
  const before = f.flow;
  // The start of an iteration. It needs the end of the one before, once that is known.
  const startFlow = needing(before);
  const start: Contents = new Map([...f.contents].map(([variable, held]) => [variable, needing(held)]));
  f.flow = startFlow;
  f.contents = new Map(start);

  let behaviour = node.condition ? mayBreak(f, node.condition, jumps) : NEXT;
  behaviour = sequence(behaviour, statement(f, node.body, jumps));
  if (behaviour & (NEXT | CONTINUE)) {
    f.merge(behaviour & NEXT ? [f.contents, ...jumps.continues] : jumps.continues);
    const last = node.body.body.at(-1);
    if (last?.kind === "Continuing") {
      f.filter(node.body.filters ?? []);
      behaviour |= continuing(f, last, jumps);
    }
    if (node.kind === "For" && node.step) evaluate(f, node.step);
    startFlow.needs.push(f.flow);
    for (const [variable, held] of f.contents) start.get(variable)?.needs.push(held);
  }
  f.merge(jumps.breaks);
  if (!(behaviour & RETURN)) f.flow = before;
  return (behaviour & RETURN) | (behaviour & BREAK ? NEXT : 0);
}

function continuing(f: FunctionState, { body, breakIf }: Continuing, jumps: Jumps): Behaviour {
  f.filter(body.filters ?? []);
  const behaviour = statements(f, body.body, jumps);
  return breakIf ? mayBreak(f, breakIf, jumps) : behaviour;
}

/** A condition that decides whether the loop ends here. */
function mayBreak(f: FunctionState, condition: Expression, jumps: Jumps): Behaviour {
  f.flow = rvalue(f, condition);
  jumps.breaks.push(new Map(f.contents));
  return NEXT | BREAK;
}
