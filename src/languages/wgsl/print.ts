// The tree as WGSL. Sizes are counted in tokens, so nothing optional is printed.
import type {
  Block,
  CaseClause,
  Expression,
  Field,
  For,
  FunctionDeclaration,
  If,
  Node,
  RecordType,
  Statement,
  Variable,
} from "../../ir/tree.js";
import { isExpression } from "../../ir/walk.js";
import { KEEP_COMMENT } from "../../syntax/keep-comment.js";
import { fileOf, INDENT, spaced } from "../../syntax/layout.js";
import { wrap } from "../../syntax/wrap-line.js";
import {
  attributesText,
  effectText,
  expressionText,
  foreignText,
  isEffect,
  isOmitted,
  listText,
  templateText,
  typeText,
} from "./print-expressions.js";

/** The source text of any node. Only a program ends in a newline. */
export function print(node: Node): string {
  if (isExpression(node)) return isEffect(node) ? effectText(node) : expressionText(node);
  switch (node.kind) {
    case "Program":
      return fileOf(node.body.map((item) => ({ kind: item.kind, text: print(item) })));
    case "NamedType":
    case "RecordType":
    case "EnumType":
    case "PointerType":
    case "ArrayType":
      return typeText(node);
    case "Field":
      return memberText(node);
    case "Enumerator":
      return foreignText(node);
    case "Attribute":
      return attributesText([node]);
    default: {
      const writer = new LineWriter();
      writer.statement(node, "");
      return writer.lines.join("\n");
    }
  }
}

function typedName({ name, type }: Field | Variable): string {
  return isOmitted(type) ? name : `${name}: ${typeText(type)}`;
}

/** A field or a parameter. */
function memberText(node: Field | Variable): string {
  return spaced(attributesText(node.attributes), typedName(node));
}

function variableText(node: Variable): string {
  const keyword = node.keyword ?? `var${templateText(node.template)}`;
  return spaced(
    attributesText(node.attributes),
    keyword,
    typedName(node),
    node.init && `= ${expressionText(node.init)}`,
  );
}

function signatureText({
  attributes,
  specifiers,
  name,
  params,
  result,
  resultAttributes,
}: FunctionDeclaration): string {
  const above = spaced(specifiers.includes("kernel") ? "@compute" : "", attributesText(attributes));
  const returns = isOmitted(result) ? "" : spaced("->", attributesText(resultAttributes), typeText(result));
  const signature = spaced(`fn ${name}(${params.map(memberText).join(", ")})`, returns);
  return above ? `${above}\n${signature}` : signature;
}

function forHeader({ keyword, init, condition, step }: For): string {
  if (keyword && init.length === 0 && !condition && !step) return keyword;
  const start = init.map((node) => (node.kind === "Variable" ? variableText(node) : effectText(node.expression)));
  const test = condition ? ` ${expressionText(condition)}` : "";
  return `for (${start.join(", ")};${test};${step ? ` ${effectText(step)}` : ""})`;
}

function selectorsText({ values, isDefault }: CaseClause): string {
  return values.length === 0 && isDefault ? "default" : `case ${listText(values)}${isDefault ? ", default" : ""}`;
}

/** The `if` that can follow `else` with no braces round it. */
function elseIf({ body, keep, filters }: Block): If | undefined {
  const [only] = body;
  return body.length === 1 && only.kind === "If" && !keep && !filters?.length && !only.filters?.length
    ? only
    : undefined;
}

class LineWriter {
  readonly lines: string[] = [];

  statement(node: Statement, indent: string): void {
    if (node.keep) this.line(KEEP_COMMENT, indent);
    switch (node.kind) {
      case "Block":
        this.braces("", node, indent);
        break;
      case "Function":
        this.braces(signatureText(node), node.body ?? { kind: "Block", body: [] }, indent);
        break;
      case "If":
        this.branches(spaced(attributesText(node.filters), "if"), node, indent);
        break;
      case "While":
        this.braces(spaced(attributesText(node.filters), "while", expressionText(node.condition)), node.body, indent);
        break;
      case "For":
        this.braces(spaced(attributesText(node.filters), forHeader(node)), node.body, indent);
        break;
      case "Continuing":
        this.braces("continuing", node.body, indent, node.breakIf);
        break;
      case "Switch":
        this.braces(spaced(attributesText(node.filters), "switch", expressionText(node.value)), node.body, indent);
        break;
      case "CaseClause":
        this.braces(selectorsText(node), node.body, indent);
        break;
      case "TypeDeclaration":
        if (node.type.kind === "RecordType") this.struct(node.type, indent);
        else this.line(foreignText(node), indent);
        break;
      case "Opaque":
        this.line(node.text, indent);
        break;
      default:
        this.line(`${simpleText(node)};`, indent);
    }
  }

  private line(text: string, indent: string): void {
    if (!text.includes("\n")) this.lines.push(wrap(text, indent));
    else for (const line of text.split("\n")) this.lines.push(wrap(line, indent));
  }

  private struct({ tag, fields = [] }: RecordType, indent: string): void {
    this.line(`struct ${tag} {`, indent);
    for (const [index, field] of fields.entries()) {
      if (field.keep) this.line(KEEP_COMMENT, indent + INDENT);
      this.line(memberText(field) + (index < fields.length - 1 ? "," : ""), indent + INDENT);
    }
    this.line("}", indent);
  }

  private branches(lead: string, { condition, consequent, alternate }: If, indent: string): void {
    this.braces(`${lead} ${expressionText(condition)}`, consequent, indent);
    if (!alternate) return;
    const hasClosingLine = this.lines.at(-1) === `${indent}}`;
    if (hasClosingLine) this.lines.pop();
    const otherwise = hasClosingLine ? "} else" : "else";
    const next = elseIf(alternate);
    if (next) this.branches(next.keep ? `${otherwise}\n${KEEP_COMMENT}\nif` : `${otherwise} if`, next, indent);
    else this.braces(otherwise, alternate, indent);
  }

  private braces(header: string, { body, keep, filters }: Block, indent: string, breakIf?: Expression): void {
    const isEmpty = body.length === 0 && !breakIf;
    const opening = spaced(attributesText(filters), isEmpty ? "{}" : "{");
    this.line(header && keep ? `${header}\n${KEEP_COMMENT}\n${opening}` : spaced(header, opening), indent);
    if (isEmpty) return;
    for (const item of body) this.statement(item, indent + INDENT);
    if (breakIf) this.line(`break if ${expressionText(breakIf)};`, indent + INDENT);
    this.lines.push(`${indent}}`);
  }
}

function simpleText(node: Statement): string {
  switch (node.kind) {
    case "Variable":
      return variableText(node);
    case "ExpressionStatement":
      return effectText(node.expression);
    case "Return":
      return spaced("return", node.value && expressionText(node.value));
    case "Break":
      return "break";
    case "Continue":
      return "continue";
    case "Discard":
      return "discard";
    case "Typedef":
      return `alias ${node.name} = ${typeText(node.type)}`;
    case "Assertion":
      return `const_assert ${expressionText(node.condition)}`;
    case "Pragma":
      return node.text;
    default:
      return foreignText(node);
  }
}
