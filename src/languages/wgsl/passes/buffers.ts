// New buffers are storage variables, which every function can name. A private variable holds the invocation's index.
import { product } from "../../../ir/product.js";
import type {
  Expression,
  Field,
  FunctionDeclaration,
  Node,
  Statement,
  TopLevel,
  TypeSyntax,
  Variable,
} from "../../../ir/tree.js";
import { type Numeric, sameType } from "../../../ir/types.js";
import { isLoop } from "../../../ir/walk.js";
import { allNames, storable } from "../../../reduce/edits/added-buffers.js";
import type { NodeChange } from "../../../reduce/edits/edit.js";
import type { BufferSyntax, NewBuffer, Slot } from "../../../reduce/edits/language-syntax.js";
import {
  assign,
  block,
  call,
  evaluate,
  freshName,
  member,
  name,
  namedType,
  number,
  variable,
} from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { renumbered } from "../../../reduce/edits/rewrite-tree.js";
import { typeSyntaxOf } from "../type-names.js";
import { construct, literal } from "./literals.js";
import { attribute, inSpace, noType, privateVariable } from "./node-builders.js";

export const buffers: BufferSyntax = {
  ownElement,
  declare(context, buffer) {
    const indexing = buffer.items > 1 && context.kernel ? [indexingIn(context, context.kernel)] : [];
    return [declaring(context, [resourceFor(context, buffer, 0)], buffer.items), ...indexing];
  },
  store,
  storeInSlots,
  kernelOf(context, old, { params, body, buffers: added, isAlone }) {
    const attributes = isAlone ? [attribute("workgroup_size", number(1))] : old.attributes;
    const sliced = { ...old, attributes, params, body };
    const items = Math.max(1, ...added.map((buffer) => buffer.items));
    const resources = added.map((buffer, index) => resourceFor(context, buffer, index));
    return {
      kernel: items > 1 ? indexingIn(context, sliced)[1] : sliced,
      changes: [declaring(context, resources, items)],
    };
  },
};

const indexName = (context: PassContext): string => freshName("item", allNames(context));

function ownElement(context: PassContext, buffer: Pick<NewBuffer, "name" | "items">): Expression {
  return buffer.items > 1 ? atOwnIndex(context, name(buffer.name)) : name(buffer.name);
}

function atOwnIndex(context: PassContext, base: Expression): Expression {
  return { kind: "Index", base, index: product(context.launch.global) > 1 ? name(indexName(context)) : number(0) };
}

function resourceFor(context: PassContext, { name: text, type, items }: NewBuffer, nth: number): Variable {
  const element = typeSyntaxOf(type);
  return storageVariable(context, text, items > 1 ? { kind: "ArrayType", of: element } : element, nth);
}

/** At the `nth` free binding of group 0. */
function storageVariable(context: PassContext, text: string, type: TypeSyntax, nth: number): Variable {
  const resources = (context.kernel && context.analysis.resourcesOf?.(context.kernel)) ?? [];
  const taken = resources.filter(({ group }) => group === 0).map(({ binding }) => binding);
  const free = [...Array(taken.length + nth + 1).keys()].filter((binding) => !taken.includes(binding));
  const attributes = [attribute("group", number(0)), attribute("binding", number(free[nth]))];
  return { ...inSpace(variable(text, type), "storage", "read_write"), attributes };
}

/** Puts declarations first in the module, after its directives. */
function declaring(context: PassContext, declarations: readonly TopLevel[], items: number): NodeChange {
  const { program } = context.analysis;
  const index = items > 1 ? [privateVariable(indexName(context), namedType("u32"))] : [];
  const start = program.body.findLastIndex(({ kind }) => kind === "Pragma") + 1;
  return [program, { ...program, body: program.body.toSpliced(start, 0, ...declarations, ...index) }];
}

/** The kernel, which first sets the index. It differs in each invocation. */
function indexingIn(context: PassContext, kernel: FunctionDeclaration): [Node, FunctionDeclaration] {
  const isId = ({ attributes }: Variable | Field) =>
    attributes.some(({ name, args }) => name === "builtin" && context.print(args[0]) === "global_invocation_id");
  const fieldOf = (param: Variable): string | undefined => {
    const type = context.typeOf(param);
    return type.kind === "record" ? type.fields.find(({ declaration }) => isId(declaration))?.name : undefined;
  };
  const own = kernel.params.find((param) => isId(param) || fieldOf(param));
  const param = own ?? {
    ...variable(freshName("id", allNames(context)), namedType("vec3u")),
    attributes: [attribute("builtin", name("global_invocation_id"))],
  };
  const field = own && fieldOf(own);
  const { global } = context.launch;
  const terms = global.flatMap((size, axis): Expression[] => {
    const id = member(field ? member(name(param.name), field) : name(param.name), "xyz"[axis]);
    const stride = product(global.slice(0, axis));
    return size === 1 ? [] : [stride === 1 ? id : { kind: "Binary", operator: "*", left: number(stride), right: id }];
  });
  const index = terms.reduce((left, right) => ({ kind: "Binary", operator: "+", left, right }));
  const body = block([assign(name(indexName(context)), index), ...(kernel.body?.body ?? [])]);
  return [context.kernel ?? kernel, { ...kernel, params: own ? kernel.params : [...kernel.params, param], body }];
}

