import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { InputError } from "../../src/errors.js";
import { BINARY_LEVEL } from "../../src/ir/operators.js";
import { splitTokens } from "../../src/ir/tokens.js";
import { print } from "../../src/languages/opencl/print.js";
import { parseProgram } from "../../src/languages/opencl/read.js";
import { few, node } from "./arbitrary-nodes.js";

const { constant, constantFrom: oneOf } = fc;
const RUNS = { seed: 1, numRuns: 1500 };

const none = constant([]);
const name = oneOf("a", "b", "a_rather_long_name_that_makes_lines_wrap");
const qualifiers = fc.subarray(["global", "const", "volatile"]);
const named = (...names) => node("NamedType", { qualifiers, name: oneOf(...names) });

const { block } = fc.letrec((tie) => {
  const [expression, type, body] = [tie("expression"), tie("type"), tie("block")];
  const recursive = (depthIdentifier, ...choices) => fc.oneof({ maxDepth: 4, depthIdentifier }, ...choices);
  const declared = {
    name,
    type,
    attributes: fc.array(node("Attribute", { name, args: few(expression) }), { maxLength: 1 }),
  };
  const initList = node("InitList", {
    items: few(fc.oneof(expression, node("Designated", { field: name, value: expression }))),
  });
  const variable = node("Variable", { ...declared, specifiers: none, "init?": fc.oneof(expression, initList) });
  // A statement expression whose value is unused is read as a block.
  const effect = node("ExpressionStatement", {
    expression: expression.filter(({ kind }) => kind !== "StatementExpression"),
  });
  return {
    type: recursive(
      "expression",
      named("int", "uchar", "T"),
      node("PointerType", { qualifiers, to: fc.oneof(type, named("V", "float4")) }),
      node("ArrayType", { of: type, "length?": expression }),
      node("RecordType", {
        qualifiers,
        keyword: oneOf("struct", "union"),
        attributes: none,
        tag: name,
        "fields?": few(node("Field", declared)),
      }),
      node("EnumType", { qualifiers, members: few(node("Enumerator", { name, "value?": expression }), 1) }),
    ),
    expression: recursive(
      "expression",
      fc.oneof(
        node("Name", { name }),
        node("Number", { text: oneOf("1", "0xe", "2.") }),
        node("String", { text: constant('"a, (b"') }),
      ),
      node("Unary", { operator: oneOf(..."+-!~*&"), operand: expression }),
      node("Update", { operator: oneOf("++", "--"), prefix: fc.boolean(), target: expression }),
      node("Binary", { operator: oneOf(...Object.keys(BINARY_LEVEL)), left: expression, right: expression }),
      node("Assign", { "operator?": oneOf("-", "<<"), target: expression, value: expression }),
      node("Conditional", { condition: expression, consequent: expression, alternate: expression }),
      node("StatementExpression", { body: node("Block", { body: fc.tuple(variable, effect) }) }),
      node("Call", { callee: name, args: few(expression) }),
      node("Index", { base: expression, index: expression }),
      node("Member", { base: expression, name, arrow: fc.boolean() }),
      node("Cast", { type: fc.oneof(type, named("V", "float4")), operand: expression }),
      node("VectorLiteral", { type: named("V", "float4"), args: few(expression, 1) }),
      node("CompoundLiteral", { type, init: initList }),
      node("Query", { operator: oneOf("sizeof", "vec_step", "alignof"), operand: fc.oneof(type, expression) }),
    ),
    statement: recursive(
      "statement",
      fc.oneof(effect, node("Return", { "value?": expression, "keep?": constant(true) }), node("Break")),
      fc.oneof(variable, node("Label", { name }), node("CaseLabel", { "value?": expression })),
      fc.oneof(body, node("Pragma", { text: constant("unroll 2") }), node("Opaque", { text: constant('asm("");') })),
      { weight: 3, arbitrary: node("If", { condition: expression, consequent: body, "alternate?": body }) },
      node("While", { condition: expression, body, "keep?": constant(true) }),
      node("DoWhile", { condition: expression, body }),
      node("For", { init: fc.array(fc.oneof(variable, effect), { maxLength: 1 }), "step?": expression, body }),
      node("Switch", { value: expression, body }),
    ),
    block: node("Block", { body: fc.array(tie("statement"), { maxLength: 2 }) }),
  };
});

