import type { Block, For, Opaque, Pragma, Statement, TopLevel } from "../../../ir/tree.js";
import { childAt, type SyntaxNode } from "../../../syntax/concrete.js";
import { print } from "../print.js";
import { attributesOf, declaration, functionHead } from "./declarations.js";
import type { Span } from "./token-index.js";
import { requiredAt, type TokenSource, Unsupported } from "./token-source.js";

export function topLevel(source: TokenSource, node: SyntaxNode): TopLevel[] {
  return convertOrOpaque(source, node, () => {
    if (node.type === "declaration") return declaration(source, node);
    if (node.type === "pragma") return [pragma(source, node)];
    if (node.type !== "function_definition") throw new Unsupported();
    return [{ ...functionHead(source, node), body: body(source, requiredAt(node, "body")) }];
  });
}

export function opaque(source: TokenSource, span: Span): Opaque {
  return { kind: "Opaque", at: source.at(span), text: source.text(span), ...(source.hasKeep(span) && { keep: true }) };
}

/** Converts one item of the source, marks it if it is to be kept, and makes it opaque if it has no other form. */
function convertOrOpaque<Item extends Statement>(
  source: TokenSource,
  node: SyntaxNode,
  convert: () => Item[],
): (Item | Opaque)[] {
  try {
    const items = convert();
    return source.claimKeep(node) ? items.map((item) => ({ ...item, keep: true })) : items;
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    source.claimKeep(node);
    return [opaque(source, node)];
  }
}

function statements(source: TokenSource, node: SyntaxNode): Statement[] {
  if (node.type === "label" || node.type === "case_label") source.passKeepOn(node);
  return convertOrOpaque(source, node, () => {
    if (node.type === "declaration") return declaration(source, node);
    if (node.type === "labeled_statement") return node.children.flatMap((child) => statements(source, child));
    if (node.type === "attributed_statement") return unrolledLoop(source, node);
    return source.word(node) === ";" ? [] : [statement(source, node)];
  });
}

function statement(source: TokenSource, node: SyntaxNode): Statement {
  const at = source.at(node);
  const [first, second, third] = node.children;
  switch (node.type) {
    case "compound_statement":
      return { kind: "Block", at, body: node.children.flatMap((child) => statements(source, child)) };
    case "expression_statement":
      // With its value unused, `({ ... });` is a plain block.
      if (first.type === "statement_expression") return statement(source, first.children[0]);
      return { kind: "ExpressionStatement", at, expression: source.expression(first) };
    case "if_statement":
      return {
        kind: "If",
        at,
        condition: source.expression(first),
        consequent: body(source, second),
        ...(third && { alternate: body(source, third.children[0]) }),
      };
    case "while_statement":
      return { kind: "While", at, condition: source.expression(first), body: body(source, second) };
    case "do_statement":
      return { kind: "DoWhile", at, body: body(source, first), condition: source.expression(second) };
    case "for_statement":
      return {
        kind: "For",
        at,
        init: forInit(source, childAt(node, "initializer")),
        ...source.optionalAt(node, "condition", "condition"),
        ...source.optionalAt(node, "update", "step"),
        body: body(source, requiredAt(node, "body")),
      };
    case "switch_statement":
      return { kind: "Switch", at, value: source.expressionAt(node, "condition"), body: body(source, second) };
    case "case_label":
      return { kind: "CaseLabel", at, ...source.optionalAt(node, "value", "value") };
    case "label":
      return { kind: "Label", at, name: source.text(first) };
    case "goto_statement":
      return { kind: "Goto", at, label: source.text(first) };
    case "return_statement":
      return { kind: "Return", at, ...(first && { value: source.expression(first) }) };
    case "break_statement":
      return { kind: "Break", at };
    case "continue_statement":
      return { kind: "Continue", at };
    case "pragma":
      return pragma(source, node);
    default:
      throw new Unsupported();
  }
}

/** The block of a statement expression. Another that ends it gives it its value, and so is no plain block. */
export function valuedBlock(source: TokenSource, node: SyntaxNode): Block {
  const last = node.children.findLast((child) => source.word(child) !== ";");
  const items = node.children.flatMap((child) => {
    if (child !== last || child.type !== "expression_statement") return statements(source, child);
    return convertOrOpaque(source, child, (): Statement[] => [
      { kind: "ExpressionStatement", at: source.at(child), expression: source.expression(child.children[0]) },
    ]);
  });
  return { kind: "Block", at: source.at(node), body: items };
}

function body(source: TokenSource, node: SyntaxNode): Block {
  const items = statements(source, node);
  const [first] = items;
  return items.length === 1 && first.kind === "Block" ? first : { kind: "Block", at: source.at(node), body: items };
}

function forInit(source: TokenSource, node: SyntaxNode | undefined): For["init"] {
  if (!node) return [];
  if (node.type !== "declaration") {
    return [{ kind: "ExpressionStatement", at: source.at(node), expression: source.expression(node) }];
  }
  const declared = declaration(source, node);
  if (!declared.every((item) => item.kind === "Variable")) throw new Unsupported();
  return declared;
}

function pragma(source: TokenSource, node: SyntaxNode): Pragma {
  return { kind: "Pragma", at: source.at(node), text: source.text(node).slice("#pragma ".length) };
}

/** `opencl_unroll_hint` becomes the pragma that means the same, which a reducer can delete on its own. */
function unrolledLoop(source: TokenSource, node: SyntaxNode): Statement[] {
  const [hint, ...others] = attributesOf(source, node);
  if (hint?.name !== "opencl_unroll_hint" || others.length > 0) throw new Unsupported();
  const text = ["unroll", ...hint.args.map(print)].join(" ");
  return [{ kind: "Pragma", at: source.at(node), text }, ...statements(source, requiredAt(node, "body"))];
}
