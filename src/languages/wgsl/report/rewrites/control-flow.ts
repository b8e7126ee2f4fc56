import { isLoop, nodesOf } from "../../../../ir/walk.js";
import { rewrite } from "./shader-text.js";

export const finalReturn = rewrite("End a function with a `return` that is never reached", function* (text) {
  for (const node of text.all("Function")) {
    const [last, result] = [node.body?.body.at(-1), text.textOf(node.result)];
    if (result && last && last.kind !== "Return")
      yield text.site(node, [text.after(last, `${text.gapAt(last)}return ${text.zeroFor(node)};`)]);
  }
});

/** The body stays a block of its own, so that its names cannot hide those of the step. */
export const loopStatement = rewrite("Write a `for` or `while` loop as a `loop`", function* (text) {
  for (const node of [...text.all("For"), ...text.all("While")]) {
    const { init = [], step = undefined } = node.kind === "For" ? node : {};
    if ((node.kind === "For" && node.keyword) || node.filters) continue;
    const first = init.map((one) => `{ ${text.textOf(one).replace(/;$/, "")}; `).join("");
    const exit = node.condition ? `if !(${text.textOf(node.condition)}) { break; } ` : "";
    const edits = [
      text.edit(text.spanOf(node).start, text.spanOf(node.body).start, `${first}loop { ${exit}`),
      text.after(node, `${step ? ` continuing { ${text.textOf(step)}; }` : ""} }${first && " }"}`),
    ];
    yield text.site(node, edits);
  }
});

/** An index on the right may be in bounds only if the left side holds. */
export const noShortCircuit = rewrite("Write `&` and `|` for `&&` and `||`", function* (text) {
  for (const node of text.all("Binary")) {
    const { operator, left, right } = node;
    if (operator !== "&&" && operator !== "||") continue;
    if (text.hasEffects(right) || nodesOf(right).some(({ kind }) => kind === "Index")) continue;
    yield text.site(node, [text.replace(node, `${text.operand(left)} ${operator[0]} ${text.operand(right)}`)]);
  }
});

/** The checker refuses those that are not in uniform control flow. */
export const barrier = rewrite("Add a `workgroupBarrier()` around a loop or a branch", function* (text) {
  for (const node of text.code.kernel.body?.body ?? []) {
    if (!isLoop(node) && node.kind !== "If" && node.kind !== "Switch") continue;
    yield text.site(node, [text.before(node, `workgroupBarrier();${text.gapAt(node)}`)]);
    yield text.site(node, [text.after(node, `${text.gapAt(node)}workgroupBarrier();`)]);
  }
});