/** Without places. `(V)(a + b)` is both a cast and a literal of one operand, with one meaning. */
function shapeOf(tree) {
  const replacer = (key, value) => {
    if (key === "at") return undefined;
    const isSplat = value?.kind === "VectorLiteral" && value.args.length === 1;
    return isSplat ? { kind: "Cast", type: value.type, operand: value.args[0] } : value;
  };
  return JSON.parse(JSON.stringify(tree, replacer));
}

it("parses any printed tree back to itself", () => {
  const property = fc.property(block, (body) => {
    const text = `typedef int T; typedef int4 V; void f() ${print(body)}`;
    expect(shapeOf(parseProgram(text).body[2].body), text).toEqual(shapeOf(body));
  });
  fc.assert(property, RUNS);
});

const FRAGMENTS = [
  ..."( ) { } [ ] ; , = * : ? . - # ## ... @ ` ' \" \\ /* */ // é \0 \ud800 a T F 1 0x 'c' \"s\"".split(" "),
  ..."int void struct enum typedef if else for do while case default goto sizeof global float4 asm".split(" "),
  ..."__attribute__ _Pragma defined __VA_ARGS__ __VA_OPT__ __has_include __LINE__ _Generic".split(" "),
  ...["if", "elif", "else", "endif", "ifdef", "include", "line", "pragma", "undef", "define"].map(
    (word) => `\n#${word}`,
  ),
  ...["\n", "\n#define F(a, ...)", "F(", "void f() {", "// clshrink: keep\n"],
];

function expectReadOrRefused(source) {
  let printed = "";
  try {
    printed = print(parseProgram(source));
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
  }
  expect(printed).not.toContain("undefined");
}

it("reads or refuses any row of tokens", () => {
  const source = fc.array(oneOf(...FRAGMENTS), { maxLength: 25, size: "max" }).map((parts) => parts.join(" "));
  fc.assert(fc.property(source, expectReadOrRefused), { ...RUNS, numRuns: 5000 });
});

it.each([
  ["name", "a", 20_000_000],
  ["number", "1", 20_000_000],
  ["space", " ", 20_000_000],
  ["unclosed string", '"\\', 200_000],
  ["row of semicolons", ";", 200_000],
])("takes a very long %s", (_, text, count) => {
  const source = `int a; ${text.repeat(count)}`;
  expect(splitTokens(print(parseProgram(source)))[1].text).toBe("a");
});

it("loses no name from a damaged kernel", () => {
  const path = new URL("../../examples/struct-by-value/kernel.cl", import.meta.url);
  const tokens = splitTokens(print(parseProgram(readFileSync(path, "utf8")))).map((token) => token.text);
  const damage = fc.tuple(
    fc.nat(tokens.length),
    fc.nat(2),
    oneOf(..."(){}[];,=*:?.@", "else", "if", "for", "struct", "int"),
  );
  const property = fc.property(few(damage), (edits) => {
    const damaged = edits.reduce((row, [at, count, text]) => row.toSpliced(at, count, text), tokens);
    // These keywords are dropped where they say nothing.
    const names = (row) => row.filter((text) => /^[a-z]\w*$/i.test(text) && !/^(void|int|typedef)$/.test(text));
    const printed = splitTokens(print(parseProgram(damaged.join(" ")))).map((token) => token.text);
    expect(printed).toEqual(expect.arrayContaining(names(damaged)));
  });
  fc.assert(property, RUNS);
});
