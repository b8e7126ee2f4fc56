import type { Call, Expression, Node } from "../../../ir/tree.js";
import { type Numeric, sameType } from "../../../ir/types.js";
import { wellTyped } from "../../../reduce/edits/apply-edits.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { isConstructor, lanesIn } from "../../../reduce/edits/expression-context.js";
import { member } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { typeSyntaxOf } from "../type-names.js";
import { construct, zero } from "./literals.js";

const VECTORS_ONLY = new Set(["cross", "normalize", "reflect", "refract", "faceForward"]);

/** Turns vectors into scalars: all at once, or all of one width, since their operators tie them together. */
export const scalarizeVectors: Pass = {
  title: "vectors",
  propose(context) {
    const vectors = context.nodes.filter((node) => isWrittenVector(context, node));
    const widths = new Set(vectors.map((node) => lanesIn(context.typeOf(node))));
    const firstOf = (lanes: number): Node =>
      vectors.find((node) => lanesIn(context.typeOf(node)) === lanes) ?? vectors[0];
    const all = widths.size > 1 ? [narrowed(context, vectors[0], "all", (lanes) => lanes > 1)] : [];
    const each = [...widths].map((width) => narrowed(context, firstOf(width), width, (lanes) => lanes === width));
    return wellTyped(context, [...all, ...each]);
  },
};

/** A built-in input keeps its type. */
function isWrittenVector(context: PassContext, node: Node): boolean {
  if (node.kind !== "NamedType" && node.kind !== "Call") return false;
  const isWritten =
    node.kind === "Call" ? isConstructor(context, node) : node.name !== "" && !isInput(context.parent(node));
  return isWritten && lanesIn(context.typeOf(node)) > 1;
}

function isInput(node?: Node): boolean {
  return (
    (node?.kind === "Variable" || node?.kind === "Field") && node.attributes.some(({ name }) => name === "builtin")
  );
}

function narrowed(context: PassContext, on: Node, variant: string | number, goes: (lanes: number) => boolean): Edit {
  const going = (node: Node): boolean => goes(lanesIn(context.typeOf(node)));
  const staysVector = (node: Node): boolean => isInput(context.analysis.declarationOf(node));
  const scalarOf = (node: Node): Numeric => ({
    kind: "numeric",
    element: (context.typeOf(node) as Numeric).element,
    lanes: 1,
  });
  const replacementOf = (node: Node): Node | undefined => {
    const parent = context.parent(node);
    if (staysVector(node))
      return going(node) && !("base" in parent && parent.base === node) ? member(node as Expression, "x") : undefined;
    if ("base" in node && going(node.base) && !staysVector(node.base)) return node.base;
    if (node.kind === "Call" && node.callee === "dot" && going(node.args[0]))
      return { kind: "Binary", operator: "*", left: node.args[0], right: node.args[1] };
    if (!going(node)) return undefined;
    if (node.kind === "Member" && context.analysis.swizzleOf(node)) return { ...node, name: node.name[0] };
    if (node.kind === "NamedType") return isWrittenVector(context, node) ? typeSyntaxOf(scalarOf(node)) : undefined;
    return node.kind === "Call" ? scalarCall(node) : undefined;
  };
  const scalarCall = (node: Call): Expression | undefined => {
    const [first] = node.args;
    if (!isConstructor(context, node)) return VECTORS_ONLY.has(node.callee) ? first : undefined;
    if (!first) return zero(scalarOf(node));
    const part = lanesIn(context.typeOf(first)) > 1 && !going(first) ? member(first, "x") : first;
    return sameType(scalarOf(first), scalarOf(node)) ? part : construct(scalarOf(node), [part]);
  };
  const changes = context.nodes.flatMap((node): NodeChange[] => {
    const replacement = replacementOf(node);
    return replacement ? [[node, replacement]] : [];
  });
  return { on, variant, changes, gain: changes.length, risk: 0.4 };
}
