// Expressions, types and statements, which nest in each other. Only what has braces may take several lines.
import { BINARY_LEVEL, COMPARISONS, LEVEL } from "../../ir/operators.js";
import type {
  Attribute,
  Binary,
  BinaryOperator,
  Block,
  Cast,
  Designated,
  Enumerator,
  EnumType,
  Expression,
  Field,
  For,
  FunctionDeclaration,
  If,
  NamedType,
  Node,
  Program,
  RecordType,
  Statement,
  Typedef,
  TypeSyntax,
  Variable,
} from "../../ir/tree.js";
import { numericNamed } from "../../ir/types.js";
import { isExpression } from "../../ir/walk.js";
import { KEEP_COMMENT } from "../../syntax/keep-comment.js";
import { fileOf, INDENT, spaced } from "../../syntax/layout.js";
import { WIDTH, wrap } from "../../syntax/wrap-line.js";

const BITWISE: ReadonlySet<BinaryOperator> = new Set(["&", "|", "^", "<<", ">>"]);

/** What C does not take, or may not take, as the body of an `if` or after a label. */
const DECLARATIONS: ReadonlySet<Statement["kind"]> = new Set([
  "Variable",
  "Typedef",
  "TypeDeclaration",
  "Function",
  "Pragma",
  "Opaque",
]);

/** The source text of any node. A type prints as in a cast. Only a program ends in a newline. */
export function print(node: Node): string {
  if (isExpression(node)) return expressionText(node);
  switch (node.kind) {
    case "Program":
      return programText(node);
    case "NamedType":
    case "RecordType":
    case "EnumType":
    case "PointerType":
    case "ArrayType":
      return typeText(node);
    case "Field":
      return `${declarationText(node)};`;
    case "Enumerator":
      return enumeratorText(node);
    case "Attribute":
      return attributeText([node]);
    default:
      return groupText([node]);
  }
}

/** In parentheses if it binds less tightly than `level`. */
function expressionText(node: Expression, level: number = LEVEL.comma): string {
  const text = bareText(node);
  return levelOf(node) < level ? `(${text})` : text;
}

function levelOf(node: Expression): number {
  switch (node.kind) {
    case "Binary":
      return BINARY_LEVEL[node.operator];
    case "Assign":
      return LEVEL.assignment;
    case "Conditional":
      return LEVEL.conditional;
    case "Update":
      return node.prefix ? LEVEL.unary : LEVEL.postfix;
    // Compilers disagree on `(int2)(a, b).x`, and `1.x` is one token.
    case "VectorLiteral":
    case "Number":
    case "Unary":
    case "Cast":
    case "Query":
      return LEVEL.unary;
    default:
      return LEVEL.postfix;
  }
}

function bareText(node: Expression): string {
  switch (node.kind) {
    case "Number":
    case "Char":
    case "String":
    case "OpaqueExpression":
      return node.text;
    case "Name":
      return node.name;
    case "Unary":
      return prefixed(node.operator, node.operand);
    case "Update":
      if (node.prefix) return prefixed(node.operator, node.target);
      return expressionText(node.target, LEVEL.postfix) + node.operator;
    case "Binary":
      return binaryText(node);
    case "Assign":
      return `${expressionText(node.target, LEVEL.unary)} ${node.operator ?? ""}= ${itemText(node.value)}`;
    case "Conditional": {
      const condition = expressionText(node.condition, LEVEL.logicalOr);
      return `${condition} ? ${itemText(node.consequent)} : ${constantText(node.alternate)}`;
    }
    case "Call":
      return `${node.callee}(${listText(node.args)})`;
    case "Index":
      return `${expressionText(node.base, LEVEL.postfix)}[${expressionText(node.index)}]`;
    case "Member":
      return expressionText(node.base, LEVEL.postfix) + (node.arrow ? "->" : ".") + node.name;
    case "Cast":
      return castText(node);
    case "VectorLiteral":
      return `(${typeText(node.type)})(${listText(node.args)})`;
    case "CompoundLiteral":
      return `(${typeText(node.type)})${bareText(node.init)}`;
    case "Query": {
      const operand = isExpression(node.operand) ? expressionText(node.operand) : typeText(node.operand);
      return `${node.operator === "alignof" ? "__alignof__" : node.operator}(${operand})`;
    }
    case "InitList":
      return `{${listText(node.items)}}`;
    case "Designated":
      return designatedText(node);
    case "StatementExpression":
      return `(${groupText([node.body])})`;
  }
}

