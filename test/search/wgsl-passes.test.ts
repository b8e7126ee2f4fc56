import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { checkLaunches } from "../../src/case/signature.js";
import { wgsl } from "../../src/languages/wgsl/language.js";
import { passes } from "../../src/languages/wgsl/passes/index.js";
import { storingValues } from "../../src/reduce/edits/added-buffers.js";
import { applyEdits } from "../../src/reduce/edits/apply-edits.js";
import { ratedEdits } from "../../src/reduce/edits/rate-edits.js";
import { renaming } from "../../src/reduce/passes/rename-identifiers.js";
import { contextOf, contextOfCandidate, ints, trace } from "./support.js";

const PASSES = passes.schedule.flat();
const OUT = "@group(0) @binding(0) var<storage, read_write> o: array<i32>;";
const squeeze = (text) => text.replace(/\s+/g, "");
const bound = (binding, argument, type = "storage") => ({ ...argument, binding: { group: 0, binding, type } });
const valuesOf = ({ data }) => [...new Int32Array(data.slice().buffer)];
const analysed = ({ source, options }) => wgsl.analyse(wgsl.parse(source), wgsl.dialectOf(options));

/** `[declarations, body]`, or just a body, with the resource `o` unless the declarations have one. */
function sourceOf(parts) {
  const [body, declarations = ""] = [parts].flat().reverse();
  return `${declarations.includes("@group") ? "" : OUT} ${declarations} @compute @workgroup_size(1) fn k() { ${body} }`;
}

function shaderContext(source, more = {}, wrong = { argument: 0, byte: 0 }) {
  const given = {
    source,
    file: "k.wgsl",
    kernel: "k",
    options: "",
    global: [1],
    args: [bound(0, ints(3, 4, 5, 6))],
    ...more,
  };
  return contextOf({ ...given, ...checkLaunches(given, analysed(given)) }, wrong ?? undefined);
}

async function resultsOf(title, context) {
  const edits = await ratedEdits(
    PASSES.find((pass) => pass.title === title),
    context,
  );
  return edits.flatMap((edit) => applyEdits(context, [edit]).testCase?.launch ?? []);
}

const SCALAR_OUT = "@group(0) @binding(0) var<storage, read_write> o: i32;";
const PAIR = "struct P { a: i32, b: f32 }";

