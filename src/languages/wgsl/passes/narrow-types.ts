import type { Argument } from "../../../case/case.js";
import { product } from "../../../ir/product.js";
import type { Expression, Field, Index, Member, Node, Variable } from "../../../ir/tree.js";
import { type Composite, numeric, SCALARS, sameType, sizeOf, spacingOf, type Type } from "../../../ir/types.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { isConstructor } from "../../../reduce/edits/expression-context.js";
import { itemsByField } from "../../../reduce/edits/initialiser-lists.js";
import { namedType, number } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { observedLiteral } from "../../../reduce/passes/replace-with-constants.js";
import { typeSyntaxOf } from "../type-names.js";
import { zero } from "./literals.js";

type Access = Index | Member;

/** Where only one member of a variable or field is used, or only its elements, gives it the type of that part. */
export const narrowTypes: Pass = {
  title: "narrow types",
  *propose(context) {
    const items = itemsByField(context);
    for (const field of context.all("Field")) yield* narrowed(context, field, items.get(field) ?? []);
    for (const variable of context.all("Variable")) {
      if (!context.isBuiltinInput(variable)) yield* narrowed(context, variable, valuesOf(context, variable));
    }
  },
};

/** Its initialiser, or the arguments that it gets. */
function valuesOf(context: PassContext, variable: Variable): Expression[] {
  const fn = context.parent(variable);
  if (fn.kind !== "Function") return variable.init ? [variable.init] : [];
  return context.callsOf(fn).flatMap(({ args }) => args[fn.params.indexOf(variable)] ?? []);
}

function* narrowed(context: PassContext, declared: Variable | Field, values: readonly Expression[]): Generator<Edit> {
  const whole = context.typeOf(declared);
  const uses = context.uses(declared);
  if (uses.length === 0 && declared.kind === "Field" && (whole.kind !== "numeric" || context.size(declared.type) > 1)) {
    const zeros = values.map((value): NodeChange => [value, zero(numeric("int"))]);
    yield {
      on: declared.type,
      changes: [[declared.type, namedType("i32")], ...zeros],
      gain: context.weight(declared.type),
      risk: 0.3,
    };
  }
  const lengths = uses.flatMap((use) => lengthQueryOn(context, use) ?? []);
  const accesses = uses.flatMap((use) => accessOn(context, use) ?? []);
  const [first] = accesses;
  if (!first || whole.kind === "pointer" || accesses.length + lengths.length < uses.length) return;
  const part = context.typeOf(first);
  const isSame = (access: Access) =>
    sameType(context.typeOf(access), part) && (whole.kind !== "record" || memberName(access) === memberName(first));
  if (!accesses.every(isSame) || sameType(whole, part)) return;

  const isInferred = declared.type.kind === "NamedType" && declared.type.name === "";
  const changes: NodeChange[] = [
    ...accesses.map((access): NodeChange => [access, access.base]),
    ...lengths.map((query): NodeChange => [query, observedLiteral(context, query, numeric("uint"))]),
    ...values.map((value): NodeChange => [value, partOf(context, value, first)]),
    ...(isInferred ? [] : [[declared.type, typeSyntaxOf(part)] as const]),
  ];
  const index = declared.kind === "Variable" ? context.parameters.indexOf(declared) : -1;
  const argument = index < 0 ? undefined : argumentFor(context, index, whole, first);
  // Without its id, a resource takes the new argument as it is.
  if (argument) changes.push([declared, { ...declared, id: undefined }]);
  const gain = accesses.reduce(
    (sum, access) => sum + context.weight(access) - context.weight(access.base),
    context.weight(declared.type) / 2,
  );
  // Invocations that wrote an element each would now race.
  const variant = product(context.launch.global);
  yield {
    on: declared.type,
    variant,
    changes,
    newArguments: argument && [[declared.name, argument]],
    gain,
    riskFactor: 0.5,
  };
}

function accessOn(context: PassContext, use: Node): Access | undefined {
  const parent = context.parent(use);
  return (parent.kind === "Index" || parent.kind === "Member") && parent.base === use ? parent : undefined;
}

function lengthQueryOn(context: PassContext, use: Node): Node | undefined {
  const query = context.parent(context.parent(use));
  return query.kind === "Call" && query.callee === "arrayLength" ? query : undefined;
}

function memberName(access: Access): string | undefined {
  return access.kind === "Member" ? access.name : undefined;
}

function fieldIndex({ fields }: Composite, access: Access): number {
  return fields.findIndex(({ name }) => name === memberName(access));
}

/** The same part of a value that the access takes of the variable. */
function partOf(context: PassContext, value: Expression, access: Access): Expression {
  const [whole, part] = [context.typeOf(value), context.typeOf(access)];
  if (value.kind === "Call" && isConstructor(context, value)) {
    const given = value.args.at(whole.kind === "record" ? fieldIndex(whole, access) : 0);
    if (!given) return zero(part);
    if (sameType(context.typeOf(given), part)) return given;
  }
  return access.kind === "Index"
    ? { kind: "Index", base: value, index: number(0) }
    : { ...access, id: undefined, base: value };
}

/** The part's bytes: of the element that went wrong, or else of the first that was used. */
function argumentFor(context: PassContext, index: number, whole: Type, access: Access): Argument | undefined {
  const [argument, part, { wrong }] = [context.launch.args[index], context.typeOf(access), context.candidate];
  if (argument.kind !== "buffer") return undefined;
  const byte = wrong?.argument === index ? wrong.byte : (context.trace?.touched[index]?.start ?? 0);
  const step = whole.kind === "numeric" ? SCALARS[whole.element].bytes : spacingOf(part);
  const start = whole.kind === "record" ? whole.fields[fieldIndex(whole, access)].offset : byte - (byte % step);
  const isOpenEnded = part.kind === "array" && part.unsized;
  const data = new Uint8Array(isOpenEnded ? argument.data.length - start : Math.ceil(sizeOf(part) / 4) * 4);
  data.set(argument.data.subarray(start, start + data.length));
  return { ...argument, data };
}