/** An argument or an initialiser, where a comma would end it. */
function itemText(node: Expression): string {
  return expressionText(node, LEVEL.assignment);
}

function constantText(node: Expression): string {
  return expressionText(node, LEVEL.conditional);
}

function listText(nodes: readonly Expression[]): string {
  return nodes.map(itemText).join(", ");
}

function prefixed(operator: string, operand: Expression): string {
  const text = expressionText(operand, LEVEL.unary);
  const wouldFuse = "+-&".includes(operator[0]) && text.startsWith(operator[0]);
  return wouldFuse ? `${operator} ${text}` : operator + text;
}

function binaryText({ operator, left, right }: Binary): string {
  const level = BINARY_LEVEL[operator];
  const leftText = expressionText(left, isConfusing(operator, left) ? LEVEL.unary : level);
  const rightText = expressionText(right, isConfusing(operator, right) ? LEVEL.unary : level + 1);
  return operator === "," ? `${leftText}, ${rightText}` : `${leftText} ${operator} ${rightText}`;
}

/** Whether a reader wants parentheses that C does not need. */
function isConfusing(outer: BinaryOperator, operand: Expression): boolean {
  if (operand.kind !== "Binary") return false;
  if (BITWISE.has(outer)) return operand.operator !== outer;
  if (outer in COMPARISONS) return operand.operator in COMPARISONS;
  return outer === "||" && operand.operator === "&&";
}

/** After a vector type, a parenthesis opens a literal: `(T)(a, b)` has two lanes, and `(T)(a + b).x` takes one. */
function castText({ type, operand }: Cast): string {
  const text = expressionText(operand, LEVEL.unary);
  const mayBeVector = type.kind === "NamedType" && type.name !== "void" && numericNamed(type.name)?.lanes !== 1;
  const isMisread =
    operand.kind === "Binary" ? operand.operator === "," : levelOf(operand) === LEVEL.postfix && text.startsWith("(");
  return `(${typeText(type)})${mayBeVector && isMisread ? `(${text})` : text}`;
}

function designatedText({ field, index, value }: Designated): string {
  const designator = index ? `[${constantText(index)}]` : `.${field}`;
  return designator + (value.kind === "Designated" ? designatedText(value) : ` = ${itemText(value)}`);
}

function typeText(type: TypeSyntax, name = ""): string {
  const { base, declarator } = splitType(type, name);
  return declarator.startsWith("[") ? baseText(base) + declarator : spaced(baseText(base), declarator);
}

type BaseType = NamedType | RecordType | EnumType;

/** C writes a type inside out: `int (*name)[4]` has the base `int` and the declarator `(*name)[4]`. */
function splitType(type: TypeSyntax, declarator: string): { base: BaseType; declarator: string } {
  if (type.kind === "PointerType") return splitType(type.to, `*${spaced(...type.qualifiers, declarator)}`);
  if (type.kind !== "ArrayType") return { base: type, declarator };
  const inner = declarator.startsWith("*") ? `(${declarator})` : declarator;
  return splitType(type.of, `${inner}[${type.length ? itemText(type.length) : ""}]`);
}

function baseText(type: BaseType): string {
  switch (type.kind) {
    case "NamedType":
      if (type.operand) return spaced(...type.qualifiers, `${type.name}(${itemText(type.operand)})`);
      return type.qualifiers.length === 0 ? type.name : `${type.qualifiers.join(" ")} ${type.name}`;
    case "RecordType": {
      const fields = type.fields?.map((field) => `${field.keep ? `${KEEP_COMMENT}\n` : ""}${declarationText(field)};`);
      const body = fields && braced(fields.join("\n"));
      return spaced(...type.qualifiers, type.keyword, attributeText(type.attributes), type.tag, body);
    }
    case "EnumType":
      return spaced(...type.qualifiers, "enum", type.tag, type.members && membersText(type.members));
  }
}

function membersText(members: readonly Enumerator[]): string {
  const texts = members.map(enumeratorText);
  const line = texts.join(", ");
  return line.length < WIDTH * 0.7 ? `{ ${line} }` : braced(texts.join(",\n"));
}