/** An assignment is no expression, so the store is a statement of its own. */
function store(context: PassContext, value: Expression, buffer: NewBuffer): NodeChange[] {
  const statement = context.statementOf(value);
  if (!statement) return [];
  const storing = (read: Expression): Statement =>
    assign(ownElement(context, buffer), renumbered(storable(context, read, buffer.type)));
  if (value.kind === "Assign") return [[statement, [statement, storing(value.target)]]];
  if (context.isPure(value) && isLoop(statement))
    return [[statement.body, block([storing(value), ...statement.body.body])]];
  const before: NodeChange = [statement, [storing(value), statement]];
  if (context.isPure(value)) return [before];
  const [own, stored] = [context.typeOf(value), ownElement(context, buffer)];
  return [before, [value, sameType(own, buffer.type) ? stored : construct(own, [stored])]];
}

/**
 * Each value goes through a function that keeps it and gives it back, so the order of evaluation stays. They are kept in
 * private variables until the kernel ends, since lavapipe takes minutes to build so many stores in unrolled loops.
 */
function storeInSlots(context: PassContext, buffer: string, slots: readonly Slot[]): NodeChange[] {
  const { kernel } = context;
  if (!kernel?.body) return [];
  const taken = allNames(context);
  const [tag, argument, finish] = ["Probes", "value", "store_probes"].map((wanted) => freshName(wanted, taken));
  const changes = new Map<Node, NodeChange[1]>();
  const stores: Statement[] = [];
  const keeping = slots.flatMap(({ value, type }, index): TopLevel[] => {
    const own = context.typeOf(value.kind === "Assign" ? value.target : value) as Numeric;
    const [probe, kept] = [`probe${index}`, `kept${index}`].map((wanted) => freshName(wanted, taken));
    const statement = context.parent(value);
    if (value.kind !== "Assign") changes.set(value, call(probe, value));
    else if (context.parent(statement).kind === "Block")
      changes.set(statement, [statement, evaluate(call(probe, renumbered(value.target)))]);
    stores.push(assign(atOwnIndex(context, member(name(buffer), `p${index}`)), name(kept)));
    const observed = context.observed(value);
    const init = observed?.invariant ? literal([observed.first].flat().slice(0, type.lanes), type) : undefined;
    const part = type.lanes < own.lanes ? member(name(argument), "x") : name(argument);
    const body = [assign(name(kept), construct(type, [part])), { kind: "Return", value: name(argument) } as const];
    const params = [variable(argument, typeSyntaxOf(own))];
    return [{ ...privateVariable(kept, typeSyntaxOf(type)), init }, functionOf(probe, params, typeSyntaxOf(own), body)];
  });
  const fields = slots.map(({ type, length }, index): Field => {
    const array: TypeSyntax = { kind: "ArrayType", of: typeSyntaxOf(type), length: number(length) };
    return { kind: "Field", name: `p${index}`, type: array, attributes: [] };
  });
  const type: TypeSyntax = { kind: "RecordType", keyword: "struct", tag, fields, qualifiers: [], attributes: [] };
  const declarations: TopLevel[] = [
    { kind: "TypeDeclaration", type },
    storageVariable(context, buffer, namedType(tag), 0),
    ...keeping,
    functionOf(finish, [], noType(), stores),
  ];
  const ending = evaluate(call(finish));
  for (const exit of context.within(kernel)) if (exit.kind === "Return") changes.set(exit, [ending, exit]);
  const items = product(context.launch.global);
  const whole = { ...kernel, body: block([...kernel.body.body, ending]) };
  return [
    ...changes,
    declaring(context, declarations, items),
    items > 1 ? indexingIn(context, whole) : [kernel, whole],
  ];
}

function functionOf(text: string, params: Variable[], result: TypeSyntax, body: Statement[]): FunctionDeclaration {
  return { kind: "Function", name: text, specifiers: [], attributes: [], result, params, body: block(body) };
}
