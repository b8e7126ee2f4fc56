// New buffers are parameters of the kernel, which it passes down to the functions that use them.
import { product } from "../../../ir/product.js";
import type { Expression, Field, FunctionDeclaration, Node, TypeSyntax, Variable } from "../../../ir/tree.js";
import type { Numeric } from "../../../ir/types.js";
import { allNames, elementName } from "../../../reduce/edits/added-buffers.js";
import type { NodeChange } from "../../../reduce/edits/edit.js";
import { lanesIn } from "../../../reduce/edits/expression-context.js";
import type { BufferSyntax, NewBuffer, Slot } from "../../../reduce/edits/language-syntax.js";
import { call, freshName, member, name, namedType, number, variable } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { renumbered } from "../../../reduce/edits/rewrite-tree.js";

export const buffers: BufferSyntax = {
  ownElement,
  declare: (context, buffer, user) => passDown(context, parameterFor(buffer), [user]),
  store: (context, value, buffer) => [[value, { kind: "Assign", target: ownElement(context, buffer), value }]],
  storeInSlots,
  kernelOf(_, kernel, { params, body, buffers, isAlone }) {
    const attributes = isAlone ? [] : kernel.attributes;
    return { kernel: { ...kernel, attributes, params: [...buffers.map(parameterFor), ...params], body }, changes: [] };
  },
};

function pointerTo(text: string, element: string): Variable {
  return variable(text, { kind: "PointerType", to: namedType(element, ["global"]), qualifiers: [] });
}

function parameterFor(buffer: NewBuffer): Variable {
  return pointerTo(buffer.name, elementName(buffer.type));
}

/** Storing a whole vector of three would leave its padding undefined. */
function valueIn(element: Expression, type: Numeric): Expression {
  return type.lanes === 3 ? member(element, "xyz") : element;
}

/** An index from 0 that differs in each work-item. */
function linearId({ launch: { global, offset } }: PassContext): Expression {
  const id = (axis: number): Expression => {
    const own = call("get_global_id", number(axis));
    return offset?.[axis] ? { kind: "Binary", operator: "-", left: own, right: number(offset[axis]) } : own;
  };
  return global.slice(1).reduce((sum: Expression, _, below): Expression => {
    const stride = number(product(global.slice(0, below + 1)));
    const right: Expression = { kind: "Binary", operator: "*", left: stride, right: id(below + 1) };
    return { kind: "Binary", operator: "+", left: sum, right };
  }, id(0));
}

function ownElement(context: PassContext, buffer: NewBuffer): Expression {
  const index = buffer.items === 1 ? number(0) : linearId(context);
  return valueIn({ kind: "Index", base: name(buffer.name), index }, buffer.type);
}

/** Gives these functions and all their callers a new first parameter. */
function passDown(context: PassContext, param: Variable, users: Iterable<FunctionDeclaration>): NodeChange[] {
  const functions = new Set(users);
  const changes: NodeChange[] = [];
  for (const fn of functions) {
    for (const each of context.declarationsOf(fn)) changes.push([each, { ...each, params: [param, ...each.params] }]);
    for (const call of context.callsOf(fn)) {
      changes.push([call, { ...call, args: [name(param.name), ...call.args] }]);
      functions.add(context.functionOf(call) ?? fn);
    }
  }
  return changes;
}

function storeInSlots(context: PassContext, buffer: string, slots: readonly Slot[]): NodeChange[] {
  const taken = allNames(context);
  const [slotsType, item] = ["probes_t", "item"].map((wanted) => freshName(wanted, taken));
  const fields = slots.map(({ type, length }, index): Field => {
    const array: TypeSyntax = { kind: "ArrayType", of: namedType(elementName(type)), length: number(length) };
    return { kind: "Field", name: `p${index}`, type: array, attributes: [] };
  });
  const record: TypeSyntax = { kind: "RecordType", keyword: "struct", fields, qualifiers: [], attributes: [] };
  const typedef: Node = { kind: "Typedef", name: slotsType, type: record, attributes: [] };

  const functions = new Set(slots.flatMap(({ value }) => context.functionOf(value) ?? []));
  const changes = new Map<Node, NodeChange[1]>(passDown(context, pointerTo(buffer, slotsType), functions));
  for (const { body } of functions) {
    const index = variable(item, namedType("int"), linearId(context));
    if (body) changes.set(body, { ...body, body: [index, ...body.body] });
  }
  for (const [index, { value, type }] of slots.entries()) {
    const target = valueIn({ kind: "Index", base: member(name(buffer), `p${index}`, true), index: name(item) }, type);
    const read = (changes.get(value) as Expression | undefined) ?? value;
    const isPart = type.lanes < lanesIn(context.typeOf(value));
    const store: Expression = { kind: "Assign", target, value: isPart ? member(renumbered(read), "x") : read };
    changes.set(value, isPart ? { kind: "Binary", operator: ",", left: store, right: read } : store);
  }
  const { program } = context.analysis;
  changes.set(program, { ...program, body: [typedef, ...program.body] });
  return [...changes];
}