function braced(lines: string): string {
  return lines ? `{\n${INDENT}${lines.replaceAll("\n", `\n${INDENT}`)}\n}` : "{}";
}

function enumeratorText({ name, value }: Enumerator): string {
  return value ? `${name} = ${constantText(value)}` : name;
}

function attributeText(attributes: readonly Attribute[]): string {
  if (attributes.length === 0) return "";
  const entries = attributes.map(({ name, args }) => (args.length > 0 ? `${name}(${listText(args)})` : name));
  return `__attribute__((${entries.join(", ")}))`;
}

function declarationText(node: Field | Variable | Typedef): string {
  return spaced(typeText(node.type, node.name), attributeText(node.attributes));
}

function programText(program: Program): string {
  return fileOf(joinVariables(program.body).map((group) => ({ kind: group[0].kind, text: groupText(group) })));
}

function groupText(group: StatementGroup): string {
  const writer = new LineWriter();
  writer.group(group, "");
  return writer.lines.join("\n");
}

/** A statement, with the variables that follow it after commas. */
type StatementGroup = readonly [Statement, ...Variable[]];

function joinVariables(statements: readonly Statement[]): StatementGroup[] {
  const groups: [Statement, ...Variable[]][] = [];
  for (const statement of statements) {
    const last = groups.at(-1);
    if (last && statement.kind === "Variable" && statement.joined && canJoin(last[0], statement)) last.push(statement);
    else groups.push([statement]);
  }
  return groups;
}

function canJoin(first: Statement, next: Variable): boolean {
  if (first.kind !== "Variable" || first.keep !== next.keep) return false;
  const shared = spaced(...first.specifiers, baseText(referenceTo(splitType(first.type, "").base)));
  return shared === spaced(...next.specifiers, baseText(splitType(next.type, "").base));
}

function referenceTo(type: BaseType): BaseType {
  if (type.kind === "RecordType") return { ...type, attributes: [], fields: undefined };
  return type.kind === "EnumType" ? { ...type, members: undefined } : type;
}

function variablesText(first: Variable, others: readonly Variable[]): string {
  let text = spaced(...first.specifiers, declarationText(first)) + initialiserText(first);
  for (const other of others) {
    const { declarator } = splitType(other.type, other.name);
    text += `, ${spaced(declarator, attributeText(other.attributes))}${initialiserText(other)}`;
  }
  return text;
}

function initialiserText({ init }: Variable): string {
  return init ? ` = ${itemText(init)}` : "";
}

function signatureText({ attributes, specifiers, result, name, params, body }: FunctionDeclaration): string {
  const list = params.map(declarationText).join(", ") || (body && specifiers.includes("kernel") ? "" : "void");
  const signature = spaced(...specifiers, typeText(result, `${name}(${list})`));
  return attributes.length > 0 ? `${attributeText(attributes)}\n${signature}` : signature;
}

function forHeader({ init, condition, step }: For): string {
  const [first, ...others] = init.filter((node) => node.kind === "Variable");
  const expressions = init.flatMap((node) => (node.kind === "Variable" ? [] : expressionText(node.expression)));
  const start = first ? variablesText(first, others) : expressions.join(", ");
  return `for (${start};${condition ? ` ${expressionText(condition)}` : ""};${step ? ` ${expressionText(step)}` : ""})`;
}

function isLabel(node: Statement): boolean {
  return node.kind === "Label" || node.kind === "CaseLabel";
}

/** The statement that can stand for a body with no braces round it. */
function soleStatement({ body, keep }: Block): Statement | undefined {
  const [only] = body;
  if (keep || body.length !== 1) return undefined;
  return only.kind === "Block" || isLabel(only) || DECLARATIONS.has(only.kind) ? undefined : only;
}

/** Whether an `else` after this body, printed with no braces, would go to an `if` inside it. */
function wouldTakeElse(body: Block): boolean {
  const only = soleStatement(body);
  if (only?.kind === "If") return !only.alternate || wouldTakeElse(only.alternate);
  return (only?.kind === "For" || only?.kind === "While") && wouldTakeElse(only.body);
}

class LineWriter {
  readonly lines: string[] = [];

  group([first, ...joined]: StatementGroup, indent: string): void {
    if (first.keep) this.line(KEEP_COMMENT, indent);
    if (first.kind === "Variable") this.line(`${variablesText(first, joined)};`, indent);
    else this.statement(first, indent);
  }

