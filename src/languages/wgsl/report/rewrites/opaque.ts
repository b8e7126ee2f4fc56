// Hides values from the optimizer, behind a zero that it cannot know: a workgroup's atomic that nothing writes.
import type { TextEdit } from "../../../../source/source-file.js";
import { rewrite, type ShaderText } from "./shader-text.js";

/** Every site has the same declaration, which is made once. */
function opaqueZero(text: ShaderText): { readonly value: string; readonly declaration: TextEdit } {
  const name = text.code.freshName("opaqueZero");
  const first = text.analysis.program.body.find((node) => node.kind !== "Pragma") ?? text.code.kernel;
  const declaration = text.before(first, `var<workgroup> ${name}: atomic<u32>;${text.file.newline}`);
  return { value: `atomicLoad(&${name})`, declaration };
}

export const opaqueIndex = rewrite("Hide an index from the optimizer", function* (text) {
  const { value, declaration } = opaqueZero(text);
  for (const node of text.all("Index")) {
    if (text.analysis.foldedOf?.(node) !== undefined) continue;
    yield text.site(node, [declaration, text.before(node.index, "u32("), text.after(node.index, `) + ${value}`)]);
  }
});

export const opaqueCondition = rewrite("Hide a condition from the optimizer", function* (text) {
  const { value, declaration } = opaqueZero(text);
  for (const node of [...text.all("If"), ...text.all("For"), ...text.all("While")]) {
    const { condition } = node;
    if (condition)
      yield text.site(node, [declaration, text.before(condition, `(${value} == 0) == (`), text.after(condition, ")")]);
  }
});
