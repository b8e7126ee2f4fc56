import { expect, it } from "vitest";
import { InputError } from "../../src/errors.js";
import { countTokens } from "../../src/ir/tokens.js";
import { nodesOf } from "../../src/ir/walk.js";
import { parseProgram, parseWithSpans, readProgram } from "../../src/languages/wgsl/parse/parse.js";
import { print } from "../../src/languages/wgsl/print.js";

const inFunction = (body) => `fn f() { ${body} }`;
const reprinted = (source) => print(parseProgram(source)).replace(/\s+/g, " ").trim();
const kept = (program) =>
  nodesOf(program).flatMap((node) => (node.keep ? `${node.kind} ${node.name ?? ""}`.trim() : []));

it.each([
  ["x = ((a + b)) * (c);", "x = (a + b) * c;"],
  ["x = (a & b) & (c | d);", "x = a & b & (c | d);"],
  ["x = (a < b) && (c << 1 > d) && (e || f);", "x = a < b && c << 1 > d && (e || f);"],
  ["x = (a + b) << (-c);", "x = (a + b) << -c;"],
  ["x = a--b - --c;", "x = a - -b - - -c;"],
  ["x = &&a && b;", "x = & &a && b;"],
  ["x = a < (b >> c);", "x = a < (b >> c);"],
  ["x = 1 < (b >> c);", "x = 1 < b >> c;"],
  ["g((a < b), (c > d), (e < f));", "g((a < b), c > d, e < f);"],
  ["g((a < b), x && (c > d));", "g(a < b, x && c > d);"],
  ["var x:array<vec3<f32,>,(n>>1)>=array(a,);", "var x: array<vec3<f32>, (n >> 1)> = array(a);"],
  ["(*p)++; (*p).x >>= 0x1e+2;", "*p++; (*p).x >>= 0x1e + 2;"],
  ["_ = (&x);;", "_ = &x;"],
  ["if (a) {} else { if (b) {} else { c(); } }", "if a {} else if b {} else { c(); }"],
  ["switch (a) { case default, 1,: {} case 2: { break; } }", "switch a { case 1, default {} case 2 { break; } }"],
  ["switch a { case default {} }", "switch a { default {} }"],
  ["loop { continuing { break if (a); } }", "loop { continuing { break if a; } }"],
  ["for (;;) {} while (a) {}", "for (;;) {} while a {}"],
  ["/* a /* nested */ comment */ let größe𐐀 = 1.e3h; // to here\u2028 discard;", "let größe𐐀 = 1.e3h; discard;"],
])("reads %s and prints %s", (source, printed) => {
  expect(reprinted(inFunction(source))).toBe(inFunction(printed));
});

it("lays a module out", () => {
  const text = `enable f16, subgroups;
diagnostic(off, a.b);

struct S {
  @align(16) a: vec3f,
  b: array<u32>
}

@group(0) @binding(0) var<storage, read_write> s: S;
@id(1) override n = 1;

alias P = ptr<function, i32>;

const_assert 1 < 2;

@fragment
fn shade() -> @location(0) f32 {}

@compute @workgroup_size(n)
fn main(@builtin(local_invocation_index) i: u32) {
  if i > 0 {
    return;
  } else if i == 0 {
    s.a.x++;
  }
}
`;
  expect(print(parseProgram(text))).toBe(text);
});

it("tells the types in a template list from its other words", () => {
  const [{ template, type }] = parseProgram("var<private> x: ptr<storage, array<T, N>, read>;").body;
  expect(template).toMatchObject([{ kind: "Name", name: "private" }]);
  expect(type.template).toMatchObject([
    { kind: "Name" },
    { kind: "ArrayType", of: { kind: "NamedType", name: "T" }, length: { kind: "Name", name: "N" } },
    { kind: "Name" },
  ]);
});

