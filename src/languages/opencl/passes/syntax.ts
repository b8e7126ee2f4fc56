import type { Expression, Node, Statement } from "../../../ir/tree.js";
import { isFloat, type Lane, type Numeric, numericName, type ScalarName, type Value } from "../../../ir/types.js";
import { isLoop, resultOf } from "../../../ir/walk.js";
import type { LanguageSyntax } from "../../../reduce/edits/language-syntax.js";
import { name, namedType, number } from "../../../reduce/edits/node-builders.js";
import { buffers } from "./buffers.js";

export const syntax: LanguageSyntax = {
  convertsScalars: true,
  literal,
  zero: ({ kind }) => (kind === "array" || kind === "record" ? { kind: "InitList", items: [number(0)] } : number(0)),
  conversion: cast,
  noResult: () => namedType("void"),
  local(param, init) {
    const { type } = param;
    return {
      ...param,
      type: type.kind === "ArrayType" ? { kind: "PointerType", to: type.of, qualifiers: [] } : type,
      init,
    };
  },
  normalize,
  buffers,
  isBarrier: (callee) => callee.endsWith("barrier"),
  isDriverDefined: isFlags,
  isLaunchQuery: (callee) => callee.startsWith("get_"),
  convertsArguments: (callee) => /^(get_|barrier)/.test(callee),
};

function cast(type: Numeric, operand: Expression): Expression {
  return { kind: "Cast", type: namedType(numericName(type)), operand };
}

function normalize(node: Node): Node {
  if (node.kind === "StatementExpression")
    return (node.body.body.length === 1 && !node.body.body[0].keep && resultOf(node)) || node;
  if (node.kind === "Block") return { ...node, body: node.body.filter(isNoStrayHint) };
  if (node.kind !== "Member") return node;
  const { base, arrow } = node;
  const cancels = base.kind === "Unary" && base.operator === (arrow ? "&" : "*");
  return cancels ? { ...node, base: base.operand, arrow: !arrow } : node;
}

function isNoStrayHint(statement: Statement, index: number, siblings: readonly Statement[]): boolean {
  if (statement.kind !== "Pragma" || !/^\s*(no)?unroll\b/.test(statement.text)) return true;
  return index + 1 < siblings.length && isLoop(siblings[index + 1]);
}

/** The values of fence and sampler flags differ between drivers. */
function isFlags(node: Node): boolean {
  if (node.kind === "Binary") return isFlags(node.left) || isFlags(node.right);
  return node.kind === "Name" && /^(CLK|memory)_/.test(node.name);
}

function literal(value: Value, type: Numeric, exact: boolean): Expression {
  const lanes = typeof value === "object" ? value : [value];
  if (!lanes.every((lane) => Object.is(lane, lanes[0]))) {
    const args = lanes.map((lane) => scalar(lane, type.element, false));
    return { kind: "VectorLiteral", type: namedType(numericName(type)), args };
  }
  const suffixed = type.lanes === 1 && Object.hasOwn(SUFFIXES, type.element);
  const first = scalar(lanes[0], type.element, exact && suffixed);
  return exact && !suffixed ? cast(type, first) : first;
}

const SUFFIXES: Partial<Record<ScalarName, string>> = {
  int: "",
  uint: "u",
  long: "L",
  ulong: "UL",
  float: "f",
  double: "",
};

function scalar(value: Lane, element: ScalarName, suffixed: boolean): Expression {
  if (value < 0 || Object.is(value, -0)) {
    if (element === "long" && value === -(2n ** 63n)) return name("LONG_MIN");
    if (element === "int" && value === -(2 ** 31)) return name("INT_MIN");
    return { kind: "Unary", operator: "-", operand: scalar(-value, element, suffixed || value === 0) };
  }
  if (isFloat({ kind: "numeric", element, lanes: 1 })) return float(Number(value), element, suffixed);
  return number(`${value}${suffixed || value >= 2 ** 31 ? (SUFFIXES[element] ?? "") : ""}`);
}

function float(value: number, element: ScalarName, suffixed: boolean): Expression {
  if (!Number.isFinite(value)) return name(Number.isNaN(value) ? "NAN" : "INFINITY");
  if (!suffixed && Number.isInteger(value) && value < 1e6) return number(value);
  const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9].find((count) => Math.fround(Number(value.toPrecision(count))) === value);
  const text = String(element === "double" || !digits ? value : Number(value.toPrecision(digits)));
  return number(`${text}${/[.e]/.test(text) ? "" : ".0"}${element === "double" ? "" : "f"}`);
}
