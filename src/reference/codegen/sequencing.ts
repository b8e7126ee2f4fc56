// Generated code does not log the accesses of an expression, so it runs only those in which none can be unsequenced.
import type { Expression, Node } from "../../ir/tree.js";
import { someWithin } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { wholeOf } from "../compile/addresses.js";
import type { Builder } from "../compile/builder.js";
import { ordersOperands } from "../compile/sequencing.js";
import { registerOf, variableOf } from "../compile/variables.js";

/** The variable that an lvalue lies in, and the members that lead to it. Empty if it lies behind a pointer. */
function pathOf(b: Builder, node: Expression): unknown[] {
  const whole = wholeOf(b, node);
  if (!whole) return node.kind === "Name" ? [variableOf(b, node)] : [];
  const [path, holder] = [pathOf(b, whole), b.typeOf(whole)];
  const isStruct =
    holder.kind === "record" && !someWithin(holder, (part) => part.kind === "record" && part.keyword === "union");
  return path.length === 0 ? path : [...path, isStruct && node.kind === "Member" ? node.name : undefined];
}

function isInRegister(b: Builder, node: Expression): boolean {
  const whole = wholeOf(b, node);
  return whole ? isInRegister(b, whole) : registerOf(b, node) !== undefined;
}

/** Those that a swizzle picks from a variable. */
function swizzledLanes(b: Builder, node: Expression): readonly number[] | undefined {
  const whole = node.kind === "Member" && wholeOf(b, node);
  return whole && registerOf(b, whole) !== undefined ? b.analysis.swizzleOf(node) : undefined;
}

function mayOverlap(b: Builder, first: Expression, second: Expression): boolean {
  const [lanes, otherLanes] = [swizzledLanes(b, first), swizzledLanes(b, second)];
  if (lanes && otherLanes && !lanes.some((lane) => otherLanes.includes(lane))) return false;
  const [one, other] = [pathOf(b, first), pathOf(b, second)];
  if (isInRegister(b, first) || isInRegister(b, second)) return one[0] === other[0];
  return one.every((step, index) => index >= other.length || step === other[index]);
}

function isAccess(b: Builder, node: Node): node is Expression {
  const parent = b.parentOf(node);
  if ((parent?.kind === "Member" || parent?.kind === "Index") && wholeOf(b, parent) === node) return false;
  if (node.kind === "Name") return variableOf(b, node) !== undefined;
  return node.kind === "Member" || node.kind === "Index" || (node.kind === "Unary" && node.operator === "*");
}

export function mayBeUnsequenced(b: Builder, root: Expression): boolean {
  const nodes = nodesOf(root);
  return nodes.some((change) => {
    if (change === root || (change.kind !== "Assign" && change.kind !== "Update")) return false;
    const line = b.ancestry(change);
    return nodes.some((other) => {
      if (!isAccess(b, other) || !mayOverlap(b, change.target, other)) return false;
      const joint = b.ancestry(other).find((node) => line.includes(node)) as Node;
      return joint !== change && !ordersOperands(b, joint);
    });
  });
}
