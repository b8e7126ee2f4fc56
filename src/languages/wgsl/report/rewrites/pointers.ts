import type { Call, Expression, Statement } from "../../../../ir/tree.js";
import { isExpression } from "../../../../ir/walk.js";
import { rewrite, type ShaderText } from "./shader-text.js";

/** The text of what an argument points to, if that is only part of a variable that the invocation has to itself. */
function partPointedTo(text: ShaderText, argument: Expression): string | undefined {
  const type = text.analysis.typeOf(argument);
  if (type.kind !== "pointer" || type.storage.space !== "private" || text.hasEffects(argument)) return undefined;
  if (argument.kind === "Unary") return argument.operand.kind === "Name" ? undefined : text.textOf(argument.operand);
  const declaration = text.analysis.declarationOf(argument);
  const isAlias = declaration?.kind === "Variable" && declaration.init && partPointedTo(text, declaration.init);
  return isAlias ? `*${text.textOf(argument)}` : undefined;
}

/** The statement before which the call may be made instead: it makes the call once, and no other with effects first. */
function statementOf(text: ShaderText, call: Call): Statement | undefined {
  const ancestry = text.code.ancestry(call);
  const around = ancestry.slice(
    1,
    ancestry.findIndex((node) => !isExpression(node)),
  );
  const statement = ancestry[around.length + 1];
  const isConditional = around.some((node) => node.kind === "Binary" && /&&|\|\|/.test(node.operator));
  const isFirst = !text
    .all("Call")
    .some(
      (other) =>
        text.spanOf(other).start >= text.spanOf(statement).start &&
        text.spanOf(other).end <= text.spanOf(call).start &&
        text.hasEffects(other),
    );
  const isOnce = ["ExpressionStatement", "Variable", "If", "Switch", "Return"].includes(statement.kind);
  return isOnce && isFirst && !isConditional && text.standsInBlock(statement) ? statement : undefined;
}

export const pointerToCopy = rewrite(
  "Pass a pointer to a copy of an element or member, and copy it back",
  function* (text) {
    const fresh = text.namer();
    for (const call of text.all("Call")) {
      const parts = call.args.map((argument) => partPointedTo(text, argument));
      const statement = parts.some(Boolean) && statementOf(text, call);
      if (!statement || text.analysis.declarationOf(call)?.kind !== "Function") continue;
      const copies = parts.map((part) => part && fresh("copy"));
      const args = call.args.map((argument, index) => (copies[index] ? `&${copies[index]}` : text.textOf(argument)));
      const called = `${text.textOf(call).split("(")[0]}(${args.join(", ")})`;
      const isAlone = text.code.parentOf(call) === statement && statement.kind === "ExpressionStatement";
      const result = isAlone ? undefined : fresh("result");
      const gap = text.gapAt(statement);
      const statements = [
        ...parts.flatMap((part, index) => (part ? `var ${copies[index]} = ${part};` : [])),
        result ? `let ${result} = ${called};` : `${called};`,
        ...parts.flatMap((part, index) => (part ? `${part} = ${copies[index]};` : [])),
      ].join(gap);
      const edits = result
        ? [text.before(statement, statements + gap), text.replace(call, result)]
        : [text.replace(statement, statements)];
      yield text.site(call, edits, call.callee);
    }
  },
);
