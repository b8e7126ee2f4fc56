import type { Expression, Field, Member, Node, RecordType, Variable } from "../../ir/tree.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { isConstructor } from "../edits/expression-context.js";
import { itemsByField, typedLists } from "../edits/initialiser-lists.js";
import { dereference, freshName, inheriting, member, name, number, variable } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Drops fields with their initialisers and stores, and turns structs and unions into separate variables. */
export const simplifyStructs: Pass = {
  title: "structs",
  *propose(context) {
    const items = itemsByField(context);
    for (const record of context.all("RecordType")) {
      const { fields = [] } = record;
      if (fields.length === 1) yield* unwrapped(context, record, fields[0]);
      const unread = fields.filter(
        (field) => field.name && context.uses(field).every((use) => isOnlyStore(context, use)),
      );
      const all = fields.length > 0 && unread.length === fields.length;
      for (const field of unread) {
        if (fields.length > 1) yield withoutField(context, field, items.get(field) ?? [], all);
      }
    }
    for (const whole of context.all("Variable")) yield* split(context, whole);
  },
};

function isOnlyStore(context: PassContext, use: Node): boolean {
  const store = use.kind === "Member" ? context.storeTo(use) : undefined;
  return use.kind === "Designated" || (store !== undefined && context.parent(store).kind === "ExpressionStatement");
}

function withoutField(context: PassContext, field: Field, items: Expression[], anyCouldGo: boolean): Edit {
  const record = context.parent(field) as RecordType;
  const stores = context
    .uses(field)
    .map((use) => (use.kind === "Designated" ? use : context.parent(context.storeTo(use) ?? use)));
  const gone = [field, ...stores, ...(record.keyword === "struct" ? items : [])];
  const changes = gone.map((node): NodeChange => {
    const parent = context.parent(node);
    return [node, parent.kind === "InitList" && parent.items.length === 1 ? number(0) : []];
  });
  const gain = gone.reduce((sum, node) => sum + context.weight(node), 0);
  // Drivers disagree on the size of a struct that is passed to a kernel by value.
  const isArgument = context.kernel?.params.some((param) => context.typeOf(param) === context.typeOf(record));
  return { on: field, changes, gain, riskFactor: isArgument ? 30 : stores.length > 0 || anyCouldGo ? 1 : 0.3 };
}

/** A record of one field becomes that field's type. */
function* unwrapped(context: PassContext, record: RecordType, field: Field): Generator<Edit> {
  if (context.within(field).some((node) => context.analysis.declarationOf(node) === record)) return;
  const changes = context.uses(record).map((use): NodeChange => {
    if (use.kind === "Call") return [use, use.args[0] ?? context.syntax.zero(context.typeOf(field))];
    return [use, inheriting(field.type, use as RecordType)];
  });
  const parent = context.parent(record);
  changes.push(parent.kind === "TypeDeclaration" ? [parent, []] : [record, inheriting(field.type, record)]);
  for (const use of context.uses(field)) {
    if (use.kind === "Member") changes.push([use, use.arrow ? dereference(use.base) : use.base]);
    else if (use.kind === "Designated") changes.push([use, use.value]);
  }
  const aggregate = ["array", "record"].includes(context.typeOf(field).kind);
  for (const [list, type] of typedLists(context)) {
    const [item] = list.items;
    const bracesStay = aggregate && item?.kind !== "InitList" && context.typeOf(item).kind !== "record";
    if (type.kind === "record" && type.definition === record && item && !bracesStay) changes.push([list, item]);
  }
  yield { on: record, changes, gain: 3 + changes.length, risk: 0.2 };
}

/** A struct variable that is only used field by field becomes one variable for each field. */
function* split(context: PassContext, whole: Variable): Generator<Edit> {
  const type = context.typeOf(whole);
  const fn = context.functionOf(whole);
  if (type.kind !== "record" || !fn || context.parent(whole).kind !== "Block") return;
  const members = context.uses(whole).map((use) => context.parent(use));
  if (members.length === 0 || !members.every((node): node is Member => node.kind === "Member")) return;
  const { init } = whole;
  // An array cannot be copied, and an item with a designator is not found by its position.
  const copiesArray =
    init && !context.language.arraysAreValues && members.some((use) => context.typeOf(use).kind === "array");
  if (init?.kind === "InitList" ? init.items.some(({ kind }) => kind === "Designated") : copiesArray) return;
  const taken = context.namesIn(fn);
  const changes: NodeChange[] = [];
  const parts = type.fields.flatMap((field, index) => {
    const uses = members.filter((use) => use.name === field.name);
    if (uses.length === 0) return [];
    const part = freshName(field.name, taken);
    for (const use of uses) changes.push([use, name(part)]);
    const given = init?.kind === "Call" && isConstructor(context, init) ? init.args : undefined;
    if (given) return [variable(part, field.declaration.type, given[index])];
    const value =
      init?.kind === "InitList"
        ? (init.items[index] ?? context.syntax.zero(field.type))
        : init && member(init, field.name);
    return [variable(part, inheriting(field.declaration.type, whole.type), value)];
  });
  const gain = members.length + context.weight(whole) / (1 + parts.length);
  yield { on: whole, changes: [[whole, parts], ...changes], gain, risk: 0.15 };
}
