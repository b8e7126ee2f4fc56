import type { Expression, InitList } from "../../ir/tree.js";
import type { Type } from "../../ir/types.js";
import { isConstructor } from "./expression-context.js";
import type { PassContext } from "./pass-context.js";

/** Each initialiser list, with the type that it fills. Lists under left-out braces or designators are not found. */
export function typedLists(context: PassContext): [InitList, Type][] {
  const found: [InitList, Type][] = [];
  const visit = (value: Expression | undefined, type: Type | undefined): void => {
    if (value?.kind !== "InitList" || !type) return;
    found.push([value, type]);
    for (const [index, item] of value.items.entries()) {
      visit(item, type.kind === "array" ? type.of : type.kind === "record" ? type.fields[index]?.type : undefined);
    }
  };
  for (const owner of [...context.all("Variable"), ...context.all("CompoundLiteral")])
    visit(owner.init, context.typeOf(owner));
  return found;
}

/** The items that initialise each field, by the field's node. */
export function itemsByField(context: PassContext): Map<unknown, Expression[]> {
  const items = new Map<unknown, Expression[]>();
  const add = (field: unknown, item: Expression) => field && !items.get(field)?.push(item) && items.set(field, [item]);
  for (const [list, type] of typedLists(context)) {
    if (type.kind !== "record") continue;
    for (const [index, item] of list.items.entries())
      if (item.kind !== "Designated") add(type.fields[index]?.declaration, item);
  }
  for (const call of context.all("Call").filter((node) => isConstructor(context, node))) {
    const type = context.typeOf(call);
    if (type.kind !== "record") continue;
    for (const [index, item] of call.args.entries()) add(type.fields[index]?.declaration, item);
  }
  return items;
}
