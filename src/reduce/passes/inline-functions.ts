import type { Block, Call, Expression, FunctionDeclaration, Node, Return, Statement, Variable } from "../../ir/tree.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { fits, isDiscarded, lanesIn } from "../edits/expression-context.js";
import { assign, freshName, mutable, name, variable } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { renumbered } from "../edits/rewrite-tree.js";

/** Puts a function's body in the place of its only call, or its one expression in the place of every call. */
export const inlineFunctions: Pass = {
  title: "inline functions",
  *propose(context) {
    for (const fn of context.all("Function")) {
      const calls = context.callsOf(fn);
      if (!fn.body || fn === context.kernel || calls.length === 0) continue;
      if (calls.some((call) => call.args.length !== fn.params.length || context.contains(fn, call))) continue;
      const [only] = fn.body.body;
      const isFormula = only?.kind === "Return" && fn.params.every((param) => isFixed(context, param));
      if (isFormula && only.value) yield* everywhere(context, fn, only.value);
      else if (calls.length === 1) yield* intoCaller(context, fn, fn.body, calls[0]);
    }
  },
};

/** Whether a variable keeps its first value, as far as its own uses tell. */
export function isFixed(context: PassContext, declared: Variable): boolean {
  return context.uses(declared).every((use) => context.isRead(use));
}

/** `value`, with a cast if it could not otherwise stand in for `place`. It may be a copy of `original`. */
export function converted(context: PassContext, value: Expression, place: Node, original = value): Expression {
  const type = context.typeOf(place);
  const given = context.typeOf(original);
  return type.kind !== "numeric" || (lanesIn(given) === type.lanes && fits(context, place, given))
    ? value
    : context.syntax.conversion(type, value);
}

function* everywhere(context: PassContext, fn: FunctionDeclaration, formula: Expression): Generator<Edit> {
  let gain = context.size(fn);
  const changes = context.callsOf(fn).map((call): NodeChange => {
    const bindings = fn.params.flatMap((param, index) =>
      context.uses(param).map((use): NodeChange => [use, converted(context, call.args[index], use)]),
    );
    const sizes = fn.params.map((param, index) => context.uses(param).length * (context.size(call.args[index]) - 1));
    gain += context.size(call) - sizes.reduce((a, b) => a + b, context.size(formula));
    return [call, converted(context, renumbered(formula, new Map(bindings)), call, formula)];
  });
  if (gain > 0) yield { on: fn, changes: [...changes, ...withoutFunction(context, fn)], gain, risk: 0.1 };
}

function* intoCaller(context: PassContext, fn: FunctionDeclaration, body: Block, call: Call): Generator<Edit> {
  const [site, caller] = [context.statementOf(call), context.functionOf(call)];
  const returns = context.within(body).filter((node) => node.kind === "Return");
  const tails = tailReturns(body);
  if (!site || !caller || returns.length > tails.length) return;

  const taken = context.namesIn(caller);
  const changes = withoutFunction(context, fn);
  const rename = (declared: Variable): Variable => {
    const fresh = freshName(declared.name || "unused", taken);
    for (const use of context.uses(declared)) changes.push([use, { ...use, name: fresh } as Node]);
    return { ...declared, name: fresh };
  };
  const prologue = fn.params.flatMap((param, index): Statement[] => {
    const argument = call.args[index];
    if (!isFixed(context, param) || !isAtom(argument)) return [context.syntax.local(rename(param), argument)];
    for (const use of context.uses(param)) changes.push([use, converted(context, argument, use)]);
    return [];
  });
  for (const local of context.within(body)) {
    if (local.kind === "Variable" && taken.has(local.name)) changes.push([local, rename(local)]);
  }

  const last = body.body.at(-1);
  const discarded = context.parent(call).kind === "ExpressionStatement" && isDiscarded(context, call);
  if (last?.kind === "Return" && last.value) {
    changes.push([last, []], [call, converted(context, last.value, call)]);
  } else if (discarded) {
    changes.push([context.parent(call), []], ...tails.map((tail): NodeChange => [tail, []]));
  } else {
    const result = freshName("result", taken);
    prologue.push(variable(result, mutable(fn.result)));
    changes.push([call, name(result)]);
    for (const tail of tails) changes.push([tail, tail.value ? assign(name(result), tail.value) : []]);
  }
  // It gains more than it removes, since other passes see further in one function than across two.
  const gain = context.size(fn) - context.size(body) + 4 + context.size(body) / 5;
  yield { on: fn.result, changes, before: [site, [...prologue, ...body.body]], gain, risk: 0.1 };
}

function withoutFunction(context: PassContext, fn: FunctionDeclaration): NodeChange[] {
  return context.declarationsOf(fn).map((declaration) => [declaration, []]);
}

function isAtom(node: Expression): boolean {
  return node.kind === "Name" || (node.kind === "Unary" && node.operator === "&" && node.operand.kind === "Name");
}

/** The returns after which the function would end anyway. */
function tailReturns(block: Block | undefined): Return[] {
  const last = block?.body.at(-1);
  if (last?.kind === "If") return [...tailReturns(last.consequent), ...tailReturns(last.alternate)];
  if (last?.kind === "Block") return tailReturns(last);
  return last?.kind === "Return" ? [last] : [];
}
