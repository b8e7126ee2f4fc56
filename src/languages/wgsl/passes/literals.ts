// Values as WGSL source. A suffix costs no token, and keeps the type that a `let` or an overload infers.
import type { Expression } from "../../../ir/tree.js";
import { isFloat, type Lane, type Numeric, type Type, type Value } from "../../../ir/types.js";
import { name, number } from "../../../reduce/edits/node-builders.js";
import { typeSyntaxOf } from "../type-names.js";

export function construct(type: Type, args: readonly Expression[]): Expression {
  const written = typeSyntaxOf(type);
  if (written.kind !== "ArrayType")
    return {
      kind: "Call",
      callee: "name" in written ? written.name : "",
      args,
      ...("template" in written && { template: written.template }),
    };
  return { kind: "Call", callee: "array", template: [written.of, ...(written.length ? [written.length] : [])], args };
}

export function literal(value: Value, type: Numeric): Expression {
  const lanes = typeof value === "object" ? value : [value];
  const scalars = lanes.map((lane) => scalar(lane, type));
  if (type.lanes === 1) return scalars[0];
  const args = lanes.every((lane) => Object.is(lane, lanes[0])) ? scalars.slice(0, 1) : scalars;
  if (type.abstract || type.element === "bool") return { kind: "Call", callee: `vec${type.lanes}`, args };
  return construct(type, lanes.every((lane) => lane === 0) ? [] : args);
}

export function zero(type: Type): Expression {
  return type.kind === "numeric" ? literal(0, type) : construct(type, []);
}

function scalar(value: Lane, type: Numeric): Expression {
  if (type.element === "bool") return name(Number(value) ? "true" : "false");
  if (value < 0) return { kind: "Unary", operator: "-", operand: scalar(-value, type) };
  if (!isFloat(type)) return number(`${value}${type.element === "uint" ? "u" : ""}`);
  // WGSL has no way to write an infinity or a NaN.
  const finite = Number.isFinite(value) ? Number(value) : 1;
  const shortest = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digits) => Number(finite.toPrecision(digits)));
  const text = String(shortest.find((each) => !type.abstract && Math.fround(each) === finite) ?? finite);
  return number(`${text}${/[.e]/.test(text) ? "" : ".0"}${type.element === "half" ? "h" : ""}`);
}
