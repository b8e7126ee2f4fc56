import type { Variable } from "../../../../ir/tree.js";
import { isLoop } from "../../../../ir/walk.js";
import { typeName } from "../../type-names.js";
import { rewrite, type ShaderText } from "./shader-text.js";

/** The variables that are declared as statements of their own. */
function locals(text: ShaderText, keyword?: "let"): Variable[] {
  return text.all("Variable").filter((node) => node.keyword === keyword && text.standsInBlock(node));
}

/** With the bytes that the file has for it. */
function nameOf(text: ShaderText, node: Variable): string {
  return /^(?:var\s*(?:<[^>]*>)?|let)\s*([^\s:=;/]+)/.exec(text.textOf(node))?.[1] ?? node.name;
}

function typeOf(text: ShaderText, node: Variable): string {
  return text.textOf(node.type) || typeName(text.analysis.typeOf(node));
}

export const zeroInitializer = rewrite("Give a `var` an explicit zero initializer", function* (text) {
  for (const node of locals(text))
    if (!node.init) yield text.site(node, [text.after(node, ` = ${text.zeroFor(node)}`, 1)], node.name);
});

export const zeroAssignment = rewrite("Assign zero to a `var` after its declaration", function* (text) {
  for (const node of locals(text)) {
    const assignment = `${nameOf(text, node)} = ${text.zeroFor(node)};`;
    if (!node.init) yield text.site(node, [text.after(node, text.gapAt(node) + assignment)], node.name);
  }
});

export const hoistedVariable = rewrite("Declare a `var` before its loop, and assign it within", function* (text) {
  const declared = text.all("Variable");
  for (const node of locals(text)) {
    const loop = text.code.ancestry(node).findLast(isLoop);
    const isNamesake = (other: Variable) => other !== node && other.name === node.name;
    const around = [
      ...declared.filter((other) => text.code.functionOf(other) === text.code.functionOf(node)),
      ...text.analysis.program.body,
    ];
    // In a wider scope, it must hide nothing.
    if (!loop || around.some((other) => other.kind === "Variable" && isNamesake(other))) continue;
    const [name, type] = [nameOf(text, node), typeOf(text, node)];
    const edits = [
      text.before(loop, `var ${name}: ${type};${text.gapAt(loop)}`),
      text.replace(node, `${name} = ${node.init ? text.textOf(node.init) : text.zeroFor(node)};`),
    ];
    yield text.site(node, edits, node.name);
  }
});

export const letToVar = rewrite("Write `var` for `let`", function* (text) {
  for (const node of locals(text, "let")) {
    const { start } = text.spanOf(node);
    if (text.analysis.typeOf(node).kind !== "pointer")
      yield text.site(node, [text.edit(start, start + 3, "var")], node.name);
  }
});
