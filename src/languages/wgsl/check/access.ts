// Indexing, members, swizzles, and the operators `&` and `*`.
import type { Index, Member, Node, Unary } from "../../../ir/tree.js";
import type { Constant, Numeric, Type } from "../../../ir/types.js";
import { partsOf } from "../evaluate/scalars.js";
import { typeName } from "../type-names.js";
import { isBuffer, pointerTo, SPACES, type Structure, vectorOf, type WgslArray } from "../types.js";
import { type Checker, CONST, type NodeInfo, OVERRIDE, RUNTIME, UNKNOWN_INFO, type View, viewInfo } from "./checker.js";
import { checkInteger, checkValue, fold, isUnknown, load, makeConcrete, phaseOf, withoutValue } from "./values.js";

export function checkAddressOf(c: Checker, node: Unary): NodeInfo {
  const operand = c.checkExpression(node.operand);
  const { type, storage, view } = operand;
  if (isUnknown(operand)) return UNKNOWN_INFO;
  if (!storage) return c.error(node, "reference", `& needs a reference, not a value of type ${typeName(type)}`);
  if (storage === SPACES.handle) return c.error(node, "reference", "a texture or a sampler has no address");
  if (view?.extent === "vector component") return c.error(node, "reference", "a vector's component has no address");
  return viewInfo(pointerTo(type, storage), view);
}

export function checkIndirection(c: Checker, node: Unary): NodeInfo {
  const { type, view } = checkValue(c, node.operand);
  if (type.kind === "pointer") return viewInfo(type.to, view, type.storage);
  return type.kind === "unknown" ? UNKNOWN_INFO : c.error(node, "type", `* needs a pointer, not ${typeName(type)}`);
}

/** A pointer stands for its reference here. */
function checkBase(c: Checker, node: Index | Member): NodeInfo {
  const base = c.checkExpression(node.base);
  if (base.type.kind !== "pointer") return base;
  c.needs(node, "pointer_composite_access", "access to a component through a pointer");
  return viewInfo(base.type.to, base.view, base.type.storage);
}

function isVector(type: Type): type is Numeric {
  return type.kind === "numeric" && type.lanes > 1 && !type.atomic;
}

function partOf({ type: whole, storage, view }: NodeInfo, type: Type): NodeInfo {
  const extent: View["extent"] = whole.kind === "numeric" ? "vector component" : "part";
  return viewInfo(type, view && { root: view.root, extent }, storage);
}

export function checkIndex(c: Checker, node: Index): NodeInfo {
  let base = checkBase(c, node);
  const index = checkInteger(c, node.index, RUNTIME, "an index");
  if (index.phase !== CONST) base = makeConcrete(c, node.base, base);
  const { type } = base;
  if (type.kind === "unknown" || isUnknown(index)) return UNKNOWN_INFO;
  if (!isVector(type) && (type.kind !== "array" || isBuffer(type)))
    return c.error(node, "type", `${typeName(type)} cannot be indexed`);
  const element = type.kind === "array" ? type.of : vectorOf(type.element);
  const count = type.kind === "array" ? type.length || Infinity : type.lanes;
  const position = Number(index.value);
  if (position < 0 || position >= count) {
    const phase = position >= 0 && (type as WgslArray).override ? OVERRIDE : index.phase;
    c.badValue(node, phase, `the index ${position} is out of bounds for ${typeName(type)}`);
    if (!base.storage) return withoutValue(c, element, phaseOf([base, index]));
  }
  return base.storage ? partOf(base, element) : fold(c, node, element, [base, index], ([of]) => partsOf(of)[position]);
}

export function checkMember(c: Checker, node: Member): NodeInfo {
  const base = checkBase(c, node);
  const { type } = base;
  if (type.kind === "unknown") return UNKNOWN_INFO;
  if (isVector(type)) return checkSwizzle(c, node, base, type);
  const position = type.kind === "record" ? type.fields.findIndex(({ name }) => name === node.name) : -1;
  if (type.kind !== "record" || position < 0)
    return c.error(node, "member", `${typeName(type)} has no member ${node.name}`);
  const field = type.fields[position];
  if (!(type as Structure).resultOf) c.refer(node, field.declaration);
  return base.storage ? partOf(base, field.type) : fold(c, node, field.type, [base], ([of]) => partsOf(of)[position]);
}

function checkSwizzle(c: Checker, node: Member, base: NodeInfo, vector: Numeric): NodeInfo {
  const letters = "xyzw".includes(node.name[0]) ? "xyzw" : "rgba";
  const lanes: number[] = [];
  for (const letter of node.name) lanes.push(letters.indexOf(letter));
  if (lanes.length === 0 || lanes.length > 4 || lanes.some((lane) => lane < 0 || lane >= vector.lanes))
    return c.error(node, "member", `${typeName(vector)} has no component ${node.name}`);
  c.swizzles.set(node, lanes);
  const type = vectorOf(vector.element, lanes.length);
  if (base.storage && lanes.length === 1) return partOf(base, type);
  const select = ([of]: readonly Constant[]) => {
    const selected = lanes.map((lane) => partsOf(of)[lane]);
    return lanes.length === 1 ? selected[0] : selected;
  };
  return fold(c, node, type, [load(c, node.base, base)], select);
}

/**
 * A swizzle of several components is a value, but `swizzle_assignment` lets an assignment write through it. This makes
 * such a target a reference, if it selects no component twice from what is one.
 */
export function asSwizzleTarget(c: Checker, node: Node): NodeInfo {
  const lanes = selectedLanes(c, node) ?? [];
  return new Set(lanes).size < lanes.length ? c.infoOf(node) : asReference(c, node);
}

/** Those of the innermost vector, where one swizzle follows another. */
function selectedLanes(c: Checker, node: Node): readonly number[] | undefined {
  const inner = node.kind === "Member" ? selectedLanes(c, node.base) : undefined;
  return c.swizzles.get(node)?.map((lane) => inner?.[lane] ?? lane);
}

function asReference(c: Checker, node: Node): NodeInfo {
  const info = c.infoOf(node);
  if (info.storage || (node.kind !== "Member" && node.kind !== "Index")) return info;
  const base = asReference(c, node.base);
  const storage = base.type.kind === "pointer" ? base.type.storage : base.storage;
  if (!storage) return info;
  c.needs(node, "swizzle_assignment", "an assignment to a swizzle");
  const target = viewInfo(info.type, base.view, storage);
  c.info.set(node, target);
  return target;
}
