// Expressions, types and attributes as text, with no more parentheses than WGSL needs.
import { COMPARISONS } from "../../ir/operators.js";
import type { Attribute, Binary, Expression, NamedType, Node, TypeSyntax } from "../../ir/tree.js";
import { childrenOf, isExpression } from "../../ir/walk.js";
import { mayNest } from "./operators.js";

/** Not for an assignment that stands as a statement: see `effectText`. */
export function expressionText(node: Expression): string {
  switch (node.kind) {
    case "Number":
    case "OpaqueExpression":
      return node.text;
    case "Name":
      return node.name;
    case "Unary": {
      const text = unaryText(node.operand);
      const wouldFuse = "-&".includes(node.operator) && text.startsWith(node.operator);
      return wouldFuse ? `${node.operator} ${text}` : node.operator + text;
    }
    case "Binary":
      return `${operandText(node, "left")} ${node.operator} ${operandText(node, "right")}`;
    case "Call":
      return `${node.callee}${templateText(node.template)}(${listText(node.args)})`;
    case "Index":
      return `${baseText(node.base)}[${expressionText(node.index)}]`;
    case "Member":
      return `${baseText(node.base)}.${node.name}`;
    default:
      return isEffect(node) ? `(${effectText(node)})` : foreignText(node);
  }
}

/** Whether WGSL has it only as a statement. */
export function isEffect(node: Expression): boolean {
  return node.kind === "Assign" || node.kind === "Update" || (node.kind === "Cast" && isOmitted(node.type));
}

/** An expression as a statement, without the semicolon. */
export function effectText(node: Expression): string {
  if (node.kind === "Assign") return `${unaryText(node.target)} ${node.operator ?? ""}= ${expressionText(node.value)}`;
  if (node.kind === "Update") return unaryText(node.target) + node.operator;
  if (node.kind === "Call") return expressionText(node);
  return `_ = ${expressionText(node.kind === "Cast" && isOmitted(node.type) ? node.operand : node)}`;
}

/** A node that WGSL lacks, which a shared pass may have made. No compiler accepts this text. */
export function foreignText(node: Node): string {
  const parts = childrenOf(node).map((child) => (isExpression(child) ? expressionText(child) : child.kind));
  return `?${node.kind}(${parts.join(", ")})`;
}

function enclosed(node: Expression, needsParentheses: boolean): string {
  return needsParentheses ? `(${expressionText(node)})` : expressionText(node);
}

function unaryText(node: Expression): string {
  return enclosed(node, node.kind === "Binary");
}

/** `1.x` would be read as the number `1.` and a name. */
function baseText(node: Expression): string {
  return enclosed(node, node.kind === "Binary" || node.kind === "Unary" || node.kind === "Number");
}

function operandText(node: Binary, side: "left" | "right"): string {
  return enclosed(node[side], isEnclosed(node, side));
}

function isEnclosed(node: Binary, side: "left" | "right"): boolean {
  const operand = node[side];
  if (operand.kind !== "Binary") return false;
  // `a < b >> c` would be the template list `a<b>`.
  if (side === "right" && operand.operator === ">>" && mayStartTemplate(node)) return true;
  return !mayNest(node.operator, operand.operator, side);
}

/** Whether its own operator is a `<` just after a name. */
function mayStartTemplate(node: Binary): boolean {
  return node.operator === "<" && !isEnclosed(node, "left") && endsInName(node.left);
}

function endsInName(node: Expression): boolean {
  if (node.kind === "Unary") return node.operand.kind !== "Binary" && endsInName(node.operand);
  if (node.kind === "Binary") return !isEnclosed(node, "right") && endsInName(node.right);
  return node.kind === "Member" || (node.kind === "Name" && node.name !== "true" && node.name !== "false");
}

function isLogical(node: Expression): boolean {
  return node.kind === "Binary" && (node.operator === "&&" || node.operator === "||");
}

/** Whether it leaves a `<` that a later `>` would turn into a template list. */
function opensTemplate(node: Expression): boolean {
  if (node.kind !== "Binary") return false;
  return isLogical(node) ? !isEnclosed(node, "right") && opensTemplate(node.right) : mayStartTemplate(node);
}

/** Whether it has a `>` outside brackets, and before any `&&` or `||`, which would end such a list. */
function closesTemplate(node: Expression): boolean {
  if (node.kind !== "Binary") return false;
  if (node.operator.startsWith(">") || (!isEnclosed(node, "left") && closesTemplate(node.left))) return true;
  return !isLogical(node) && !isEnclosed(node, "right") && closesTemplate(node.right);
}

/** In `a < b, c > d` the first needs parentheses. */
export function listText(nodes: readonly Expression[]): string {
  const texts = new Array<string>(nodes.length);
  let restCloses = false;
  for (let i = nodes.length - 1; i >= 0; i--) {
    const isMisread: boolean = restCloses && opensTemplate(nodes[i]);
    texts[i] = enclosed(nodes[i], isMisread);
    restCloses = isMisread || closesTemplate(nodes[i]) || (restCloses && !isLogical(nodes[i]));
  }
  return texts.join(", ");
}

export function templateText(template: NamedType["template"]): string {
  if (!template?.length) return "";
  const breaksList = (item: Expression) =>
    item.kind === "Binary" && (isLogical(item) || item.operator in COMPARISONS || item.operator === ">>");
  const items = template.map((item) => (isExpression(item) ? enclosed(item, breaksList(item)) : typeText(item)));
  return `<${items.join(", ")}>`;
}

export function isOmitted(type: TypeSyntax): boolean {
  return type.kind === "NamedType" && type.name === "";
}

export function typeText(type: TypeSyntax): string {
  if (type.kind === "NamedType") return type.name + templateText(type.template);
  if (type.kind === "ArrayType") return `array${templateText(type.length ? [type.of, type.length] : [type.of])}`;
  return type.kind === "RecordType" && type.tag ? type.tag : foreignText(type);
}

export function attributesText(attributes: readonly Attribute[] = []): string {
  return attributes.map(({ name, args }) => (args.length > 0 ? `@${name}(${listText(args)})` : `@${name}`)).join(" ");
}
