import type { Assign, Node, Variable } from "../../ir/tree.js";
import { sameType } from "../../ir/types.js";
import { wellTyped } from "../edits/apply-edits.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { fits, isDiscarded, lanesIn, valuesIn } from "../edits/expression-context.js";
import { name } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";
import { converted, isFixed } from "./inline-functions.js";
import { observedLiteral } from "./replace-with-constants.js";
import { withoutParameter } from "./simplify-signatures.js";

/** Removes a variable or a store by putting its value where it is read. */
export const inlineVariables: Pass = {
  title: "inline variables",
  *propose(context) {
    for (const variable of context.all("Variable")) {
      if (context.uses(variable).length === 0) continue;
      yield* inlined(context, variable);
      yield* inlinedInAssignment(context, variable);
      yield* readsAsConstants(context, variable);
      yield* declaredLater(context, variable);
    }
    for (const store of context.all("Assign")) yield* forwarded(context, store);
  },
};

/** Lets one variable or argument do the work of two, or stand for an expression. */
export const reuseVariables: Pass = {
  title: "reuse variables",
  *propose(context) {
    for (const variable of context.all("Variable")) yield* wellTyped(context, merged(context, variable));
    for (const node of valuesIn(context)) {
      if (isDiscarded(context, node) || context.weight(node) < 3 || context.observed(node)?.invariant) continue;
      if (context.analysis.constantOf(node) !== undefined) continue;
      const text = context.print(node);
      const others = context.variablesAt(node).filter((other) => fits(context, node, context.typeOf(other)));
      const useful = others.filter((other) => varies(context, other) && context.variableOf(node) !== other);
      const edits = useful.slice(0, NEAREST).map((other): Edit => {
        const riskFactor = other.init && context.print(other.init) === text ? 0.1 : 2;
        const gain = context.weight(node) - 1;
        return { on: node, variant: other.id, changes: [[node, name(other.name)]], gain, riskFactor };
      });
      yield* context.typeOf(node).kind === "numeric" ? edits : wellTyped(context, edits);
    }
  },
};

/** How many variables in scope are tried for each place. */
const NEAREST = 3;

function varies(context: PassContext, variable: Variable): boolean {
  return context.uses(variable).some((use) => !context.observed(use)?.invariant);
}

function* inlined(context: PassContext, variable: Variable): Generator<Edit> {
  const { init } = variable;
  if (!init || init.kind === "InitList" || !isFixed(context, variable)) return;
  const uses = context.uses(variable);
  const gain = context.size(variable) - uses.length * (context.size(init) - 1);
  const changes = uses.map((use): NodeChange => [use, converted(context, init, use)]);
  if (gain > 0)
    yield { on: variable.type, variant: "inline", changes: [[variable, []], ...changes], gain, riskFactor: 0.4 };
}

/** `T x = a; f(x += b);` becomes `f(a + b);`. */
function* inlinedInAssignment(context: PassContext, variable: Variable): Generator<Edit> {
  const [{ init }, [use, another]] = [variable, context.uses(variable)];
  const store = context.parent(use);
  if (!init || init.kind === "InitList" || another || store.kind !== "Assign" || store.target !== use) return;
  if (!store.operator || isDiscarded(context, store)) return;
  const value: Node = { kind: "Binary", operator: store.operator, left: init, right: store.value };
  const changes: NodeChange[] = [
    [variable, []],
    [store, value],
  ];
  yield* wellTyped(context, [{ on: variable.type, variant: "assigned", changes, gain: 4, riskFactor: 0.4 }]);
}

/** Every read takes the value that it had, so that the variable and all its stores can go. */
function* readsAsConstants(context: PassContext, variable: Variable): Generator<Edit> {
  const reads = context.uses(variable).filter((use) => !context.storeTo(use));
  const changes: NodeChange[] = [];
  let [gain, invariant] = [0, true];
  for (const read of reads) {
    const path = context.pathFrom(read);
    const type = context.typeOf(path);
    if (type.kind !== "numeric" || !context.isRead(read)) return;
    changes.push([path, observedLiteral(context, path, type)]);
    gain += context.weight(path) - lanesIn(type);
    invariant &&= context.observed(path)?.invariant ?? true;
  }
  if (reads.length === context.uses(variable).length) changes.push(...withoutParameter(context, variable));
  const isParameter = context.parent(variable).kind === "Function";
  if (isParameter) gain += 3;
  if (reads.length > (isParameter ? 0 : 1))
    yield { on: variable, variant: "constants", changes, gain, riskFactor: invariant ? 0.5 : 2 };
}

