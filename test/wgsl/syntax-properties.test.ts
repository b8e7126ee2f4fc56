import fc from "fast-check";
import { expect, it } from "vitest";
import { InputError } from "../../src/errors.js";
import { BINARY_LEVEL } from "../../src/ir/operators.js";
import { splitTokens } from "../../src/ir/tokens.js";
import { isExpression, nodesOf } from "../../src/ir/walk.js";
import { parseProgram, parseWithSpans } from "../../src/languages/wgsl/parse/parse.js";
import { print } from "../../src/languages/wgsl/print.js";
import { few, node } from "../language/arbitrary-nodes.js";

const { constant, constantFrom: oneOf } = fc;
const runs = (numRuns) => ({ seed: 1, numRuns });
const none = constant([]);
const name = oneOf("a", "b", "a_rather_long_name_that_makes_lines_wrap");
const named = (names, fields = {}) => node("NamedType", { qualifiers: none, name: names, ...fields });
const omitted = named(constant(""));
const operators = Object.keys(BINARY_LEVEL).filter((operator) => operator !== ",");

const { expression, block } = fc.letrec((tie) => {
  const [expression, type, body] = [tie("expression"), tie("type"), tie("block")];
  const recursive = (depthIdentifier, ...choices) => fc.oneof({ maxDepth: 4, depthIdentifier }, ...choices);
  const binary = (operator) => node("Binary", { operator, left: expression, right: expression });
  const filters = { "filters?": fc.tuple(node("Attribute", { name, args: few(expression) })) };
  const call = node("Call", { callee: name, "template?": fc.tuple(type, expression), args: few(expression) });
  const declared = { name, type: fc.oneof(type, omitted), attributes: none, specifiers: none };
  const variable = fc.oneof(
    node("Variable", { ...declared, "init?": expression }),
    node("Variable", { ...declared, keyword: oneOf("let", "const"), init: expression }),
  );
  const effect = fc.oneof(
    call,
    node("Assign", { "operator?": oneOf("-", ">>", "<<"), target: expression, value: expression }),
    node("Update", { operator: oneOf("++", "--"), prefix: constant(false), target: expression }),
    node("Cast", { type: omitted, operand: expression }),
  );
  const statement = node("ExpressionStatement", { expression: effect });
  const clause = node("CaseClause", { values: few(expression, 1), isDefault: fc.boolean(), body });
  const continuing = node("Continuing", { body, "breakIf?": expression });
  const loopBody = node("Block", { ...filters, body: fc.tuple(tie("statement"), continuing) });
  const init = fc.array(fc.oneof(variable, statement), { maxLength: 1 });
  return {
    type: recursive(
      "expression",
      named(name),
      named(name, { template: fc.tuple(type) }),
      node("ArrayType", { of: type, "length?": expression }),
    ),
    expression: recursive(
      "expression",
      fc.oneof(node("Name", { name: oneOf("a", "b", "true") }), node("Number", { text: oneOf("1", "2.", "0xe") })),
      node("Unary", { operator: oneOf(..."-!~*&"), operand: expression }),
      binary(oneOf(...operators)),
      { weight: 2, arbitrary: binary(oneOf("<", "<", ">", ">=", ">>", "&&", "||")) },
      call,
      node("Index", { base: expression, index: expression }),
      node("Member", { base: expression, name, arrow: constant(false) }),
    ),
    block: node("Block", { ...filters, body: few(tie("statement")) }),
    statement: recursive(
      "expression",
      fc.oneof(variable, statement, node("Return", { "value?": expression }), node("Break"), node("Discard")),
      body,
      node("Assertion", { condition: expression }),
      node("If", { ...filters, condition: expression, consequent: body, "alternate?": body }),
      node("While", { ...filters, condition: expression, body }),
      node("For", { ...filters, init, "condition?": expression, "step?": effect, body }),
      node("For", { ...filters, keyword: constant("loop"), init: none, body: loopBody }),
      node("Switch", { ...filters, value: expression, body: node("Block", { ...filters, body: few(clause, 1) }) }),
    ),
  };
});

const withoutPlaces = (tree) => JSON.parse(JSON.stringify(tree, (key, value) => (key === "at" ? undefined : value)));
const bodyIn = (text) => withoutPlaces(parseProgram(`fn f() ${text}`).body[0].body);

/** Undefined if the text does not parse. */
function expressionIn(text) {
  try {
    return withoutPlaces(parseProgram(`const x = ${text};`).body[0].init);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
}

it("reads a printed block as the same tree", () => {
  fc.assert(
    fc.property(block, (tree) => void expect(bodyIn(print(tree))).toEqual(tree)),
    runs(60),
  );
});

it("prints only parentheses that are needed, outside template lists", () => {
  const lists = node("Call", { callee: name, args: few(expression) });
  fc.assert(
    fc.property(lists, (tree) => {
      const text = print(tree);
      expect(expressionIn(text)).toEqual(tree);
      // No number has members, and no template list a comparison, in a valid shader.
      if (nodesOf(tree).some((part) => part.template || part.base?.kind === "Number")) return;
      const open = [];
      for (const { 0: bracket, index } of text.matchAll(/[()]/g)) {
        if (bracket === "(") open.push(index);
        else {
          const start = open.pop();
          const without = `${text.slice(0, start)} ${text.slice(start + 1, index)} ${text.slice(index + 1)}`;
          if (!/\w$/.test(text.slice(0, start))) expect(expressionIn(without), without).not.toEqual(tree);
        }
      }
    }),
    runs(300),
  );
});

it("gives each expression a span that reads as that expression", () => {
  fc.assert(
    fc.property(expression, (tree) => {
      const text = `const x = ${print(tree)};`;
      const { program, spans } = parseWithSpans(text, "a.wgsl");
      for (const part of nodesOf(program).filter(isExpression)) {
        const { start, end } = spans.get(part);
        expect(expressionIn(text.slice(start, end))).toEqual(withoutPlaces(part));
      }
    }),
    runs(50),
  );
});

it("names the place of the error in a damaged shader, or reads it", () => {
  fc.assert(
    fc.property(block, fc.nat(), (tree, cut) => {
      const tokens = splitTokens(print(tree)).map(({ text }) => text);
      try {
        bodyIn(tokens.toSpliced(cut % tokens.length, 1).join("\n"));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/^shader\.wgsl:\d+: /);
        expect(error.message).not.toContain("something else");
      }
    }),
    runs(20),
  );
});
