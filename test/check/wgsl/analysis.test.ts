import { describe, expect, test } from "vitest";
import { nodesOf } from "../../../src/ir/walk.js";
import { frontend } from "../../../src/languages/wgsl/frontend.js";
import { allowedFailure } from "../../../src/languages/wgsl/oracle/allowed-failures.js";
import { typeName, typeSyntaxOf } from "../../../src/languages/wgsl/type-names.js";
import { INVALID, shader, UNPORTABLE, VALID, VALUES } from "./shaders.js";

function check(text, options = "") {
  const analysis = frontend.analyse(frontend.parse(shader(text)), frontend.dialectOf(options));
  const nodes = nodesOf(analysis.program);
  const declared = (name) => nodes.find((node) => node.kind !== "Name" && (node.tag ?? node.name) === name);
  const printed = (source) => nodes.findLast((node) => node.kind !== "Program" && frontend.print(node) === source);
  return { ...analysis, declared, printed };
}

describe("validity", () => {
  test.each(VALID)("accepts %s", (text) => expect(check(text).problems).toEqual([]));

  test.each(INVALID)("refuses %s", (text, words) => {
    const errors = check(text).problems.filter(({ severity }) => severity !== "warning");
    expect(errors).toMatchObject([
      { severity: "error", message: expect.stringContaining(words), at: { file: "shader.wgsl" } },
    ]);
  });

  test.each(UNPORTABLE)("warns of %s", (text, code) => {
    expect(check(text).problems).toMatchObject([{ severity: "warning", code }]);
  });

  test("excuses the refusal of a shader only beyond WGSL's limits", () => {
    const excuse = (text) =>
      allowedFailure({ status: "refused", log: "" }, { analysis: check(text), launch: { args: [] } });
    expect(excuse("var a: array<i32, 2048>;")).toBeUndefined();
    expect(excuse("var a: array<i32, 2049>;")).toContain("8196 bytes of variables in a function");
  });

  test("calls nothing an error beside an extension that it does not know", () => {
    const { problems } = check("enable vendor_matrices; # _ = vendorMultiply(1);");
    expect(problems.map(({ severity }) => severity)).toEqual(["unknown", "unknown"]);
  });
});

test.each(VALUES)("evaluates %s", (expression, type, value) => {
  const { problems, declared, typeOf, foldedOf } = check(`const x = ${expression};`);
  expect([problems, typeName(typeOf(declared("x"))), foldedOf(declared("x"))]).toEqual([[], type, value]);
});

describe("overrides", () => {
  const OVERRIDES = "@id(7) override a: u32; override b = 12 / a; @compute @workgroup_size(a, b) fn k() {} #";

  test("take their values from the options", () => {
    const { groupSizeOf, declared } = check(OVERRIDES, "-D7=3 some-flag");
    expect(groupSizeOf(declared("k"))).toEqual([3, 4, 1]);
  });

  test.each([
    ["", ["the override a has no initialiser, and is given no value"]],
    ["-D7=0", ["an argument of @workgroup_size must be positive, not 0", "division by zero"]],
    ["-D7=-1", ["-1 cannot be represented as u32"]],
    ["-D7=x", ["the value given for the override a is not a finite number"]],
    ["-D7=1 -Db=5", []],
  ])("with options '%s' fail only the pipeline that uses them", (options, messages) => {
    const { problems, pipelineErrorsOf, declared } = check(OVERRIDES, options);
    expect(pipelineErrorsOf(declared("k")).map(({ message }) => message)).toEqual(messages);
    expect([problems, pipelineErrorsOf(declared("main"))]).toEqual([[], []]);
  });

  test("give a problem where every pipeline fails", () => {
    expect(check("override i = 0; # _ = vec2(1)[i];", "-Di=2").problems).toMatchObject([{ code: "pipeline" }]);
    expect(check("", "-Di=2").problems).toMatchObject([{ code: "pipeline" }]);
  });
});

test("an abstract expression takes the type of its context, and its parts stay abstract", () => {
  const { printed, typeOf, constantOf, operandTypeOf, overloadOf } = check(
    "var v = vec3f(); v = v * (1 + 2); _ = max(v.x, 4);",
  );
  const facts = (text) => [typeName(typeOf(printed(text))), constantOf(printed(text))];
  expect(["1 + 2", "2", "4"].map(facts)).toEqual([
    ["f32", 3],
    ["AbstractInt", 2n],
    ["f32", 4],
  ]);
  expect(typeName(operandTypeOf(printed("v * (1 + 2)")))).toBe("vec3f");
  expect(overloadOf(printed("max(v.x, 4)")).params.map(typeName)).toEqual(["f32", "f32"]);
});

test("structures have WGSL's layout", () => {
  const { declared, typeOf } = check(
    "struct I { a: vec3f, b: f32, @size(20) c: u32 } struct O { a: f32, @align(32) i: I, m: mat2x3f, n: array<vec3u, 2> } #",
  );
  const layout = ({ fields, bytes, alignment }) => [fields.map(({ offset }) => offset), bytes, alignment];
  expect(layout(typeOf(declared("I")))).toEqual([[0, 12, 16], 48, 16]);
  expect(layout(typeOf(declared("O")))).toEqual([[0, 32, 80, 112], 160, 32]);
});

test("uses are found in types, templates, attributes and counts", () => {
  const { declared, usesOf, resourcesOf } = check(`const N = 4; alias F = f32; struct S { @align(N) m: array<F, N> }
    @group(0) @binding(N) var<storage> a: S; @group(1) @binding(0) var<storage> b: array<S>; fn f() -> F { return a.m[0]; } #
    _ = array<vec2<F>, N>(); _ = bitcast<F>(f()); _ = S(); switch 1 { case N, default {} } { let N = 1; _ = N; }`);
  expect(["N", "F", "S", "m"].map((name) => usesOf(declared(name)).length)).toEqual([5, 4, 3, 1]);
  expect(resourcesOf(declared("main"))).toMatchObject([
    { variable: declared("a"), group: 0, binding: 4, used: true },
    { variable: declared("b"), group: 1, binding: 0, used: false },
  ]);
});

test.each([
  ["vec3<f32>", "vec3f"],
  ["vec2<bool>", "vec2<bool>"],
  ["array<mat2x3<f32>, 1 + 1>", "array<mat2x3f, 2>"],
  ["ptr<private, S>", "ptr<private, S>"],
  ["ptr<workgroup, array<u32, n>>", "ptr<workgroup, array<u32, n>>"],
  ["ptr<storage, array<atomic<u32>>, read_write>", "ptr<storage, array<atomic<u32>>, read_write>"],
  ["texture_storage_2d<rgba8unorm, write>", "texture_storage_2d<rgba8unorm, write>"],
])("writes %s as %s", (written, shortest) => {
  const { declared, typeOf } = check(`struct S { a: i32 } override n = 1; alias T = ${written}; #`);
  const type = typeOf(declared("T"));
  expect([typeName(type), frontend.print(typeSyntaxOf(type))]).toEqual([shortest, shortest]);
});

test("constructors are pure, and what writes or waits is not", () => {
  const names = [
    "vec3f",
    "array",
    "bitcast",
    "textureLoad",
    "atomicAdd",
    "workgroupBarrier",
    "subgroupAdd",
    "constructor",
  ];
  expect(names.filter(frontend.isPureBuiltin)).toEqual(["vec3f", "array", "bitcast", "textureLoad"]);
});