  private line(text: string, indent: string): void {
    if (!text.includes("\n")) this.lines.push(wrap(text, indent));
    else for (const line of text.split("\n")) this.lines.push(wrap(line, indent));
  }

  private append(text: string): void {
    this.lines[this.lines.length - 1] += text;
  }

  private statement(node: Exclude<Statement, Variable>, indent: string): void {
    switch (node.kind) {
      case "Block":
        this.braces("", node, indent);
        break;
      case "Function":
        if (node.body) this.braces(signatureText(node), node.body, indent);
        else this.line(`${signatureText(node)};`, indent);
        break;
      case "If":
        this.branches("", node, indent);
        break;
      case "While":
        this.body(`while (${expressionText(node.condition)})`, node.body, indent);
        break;
      case "For":
        this.body(forHeader(node), node.body, indent);
        break;
      case "DoWhile": {
        const closing = this.body("do", node.body, indent) ? this.takeClosingBrace() : "";
        this.line(`${closing}while (${expressionText(node.condition)});`, indent);
        break;
      }
      case "Switch":
        this.braces(`switch (${expressionText(node.value)})`, node.body, indent);
        break;
      default:
        this.line(simpleText(node), indent);
    }
  }

  private branches(lead: string, { condition, consequent, alternate }: If, indent: string): void {
    const header = `${lead}if (${expressionText(condition)})`;
    const hasBraces = this.body(header, consequent, indent, alternate && wouldTakeElse(consequent));
    if (!alternate) return;
    const otherwise = `${hasBraces ? this.takeClosingBrace() : ""}else`;
    const only = soleStatement(alternate);
    if (only?.kind === "If" && !only.keep) this.branches(`${otherwise} `, only, indent);
    else this.body(otherwise, alternate, indent);
  }

  /** Moves the brace just written to the start of the next line, for `} else`. */
  private takeClosingBrace(): string {
    if (this.lines.at(-1)?.trim() !== "}") return "";
    this.lines.pop();
    return "} ";
  }

  /** Says whether it wrote braces. */
  private body(header: string, body: Block, indent: string, needsBraces = false): boolean {
    const only = soleStatement(body);
    if (needsBraces || body.keep || (!only && body.body.length > 0)) {
      this.braces(header, body, indent);
      return true;
    }
    this.line(header, indent);
    if (only) this.group([only], indent + INDENT);
    else this.line(";", indent + INDENT);
    return false;
  }

  private braces(header: string, { body, keep }: Block, indent: string): void {
    if (header && keep) {
      this.line(`${header}\n${KEEP_COMMENT}`, indent);
      this.line("{", indent);
    } else this.line(spaced(header, "{"), indent);
    if (body.length === 0) {
      this.append("}");
      return;
    }
    const groups = joinVariables(body);
    let depth = indent + INDENT;
    for (let i = 0; i < groups.length; i++) {
      const [first] = groups[i];
      this.group(groups[i], isLabel(first) ? indent + INDENT : depth);
      if (first.kind === "CaseLabel") depth = indent + INDENT + INDENT;
      if (isLabel(first) && (i + 1 === groups.length || DECLARATIONS.has(groups[i + 1][0].kind))) this.append(";");
    }
    this.lines.push(`${indent}}`);
  }
}

type Compound = "Block" | "Function" | "If" | "While" | "For" | "DoWhile" | "Switch" | "Variable";

function simpleText(node: Exclude<Statement, { kind: Compound }>): string {
  switch (node.kind) {
    case "ExpressionStatement":
      return `${expressionText(node.expression)};`;
    case "Return":
      return node.value ? `return ${expressionText(node.value)};` : "return;";
    case "Break":
      return "break;";
    case "Continue":
      return "continue;";
    case "Goto":
      return `goto ${node.label};`;
    case "Label":
      return `${node.name}:`;
    case "CaseLabel":
      return node.value ? `case ${constantText(node.value)}:` : "default:";
    case "Typedef":
      return `typedef ${declarationText(node)};`;
    case "TypeDeclaration":
      return `${typeText(node.type)};`;
    case "Pragma":
      return `#pragma ${node.text}`;
    case "Opaque":
      return node.text;
    default:
      throw new Error(`OpenCL C has no ${node.kind}.`);
  }
}