test.each([
  ["statements", ["var<private> p: i32;", "p = o[1]; o[2] = p; o[0] = 1;"], "o[0] = 1;"],
  ["unwrap", "switch o[0] { case 3 { o[1] = 1; break; } default { o[1] = 2; } }", "o[1] = 1;"],
  ["unwrap", "loop { o[0]++; continuing { o[1]++; break if o[0] > 9; } }", "o[0]++; o[1]++;"],
  [
    "unexecuted",
    "switch o[0] { case 3 { o[1] = 1; } default { o[1] = 2; } }",
    "switch o[0] { case 3 { o[1] = 1; } default {} }",
  ],
  ["observed values", "o[0] = i32(u32(o[1]) / u32(o[2]));", "o[0] = i32(4u / u32(o[2]));"],
  ["observed values", "if o[1] > 1 { o[0] = 1; }", "if true { o[0] = 1; }"],
  ["simplify values", "let v = vec2f(f32(o[1]), 2); o[0] = i32(v.x);", /let v = vec2f\(\d\.0\);/],
  ["operands", "o[0] = i32(f32(o[1]) * 2);", "o[0] = o[1];"],
  [
    "converted operands",
    "let v = vec2f(f32(o[1])); o[0] = i32(dot(v, v * 2 + 1));",
    "let v = vec2f(f32(o[1])); o[0] = i32(v.x);",
  ],
  [
    "inline functions",
    ["fn f(p: ptr<function, i32>) { *p += 2; }", "var x = 1; f(&x); o[0] = x;"],
    "var x = 1; x += 2; o[0] = x;",
  ],
  ["inline variables", ["const N = 2;", "o[N] = 1;"], "o[2] = 1;"],
  ["signatures", ["fn f() -> i32 { o[0] = 1; return 2; }", "f();"], ["fn f() { o[0] = 1; }", "f();"]],
  ["structs", [PAIR, "let p = P(o[1], 2); o[0] = p.a;"], ["struct P { a: i32 }", "let p = P(o[1]); o[0] = p.a;"]],
  ["narrow types", [PAIR, "let p = P(o[1], 2); o[0] = p.a;"], "let p = o[1]; o[0] = p;"],
  ["narrow types", "var a: array<i32, 4>; a[1] = 2; o[0] = a[o[1] - 3];", "var a: i32; a = 2; o[0] = a;"],
  ["vectors", "var v = vec3i(1, 2, 3); v += vec3i(o[1]); o[0] = dot(v, v.zyx);", "var v = 1; v += o[1]; o[0] = v * v;"],
  ["declarations", "let x: i32 = o[1]; o[0] = x;", "let x = o[1]; o[0] = x;"],
  ["declarations", "var v: vec2<i32>; o[0] = v.x;", "var v: vec2i; o[0] = v.x;"],
  ["declarations", ["alias V = vec2i;", "let v = V(1); o[0] = v.x;"], "let v = vec2i(1); o[0] = v.x;"],
  ["attributes", ["struct S { @align(16) a: i32 }", "o[0] = S().a;"], ["struct S { a: i32 }", "o[0] = S().a;"]],
  ["address spaces", ["var<workgroup> w: i32;", "w++; o[0] = w;"], "var w: i32; w++; o[0] = w;"],
  [
    "atomics",
    ["var<workgroup> w: atomic<i32>;", "atomicAdd(&w, 2); o[0] = atomicLoad(&w);"],
    ["var<workgroup> w: i32;", "w += 2; o[0] = w;"],
  ],
  ["loop forms", "for (; o[0] < 9; o[0]++) { o[1]++; }", "while o[0] < 9 { o[1]++; o[0]++; }"],
  [
    "pointers",
    ["fn f(p: ptr<function, i32>) { *p = 2; }", "var x = 1; f(&x); o[0] = x;"],
    ["fn f() { x = 2; } var<private> x: i32;", "x = 1; f(); o[0] = x;"],
  ],
  ["unwrap with ones", "for (var i = 0; i < 4; i++) { o[0] += i; }", "var i = 1; o[0] += i;"],
  ["loop forms", "loop { if o[0] > 9 { break; } o[0]++; }", "while o[0] <= 9 { o[0]++; }"],
  [
    "reuse variables",
    [SCALAR_OUT, "var i = 0; while i < 9 { i++; } o = i;"],
    [SCALAR_OUT, "while o < 9 { o++; } o = o;"],
  ],
])("%s: %j", async (title, before, after) => {
  const sources = (await resultsOf(title, await shaderContext(sourceOf(before)))).map(({ source }) => source);
  if (after instanceof RegExp) expect(sources).toContainEqual(expect.stringMatching(after));
  else expect(sources.map(squeeze)).toContain(squeeze(sourceOf(after)));
});