/** `T x = a; x = b;` becomes `T x = b;`, and `S s; s.f = b;` becomes `S s = {b};`. */
function* declaredLater(context: PassContext, variable: Variable): Generator<Edit> {
  const uses = context.uses(variable).toSorted((a, b) => context.position(a) - context.position(b));
  const store = context.storeTo(uses[0]);
  if (store?.kind !== "Assign" || (uses[1] && context.contains(store, uses[1]))) return;
  const statement = context.parent(store);
  const block = context.parent(statement);
  if (statement.kind !== "ExpressionStatement" || context.parent(variable).kind !== "Block") return;
  if (!uses.every((use) => context.contains(block, use)) || (block.kind === "For" && block.init.length > 1)) return;
  if (context.analysis.storageOf(variable)?.space !== "private") return;
  const whole = store.target === uses[0] || context.typeOf(variable).kind === "numeric";
  if (!whole && context.language.arraysAreValues) return;
  const init: Variable["init"] = whole ? store.value : { kind: "InitList", items: [store.value] };
  const changes: NodeChange[] = [
    [variable, []],
    [statement, { ...variable, init }],
  ];
  const gain = 2 + (variable.init ? context.weight(variable.init) : 0);
  const edits = [{ on: variable, variant: "later", changes, gain, riskFactor: 0.4 }];
  // The value of a part need not fit the whole, as in `v.xyz = a`.
  yield* store.target === uses[0] ? edits : wellTyped(context, edits);
}

/** `x = a; f(x);` becomes `f(a);`. */
function* forwarded(context: PassContext, store: Assign): Generator<Edit> {
  const variable = context.variableOf(store.target);
  const statement = context.parent(store);
  if (!variable || statement.kind !== "ExpressionStatement") return;
  const target = context.print(store.target);
  const after = context.span(store)[1];
  const next = context.uses(variable).find((use) => context.position(use) >= after && !context.storeTo(use));
  const read = next && context.nearest(next, (node) => context.size(node) >= context.size(store.target));
  if (!read || !context.isRead(read) || context.print(read) !== target) return;
  const declarations = context.within(store).flatMap((node) => context.variableOf(node) ?? []);
  if (!declarations.every((declared) => context.contains(context.parent(declared), read))) return;
  const { operator, value } = store;
  const stored: Node = operator
    ? { kind: "Binary", operator, left: store.target, right: value }
    : converted(context, value, read);
  const changes: NodeChange[] = [
    [statement, []],
    [read, stored],
  ];
  yield { on: store.target, variant: "forward", changes, gain: 2 + context.size(read), riskFactor: 0.7 };
}

function* merged(context: PassContext, variable: Variable): Generator<Edit> {
  const uses = context.uses(variable);
  const parent = context.parent(variable);
  if (uses.length === 0) return;
  const type = context.typeOf(variable);
  const others = parent.kind === "Function" ? parent.params : context.variablesAt(variable);
  const alike = others.filter((other) => {
    const converts = context.syntax.convertsScalars && lanesIn(type) === 1 && lanesIn(context.typeOf(other)) === 1;
    const fitting = converts || sameType(context.typeOf(other), type);
    return other !== variable && fitting && context.uses(other).length > 0;
  });
  for (const other of alike.slice(0, NEAREST)) {
    const changes = [...withoutParameter(context, variable), ...uses.map((use): NodeChange => [use, name(other.name)])];
    const sameValue =
      `${context.observed(variable.init ?? variable)?.last}` === `${context.observed(other.init ?? other)?.last}`;
    yield { on: variable, variant: other.id, changes, riskFactor: sameValue && isFixed(context, variable) ? 0.5 : 2 };
  }
}