it.each(
  [
    ["fn f() {\n  let a = 1\n  let b = 2;\n}", '2: expected ";" after "1", but found "let".'],
    ["fn f() {\n  g();\n", '2: expected a statement after ";", but the file ends.'],
    ["\nlet a = 1;", '2: expected a declaration, but found "let".'],
    ["struct S { a: i32; }", '1: expected "," or "}" after "i32", but found ";".'],
    ["const a == 1;", '1: expected ":" or "=" after "a", but found "==".'],
    ["var loop = 1;", '1: expected a name after "var", but found "loop".'],
    ["fn f() { if a return; }", '1: expected "{" after "a", but found "return".'],
    ["const x = g(a < b, c > d);", "were read as a template list"],
    ["const x = a &\nb | c;", '1: WGSL needs parentheses to combine "&" and "|".'],
    ["const x = a == b == c;", "WGSL needs parentheses"],
    ["const x = vec2<f32>;", '1: "vec2<...>" is a type'],
    ["const x = 01;", '1: "01" is not a number'],
    ["const x = 1.0u;", '1: "1.0u" is not a number'],
    ["const filter = 1;", '1: "filter" is a reserved word'],
    ["const __x = 1;", "two underscores"],
    ["const x = 1;\nenable f16;", '2: "enable" must come before all declarations.'],
    ["@compute var x: i32;", "1: @compute stands once before a function"],
    ["\n/* a /* b */\n", "2: this comment never ends."],
    ["#import a", "It has no preprocessor"],
    ["const\u00a0x = 1;", "1: the character U+00A0"],
    [`\nconst x = ${"(".repeat(1100)}1${")".repeat(1100)};`, "2: over the nesting limit"],
    [`\nconst x = 1${" + 1".repeat(1100)};`, "2: over the nesting limit"],
    [`\nfn f() ${"{".repeat(1100)}${"}".repeat(1100)}`, "2: over the nesting limit"],
    [`\nfn f() { if a {}${" else if a {}".repeat(1100)} }`, "2: over the nesting limit"],
  ].map(([source, message]) => [message, source]),
)("says %s", (message, source) => {
  const read = () => parseProgram(source, "a.wgsl");
  expect(read).toThrow(InputError);
  expect(read).toThrow(/^a\.wgsl:\d+: /);
  expect(read).toThrow(message);
});

it.each([
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
])("reads a file with %s as a clean one", (_, change) => {
  const source = "// a\n/* b\n*/ fn f() {\n  g(); // clshrink: keep\n}\n";
  const { program, text } = readProgram({ source: change(source), file: "a.wgsl", options: "" });
  expect(program).toEqual(parseProgram(source, "a.wgsl"));
  expect(program.body[0].body.body[0].at).toEqual({ file: "a.wgsl", line: 4 });
  expect(text).toMatch(/^\/\/ a/);
});

it("marks what a keep comment points at, and prints the comment again", () => {
  const program = parseProgram(`struct S {
      a: i32, // clshrink: keep
      b: i32 }
    // clshrink: keep

    @compute @workgroup_size(1)
    fn main() {
      let x = 1;
      if a {
        let y = 2; /* clshrink: keep */
      } else if b { // clshrink: keep
      } else { // clshrink: keep
      }
    }`);
  expect(kept(program)).toEqual(["Field a", "Function main", "Variable y", "If", "Block"]);
  expect(kept(parseProgram(print(program)))).toEqual(kept(program));
});

it("gives the characters that each node was read from", () => {
  const text = "\ufeff@id(0) override é: f32 = (a + /* b */ c) * g(d[0].x);";
  const { program, spans } = parseWithSpans(text, "a.wgsl");
  const texts = nodesOf(program.body[0]).map((node) => text.slice(spans.get(node).start, spans.get(node).end));
  expect(texts.join("|")).toBe(
    `${text.slice(1)}|f32|@id(0)|0|(a + /* b */ c) * g(d[0].x)|a + /* b */ c|a|c|g(d[0].x)|d[0].x|d[0]|d|0`,
  );
});

it("prints a node that WGSL lacks as text that does not parse", () => {
  const one = { kind: "Number", text: "1" };
  const text = print({ kind: "Conditional", condition: one, consequent: one, alternate: one });
  expect(() => parseProgram(`const x = ${text};`)).toThrow(InputError);
});

it("counts `>>` as one token, also where it ends two template lists", () => {
  expect(countTokens("@id(0) var<private> é: array<vec2<f32>> = f(1.5e-3f, 0x1p+2); // a")).toBe(25);
});
