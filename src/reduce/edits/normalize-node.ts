import type { Block, Node, Statement } from "../../ir/tree.js";

/** Clears away what edits leave behind and no compiler can tell apart, so that passes need not. */
export function normalize(node: Node): Node {
  switch (node.kind) {
    case "Unary": {
      const inner = node.operand;
      const cancels = inner.kind === "Unary" && ["*&", "&*"].includes(node.operator + inner.operator);
      return cancels ? inner.operand : node;
    }
    case "If":
      return node.alternate?.body.length === 0 ? { ...node, alternate: undefined } : node;
    case "Block":
      return { ...node, body: node.body.flatMap(withoutBraces) };
    default:
      return node;
  }
}

export function declaresNames(block: Block): boolean {
  return block.body.some(({ kind }) => kind === "Variable" || kind === "Typedef" || kind === "TypeDeclaration");
}

function withoutBraces(statement: Statement, _: number, siblings: readonly Statement[]): readonly Statement[] {
  const needless =
    statement.kind === "Block" && !statement.keep && (siblings.length === 1 || !declaresNames(statement));
  return needless ? statement.body : [statement];
}
