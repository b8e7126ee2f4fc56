import type { Expression, Field, Node, TypeSyntax, Variable } from "../../../ir/tree.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { itemsByField } from "../../../reduce/edits/initialiser-lists.js";
import { addressOf, dereference, qualifiersOf, requalified } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";

type Declared = Variable | Field;

/** Takes one array dimension or one level of pointer from a variable, field or parameter. */
export const removeIndirection: Pass = {
  title: "indirection",
  *propose(context) {
    const items = itemsByField(context);
    for (const declared of [...context.all("Variable"), ...context.all("Field")]) {
      const parent = context.parent(declared);
      if (parent.kind === "Function" && (!parent.body || context.uses(declared).length === 0)) continue;
      const values = declared.kind === "Field" ? (items.get(declared) ?? []) : valuesOf(context, declared);
      const { type } = declared;
      if (type.kind === "ArrayType" && parent.kind !== "Function")
        yield withoutDimension(context, declared, type.of, values);
      if (type.kind === "PointerType") yield* withoutPointer(context, declared, type.to, values);
    }
  },
};

/** What gives a variable its first value: its initialiser, or each call's argument. */
function valuesOf(context: PassContext, variable: Variable): Expression[] {
  const fn = context.parent(variable);
  if (fn.kind !== "Function") return variable.init ? [variable.init] : [];
  return context.callsOf(fn).flatMap(({ args }) => args[fn.params.indexOf(variable)] ?? []);
}

/** With the level gone, the name is the element, and what was its value is its address. */
function asElement(context: PassContext, use: Node): NodeChange {
  const parent = context.parent(use);
  if (parent.kind === "Index" && parent.base === use) return [parent, use];
  if (parent.kind === "Assign" && parent.target === use) return [parent.value, dereference(parent.value)];
  return [use, addressOf(use as Expression)];
}

function isUsedAsAddress(context: PassContext, use: Node): boolean {
  const parent = context.parent(use);
  const dereferences =
    ["Index", "Member"].includes(parent.kind) || (parent.kind === "Unary" && parent.operator === "*");
  return dereferences ? !context.isRead(parent) && !context.storeTo(parent) : !context.storeTo(use);
}

function gainOf(context: PassContext, uses: readonly Node[]): number {
  const indexes = uses.map((use) => context.parent(use)).filter((parent) => parent.kind === "Index");
  return indexes.reduce((sum, { index }) => sum + context.weight(index), 1 + uses.length);
}

function withoutDimension(context: PassContext, declared: Declared, element: TypeSyntax, values: Expression[]): Edit {
  const uses = context.uses(declared).filter(({ kind }) => kind !== "Designated");
  const lists = values.filter((value) => value.kind === "InitList").filter(({ items }) => items.length > 0);
  const changes: NodeChange[] = [[declared.type, element], ...uses.map((use) => asElement(context, use))];
  let gain = gainOf(context, uses);
  for (const list of lists) {
    const bracesStay = list.items[0].kind === "Number" && ["array", "record"].includes(context.typeOf(element).kind);
    changes.push([list, bracesStay ? { ...list, items: list.items.slice(0, 1) } : list.items[0]]);
    gain += context.weight(list) - context.weight(list.items[0]);
  }
  return { on: declared.type, changes, gain };
}

function* withoutPointer(
  context: PassContext,
  declared: Declared,
  to: TypeSyntax,
  values: Expression[],
): Generator<Edit> {
  const uses = context.uses(declared).filter(({ kind }) => kind !== "Designated");
  const fn = context.parent(declared);
  const index = fn.kind === "Function" ? fn.params.indexOf(declared as Variable) : -1;
  const type = context.typeOf(to);
  if (type.kind === "numeric" && type.element === "half") return;
  if (type.kind === "void" || (fn === context.kernel && context.trace?.touched[index]?.written)) return;
  // The variable is private, so its address cannot stand for a pointer to other memory.
  const pointer = context.typeOf(declared);
  const isPrivate = pointer.kind === "pointer" && pointer.storage.space === "private";
  if (!isPrivate && uses.some((use) => isUsedAsAddress(context, use))) return;
  const pointee = requalified(to, qualifiersOf(to).includes("volatile") ? ["volatile"] : []);
  const declarations =
    fn.kind === "Function" ? context.declarationsOf(fn).map(({ params }) => params[index]) : [declared];
  const changes = [
    ...declarations.map(({ type }): NodeChange => [type, pointee]),
    ...uses.map((use) => asElement(context, use)),
    ...values.map(
      (value): NodeChange => [value, value.kind === "Number" ? context.syntax.zero(type) : dereference(value)],
    ),
  ];
  yield { on: declared.type, changes, gain: gainOf(context, uses) };
}