describe("the case follows the shader", () => {
  test("a resource that an edit leaves unused goes with its argument", async () => {
    const source = sourceOf([`${OUT} @group(0) @binding(5) var<uniform> u: i32;`, "o[0] = u;"]);
    const context = await shaderContext(
      source,
      { args: [bound(5, ints(7), "uniform"), bound(0, ints(0))] },
      { argument: 1, byte: 0 },
    );
    const [launch] = await resultsOf("observed values", context);
    expect(squeeze(launch.source)).toBe(squeeze(sourceOf("o[0] = 7;")));
    expect(launch.args.map(({ binding }) => binding)).toEqual([{ group: 0, binding: 0, type: "storage" }]);
  });

  test("an array becomes the element that went wrong", async () => {
    const [launch] = await resultsOf(
      "narrow types",
      await shaderContext(sourceOf("o[2]++;"), {}, { argument: 0, byte: 8 }),
    );
    expect(squeeze(launch.source)).toBe(squeeze(sourceOf([SCALAR_OUT, "o++;"])));
    expect(valuesOf(launch.args[0])).toEqual([5]);
  });

  test("the data moves when a member goes, also that of a runtime-sized array", async () => {
    const declarations =
      "struct S { gone: vec2i, n: i32, rest: array<i32> } @group(0) @binding(0) var<storage, read_write> s: S;";
    const context = await shaderContext(sourceOf([declarations, "s.rest[1] += s.n;"]), {
      args: [bound(0, ints(1, 2, 3, 4, 5, 6))],
    });
    const [launch] = await resultsOf("structs", context);
    expect(valuesOf(launch.args[0])).toEqual([3, 4, 5, 6]);
  });

  test("the output moves into an input, which becomes writable", async () => {
    const declarations = `${PAIR} ${SCALAR_OUT} @group(0) @binding(1) var<storage> p: P;`;
    const context = await shaderContext(sourceOf([declarations, "o = p.a;"]), {
      args: [bound(0, ints(0)), bound(1, ints(1, 2), "read-only-storage")],
    });
    const merged = (await resultsOf("merge resources", context)).find(({ source }) => source.includes("p.a = 7;"));
    expect(merged.args.map(({ binding }) => binding)).toEqual([{ group: 0, binding: 1, type: "storage" }]);
  });

  test("an override's value goes into the shader, and out of the options", async () => {
    const context = await shaderContext(sourceOf(["override N: i32 = 1;", "o[0] = N;"]), { options: "-DN=8 flag=1" });
    const [launch] = await resultsOf("overrides", context);
    expect([launch.options, launch.source]).toEqual(["flag=1", expect.stringContaining("const N = 8;")]);
  });

  const WIDE = `${OUT} @compute @workgroup_size(2) fn k(@builtin(global_invocation_id) id: vec3u) { o[id.x] += 1; }`;

  test("the invocation that went wrong runs alone, with its ids as constants", async () => {
    const results = await resultsOf(
      "single invocation",
      await shaderContext(WIDE, { global: [2] }, { argument: 0, byte: 12 }),
    );
    const own = results.find(({ source }) => squeeze(source) === squeeze(sourceOf("o[3u] += 1;")));
    expect([own.global, own.local]).toEqual([[1], [1]]);
  });

  test("the probe stores each invocation's values in a new first resource", async () => {
    const context = await shaderContext(WIDE, { global: [2] });
    const value = context.all("Member")[0];
    const { testCase } = applyEdits(context, [storingValues(context, [{ value, type: context.typeOf(value) }]).edit]);
    const { buffers } = await trace(testCase);
    expect([valuesOf({ data: buffers[0] }).slice(0, 4), valuesOf({ data: buffers[1] })]).toEqual([
      [0, 1, 2, 3],
      [4, 5, 6, 7],
    ]);
  });
});

test("with no wrong value, a small shader keeps what an edit leaves unused", async () => {
  const context = await shaderContext(sourceOf("var i = 5; while false { i = array(1, 2)[i]; }"), {}, null);
  const sourcesOf = async (title) => (await resultsOf(title, context)).map(({ source }) => squeeze(source));
  expect(await sourcesOf("unwrap")).toContain(squeeze(sourceOf("var i = 5; i = array(1, 2)[i];")));
  expect(await sourcesOf("zero initialisers")).toContainEqual(expect.stringContaining("vari=0;"));
});

test("renaming leaves none of the author's names", async () => {
  const context = await shaderContext(
    sourceOf([
      `struct Secret { hidden: i32 } fn trick(x: Secret) -> i32 { return x.hidden; }`,
      "o[0] = trick(Secret(1));",
    ]),
  );
  expect(applyEdits(context, [renaming(context)]).testCase.launch.source).not.toMatch(/Secret|hidden|trick/);
});

test("whatever a series of edits accepts prints as a valid shader that fits its case", async () => {
  const c = await loadCase("examples/game-of-life");
  const start = await shaderContext(c.source, c);
  const length = { minLength: PASSES.length, maxLength: PASSES.length };
  const property = fc.asyncProperty(
    fc.shuffledSubarray(PASSES, length),
    fc.array(fc.nat(), length),
    async (order, choices) => {
      let context = start;
      for (const [step, pass] of order.entries()) {
        const edits = await ratedEdits(pass, context);
        const candidate = edits.length > 0 && applyEdits(context, [edits[choices[step] % edits.length]]);
        if (!candidate.testCase) continue;
        const { launch } = candidate.testCase;
        const analysis = analysed(launch);
        expect(analysis.problems.filter(({ severity }) => severity !== "warning")).toEqual([]);
        expect(checkLaunches(launch, analysis)).toMatchObject({ global: launch.global, local: launch.local });
        context = await contextOfCandidate(candidate);
      }
      expect(context.candidate.tokens).toBeLessThan(start.candidate.tokens);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 3, endOnFailure: true });
});
