import type { Assign } from "../../../../ir/tree.js";
import { rewrite, type ShaderText } from "./shader-text.js";

/** Those whose target may be written twice. */
function assignments(text: ShaderText): Assign[] {
  return text.all("Assign").filter(({ target }) => !text.hasEffects(target));
}

export const spelledOutAssignment = rewrite("Write `a += b` as `a = a + b`", function* (text) {
  for (const node of assignments(text)) {
    if (!node.operator) continue;
    const target = text.textOf(node.target);
    yield text.site(node, [text.replace(node, `${target} = ${target} ${node.operator} ${text.operand(node.value)}`)]);
  }
});

/** WGSL reads the target of a compound assignment before it evaluates the right side. */
export const callInLet = rewrite("Compute an assignment's operands into `let`s first", function* (text) {
  const fresh = text.namer();
  for (const node of assignments(text)) {
    const statement = text.code.parentOf(node);
    if (!statement || !text.standsInBlock(statement) || !text.hasEffects(node.value)) continue;
    const [target, value] = [text.textOf(node.target), fresh("value")];
    const old = node.operator && fresh("old");
    const statements = [
      ...(old ? [`let ${old} = ${target};`] : []),
      `let ${value} = ${text.textOf(node.value)};`,
      `${target} = ${old ? `${old} ${node.operator} ` : ""}${value};`,
    ];
    yield text.site(node, [text.replace(statement, statements.join(text.gapAt(statement)))]);
  }
});
