// Statements and declarations.
import type {
  Attribute,
  Block,
  CaseClause,
  Field,
  For,
  FunctionDeclaration,
  Statement,
  TypeDeclaration,
  Variable,
} from "../../../ir/tree.js";
import { childAt, type SyntaxNode } from "../../../syntax/concrete.js";
import { attributesOf, computeAttribute, expression, omittedType, templateOf, writtenType } from "./expressions.js";
import type { TokenSource } from "./token-source.js";

export function statement(source: TokenSource, node: SyntaxNode): Statement {
  return source.keepable(node, bareStatement(source, node));
}

function bareStatement(source: TokenSource, node: SyntaxNode): Statement {
  const at = source.at(node);
  const [first, second] = node.children;
  const value = (field: string) => expression(source, requiredAt(node, field));
  const body = () => block(source, requiredAt(node, "body"));
  switch (node.type) {
    case "directive":
      return { kind: "Pragma", at, text: directiveText(source, node) };
    case "declaration":
      return variable(source, first);
    case "alias":
      return { kind: "Typedef", at, attributes: [], name: source.text(first), type: writtenType(source, second) };
    case "struct":
      return struct(source, node);
    case "function":
      return functionDeclaration(source, node);
    case "const_assert":
      return { kind: "Assertion", at, condition: expression(source, first) };
    case "block": {
      const items = node.children.filter(({ type }) => type !== "attribute" && type !== "break_if");
      return { kind: "Block", at, ...filtersOf(source, node), body: items.map((item) => statement(source, item)) };
    }
    case "expression_statement":
      return { kind: "ExpressionStatement", at, expression: expression(source, first) };
    case "if_statement":
    case "else_if": {
      const otherwise = childAt(node, "alternative");
      const branch = { ...filtersOf(source, node), condition: value("condition"), consequent: body() };
      return { kind: "If", at, ...branch, ...(otherwise && { alternate: block(source, otherwise) }) };
    }
    case "switch_statement":
      return { kind: "Switch", at, ...filtersOf(source, node), value: value("value"), body: body() };
    case "case_clause":
      return caseClause(source, node);
    case "loop_statement":
      return { kind: "For", at, ...filtersOf(source, node), keyword: "loop", init: [], body: body() };
    case "continuing_statement": {
      const last = first.children.at(-1);
      const breakIf = last?.type === "break_if" && expression(source, last.children[0]);
      return { kind: "Continuing", at, body: body(), ...(breakIf && { breakIf }) };
    }
    case "for_statement":
      return { kind: "For", at, ...filtersOf(source, node), ...forHeader(source, node), body: body() };
    case "while_statement":
      return { kind: "While", at, ...filtersOf(source, node), condition: value("condition"), body: body() };
    case "return_statement":
      return { kind: "Return", at, ...(first && { value: expression(source, first) }) };
    case "break_statement":
      return { kind: "Break", at };
    case "continue_statement":
      return { kind: "Continue", at };
    case "discard_statement":
      return { kind: "Discard", at };
    default:
      throw new Error(`The WGSL grammar has no statement ${node.type}.`);
  }
}

function requiredAt(node: SyntaxNode, field: string): SyntaxNode {
  const child = childAt(node, field);
  if (!child) throw new Error(`The WGSL grammar gave a ${node.type} without its ${field}.`);
  return child;
}

/** An `else if` gets a block round it. */
function block(source: TokenSource, node: SyntaxNode): Block {
  const item = statement(source, node);
  return item.kind === "Block" ? item : source.from(node, { kind: "Block", at: item.at, body: [item] });
}

function filtersOf(source: TokenSource, node: SyntaxNode): { filters?: readonly Attribute[] } {
  return node.children[0]?.type === "attribute" ? { filters: attributesOf(source, node) } : {};
}

function directiveText(source: TokenSource, node: SyntaxNode): string {
  const nameOf = (name: SyntaxNode): string => name.children.map(nameOf).join(".") || source.text(name);
  const [keyword, names] = [source.text(node), node.children.map(nameOf).join(", ")];
  return keyword === "diagnostic" ? `diagnostic(${names})` : `${keyword} ${names}`;
}

function caseClause(source: TokenSource, node: SyntaxNode): CaseClause {
  const selectors = node.children.slice(0, -1);
  const values = selectors.filter(({ type }) => type !== "default").map((value) => expression(source, value));
  if (selectors.length - values.length > 1) throw source.error(node, 'this case names "default" twice.');
  const body = block(source, node.children[selectors.length]);
  return { kind: "CaseClause", at: source.at(node), values, isDefault: values.length < selectors.length, body };
}

function forHeader(source: TokenSource, node: SyntaxNode): Pick<For, "init" | "condition" | "step"> {
  const [init, condition, step] = ["initialiser", "condition", "update"].map((field) => childAt(node, field));
  return {
    init: init ? [source.from(init, forInitialiser(source, init))] : [],
    ...(condition && { condition: expression(source, condition) }),
    ...(step && { step: expression(source, step) }),
  };
}

function forInitialiser(source: TokenSource, node: SyntaxNode): For["init"][number] {
  if (node.type === "variable") return variable(source, node);
  return { kind: "ExpressionStatement", at: source.at(node), expression: expression(source, node) };
}

/** What a variable, a parameter and a field all have. Its place is that of its name, not of an attribute above it. */
function declared(source: TokenSource, node: SyntaxNode): Omit<Field, "kind"> {
  const [name, type] = [requiredAt(node, "name"), childAt(node, "type")];
  return {
    at: source.at(name),
    attributes: attributesOf(source, node),
    name: source.text(name),
    type: type ? writtenType(source, type) : omittedType(source, name),
  };
}

function variable(source: TokenSource, node: SyntaxNode): Variable {
  const keyword = childAt(node, "keyword")?.type as Variable["keyword"];
  const value = childAt(node, "value");
  const init = value && expression(source, value);
  return {
    kind: "Variable",
    ...declared(source, node),
    specifiers: [],
    ...(keyword && { keyword }),
    ...templateOf(source, "var", childAt(node, "template")),
    ...(init && { init }),
  };
}

function struct(source: TokenSource, node: SyntaxNode): TypeDeclaration {
  const [name, ...members] = node.children;
  const [at, tag] = [source.at(node), source.text(name)];
  const fields = members.map((member) =>
    source.keepable<Field>(member, { kind: "Field", ...declared(source, member) }),
  );
  return {
    kind: "TypeDeclaration",
    at,
    type: source.from(node, { kind: "RecordType", at, qualifiers: [], attributes: [], keyword: "struct", tag, fields }),
  };
}

function functionDeclaration(source: TokenSource, node: SyntaxNode): FunctionDeclaration {
  const [name, result] = [requiredAt(node, "name"), childAt(node, "result")];
  const resultAttributes = result ? attributesOf(source, result) : [];
  const params = node.children.filter(({ type }) => type === "member");
  return {
    kind: "Function",
    at: source.at(name),
    attributes: attributesOf(source, node),
    name: source.text(name),
    specifiers: computeAttribute(source, node) ? ["kernel"] : [],
    result: result ? writtenType(source, requiredAt(result, "type")) : omittedType(source, name),
    ...(resultAttributes.length > 0 && { resultAttributes }),
    params: params.map((param) => source.from(param, variable(source, param))),
    body: block(source, requiredAt(node, "body")),
  };
}
