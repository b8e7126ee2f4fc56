import { describe, expect, test } from "vitest";
import { applyEdits } from "../../src/reduce/edits/apply-edits.js";
import { renaming } from "../../src/reduce/passes/rename-identifiers.js";
import { contextOf, ints, launchOf, resultsOf } from "./support.js";

const squeeze = (text) => text.replace(/\s+/g, "");

/** `[declarations, body]`, or just a body, around the kernel `k(global int *o)`. */
function sourceOf(parts) {
  const [body, declarations = ""] = [parts].flat().reverse();
  return `${declarations} kernel void k(global int *o) { ${body} }`;
}

const PAIR = "typedef struct { int a; int b; } P;";

test.each([
  ["statements", "int x = o[1] * 2; o[2] = x; o[0] = 1;", "o[0] = 1;"],
  ["statements", ["int f(int a) { return a; }", "o[1] = f(2); o[0] = 1;"], "o[0] = 1;"],
  ["statements", "if (o[0]) goto in; if (o[1]) { in: o[2] = 1; } o[0] = 1;", "o[0] = 1;"],
  ["single statements", "int x = 2; o[2] = x; o[0] = 1;", "int x = 2; o[0] = 1;"],
  ["unused code", "int x = 2; x++; int y = 1; o[0] = 1;", "o[0] = 1;"],
  ["unrolling", "\n#pragma unroll 2\nfor (int i = 0; i < 2; i++) o[i]++;", "for (int i = 0; i < 2; i++) o[i]++;"],
  ["unexecuted", "if (o[0] > 9) o[1] = 1; else o[1] = 2;", "o[1] = 2;"],
  ["unwrap", "for (int i = 0; i < 2; i++) { o[i] = 1; if (o[3]) break; }", "int i = 0; o[i] = 1;"],
  ["unwrap", "switch (o[0]) { case 3: o[1] = 1; break; }", "o[1] = 1;"],
  ["conditions", "if (o[0] > 1) o[1] = 7;", "o[1] = o[0] > 1;"],
  ["conditions", "switch (*o = o[1]) { case 4: o[2] = 1; }", "*o = o[1];"],
  ["loops", "while (o[0] > 1) o[0]--;", "if (o[0] > 1) o[0]--;"],
  ["loops", "for (int i = 0; i < 2; i++) ++*o;", "++*o; ++*o;"],
  [
    "discard results",
    ["int f(int a) { return a; }", "*o = f(2) + 1;"],
    ["int f(int a) { return a; }", "f(2); *o = 1;"],
  ],
  [
    "discard results",
    ["int f(int a) { return a; }", "o[1] = f(2); o[0] = 1;"],
    ["int f(int a) { return a; }", "f(2); o[0] = 1;"],
  ],
  ["observed values", "o[0] = o[1] * o[2] - 21;", "o[0] = -1;"],
  ["observed values", "o[0] = o[1] + o[0] / 8.0f;", "o[0] = o[1] + 0.375f;"],
  ["simplify values", "int a[3] = {o[1], 2, 3}; o[0] = a[0];", "int a[3] = {o[1]}; o[0] = a[0];"],
  ["simplify values", "int x = {o[1]}; o[0] = x;", "int x = o[1]; o[0] = x;"],
  ["peephole", "if (o[0]); else o[1] = 1;", "if (!o[0]) o[1] = 1;"],
  ["operands", "o[0] = min(o[1], o[2]);", "o[0] = o[2];"],
  [
    "inline functions",
    ["int twice(int a) { return a + a; }", "int x = o[1]; o[0] = twice(x) * 3;"],
    "int x = o[1]; o[0] = (x + x) * 3;",
  ],
  [
    "inline functions",
    ["int f(int a) { int x = a; x++; return x; }", "int x = o[1]; o[0] = f(x);"],
    "int x = o[1]; int x2 = x; x2++; o[0] = x2;",
  ],
  ["inline variables", "int x = o[1] + 1; o[0] = x * 2;", "o[0] = (o[1] + 1) * 2;"],
  ["inline variables", "int x = 6; o[0] = x += o[1];", "o[0] = 6 + o[1];"],
  ["inline variables", "int x; x = o[1]; x++; o[0] = x;", "int x = o[1]; x++; o[0] = x;"],
  ["statement expressions", "o[0] = ({ int a = o[1]; a * a; });", "int a2 = o[1]; o[0] = a2 * a2;"],
  ["statements", "o[0] = ({ int a = 1; o[2] = a; o[1]; });", "o[0] = o[1];"],
  ["unused code", "o[0] = ({ int a = 1, b = o[1]; b; });", "o[0] = ({ int b = o[1]; b; });"],
  ["reuse variables", "int x = o[1]; int y = o[2]; o[0] = x * y;", "int x = o[1]; o[0] = x * x;"],
  [
    "signatures",
    ["void f(global int *p, int a) { *p = 1; }", "f(o, o[1]);"],
    ["void f(global int *p) { *p = 1; }", "f(o);"],
  ],
  ["signatures", ["int f(global int *p) { return ++*p; }", "f(o);"], ["void f(global int *p) { ++*p; }", "f(o);"]],
  ["structs", [PAIR, "P p = {1, 2}; o[0] = p.b;"], ["typedef struct { int b; } P;", "P p = {2}; o[0] = p.b;"]],
  ["structs", [PAIR, "P p = {1, 2}; o[0] = p.a + p.b;"], "int a = 1; int b = 2; o[0] = a + b;"],
  ["structs", ["struct S { int a; };", "struct S s = {1}, *p = &s; o[0] = p->a;"], "int s = 1, *p = &s; o[0] = *p;"],
  ["indirection", "int a[2] = {7, 8}; o[0] = a[o[0] & 1];", "int a = 7; o[0] = a;"],
  [
    "indirection",
    ["int f(int *p) { return *p; }", "int x = 1; o[0] = f(&x);"],
    ["int f(int p) { return p; }", "int x = 1; o[0] = f(x);"],
  ],
  ["vectors", "int2 v = (int2)(o[1], 2); o[0] = v.y;", "int v = o[1]; o[0] = v;"],
  ["type names", ["typedef uint word;", "word x = 1; o[0] = x;"], "uint x = 1; o[0] = x;"],
  ["type names", ["enum E { A = 4, B };", "enum E e = B; o[0] = e;"], "int e = 5; o[0] = e;"],
  ["qualifiers", "const int x = 1; const int *p = &x; o[0] = *p;", "int x = 1; int *p = &x; o[0] = *p;"],
  ["single qualifiers", "local int x; x = 1; o[0] = x;", "int x; x = 1; o[0] = x;"],
  [
    "discard results",
    ["int f(global int *p) { return ++*p; }", "if (f(o)) o[1] = 2;"],
    ["int f(global int *p) { return ++*p; }", "f(o);"],
  ],
  ["peephole", "o[1] = o[1] * 2;", "o[1] *= 2;"],
  ["numbers", "o[0] = 123456;", "o[0] = 2;"],
  ["simplify types", "ushort x = o[1]; o[0] = x;", "int x = o[1]; o[0] = x;"],
  ["simplify types", "int x = o[1]; o[0] = clz((short)x);", "short x = o[1]; o[0] = clz(x);"],
  ["join declarations", "int x = 1; int y = 2; o[0] = x + y;", "int x = 1, y = 2; o[0] = x + y;"],
  ["tokens", 'asm("a" : "=r"(o)); o[0] = 1;', "asm(); o[0] = 1;"],
])("%s: %j", async (pass, before, after) => {
  const results = await resultsOf(pass, await contextOf(launchOf(sourceOf(before))));
  expect(results.map(({ source }) => squeeze(source))).toContain(squeeze(sourceOf(after)));
});

test.each([
  ["operands", "uint u = 2; o[0] = clamp(u + o[1], 1u, 9u);"],
  ["operands", "float2 v = 1.0f; o[0] = dot(v * 2.0f, v) + fabs(-(v.x + o[1]));"],
  ["numbers", "o[0] = fabs(-0.75f);"],
  ["inline variables", "float x = o[1]; o[0] = fabs(x);"],
  ["inline variables", "local int x; x = o[1]; o[0] = x + x;"],
  ["inline variables", "int x = 0; if (o[0]) { int y = o[1]; x = y; } o[0] = x;"],
  ["inline functions", ["float f(float a) { return fabs(a); }", "o[0] = f(o[1]);"]],
  ["reuse variables", "float x = o[1]; int i = 1; o[i] = x;"],
  ["indirection", "global int *p = o; atomic_inc(p); atomic_inc(&p[1]);"],
  ["structs", ["typedef struct { int a[2]; int b; } S;", "S s = {.b = 1}; S t = s; o[0] = t.a[0] + t.b;"]],
  ["single qualifiers", "local int x; x = 0; o[0] = atomic_inc(&x);"],
  ["simplify types", "float x = o[1]; o[0] = sin(x);"],
  ["vectors", "float4 v = o[1]; o[0] = cross(v.xyz, v.zyx).x;"],
])("%s proposes no ill-typed edit for %j", async (pass, source) => {
  await expect(resultsOf(pass, await contextOf(launchOf(sourceOf(source))))).resolves.toBeInstanceOf(Array);
});

test("a field of a struct that is passed takes the place of an output that the call only steers", async () => {
  const callee = `${PAIR} int f(P p) { return ++p.b; }`;
  const launch = launchOf(sourceOf([callee, "P p = {1, 2}; int n = 0; while (n < f(p)) n++; *o = n;"]));
  const results = await resultsOf("store arguments", await contextOf(launch, { argument: 0, byte: 0 }));
  const expected = sourceOf([callee, "P p = {1, 2}; int n = 0; f(p); *o = p.b;"]);
  expect(results.map(({ source }) => squeeze(source))).toContain(squeeze(expected));
});

describe("arguments follow the source", () => {
  test("a dropped parameter takes its argument along, and aliases are renumbered", async () => {
    const source = "kernel void k(global int *unused, global int *a, global int *b) { *a = *b; }";
    const args = [ints(1), ints(2, 3), { kind: "alias", of: 1, offset: 0, bytes: 8 }];
    const [result] = await resultsOf("signatures", await contextOf(launchOf(source, { args })));
    expect(result.args).toEqual([ints(2, 3), { kind: "alias", of: 0, offset: 0, bytes: 8 }]);
  });

  test("a dropped field leaves the data too", async () => {
    const source = `${PAIR} kernel void k(global P *p) { p[0].b = p[1].b; }`;
    const [result] = await resultsOf("structs", await contextOf(launchOf(source)));
    expect(result.args).toEqual([ints(4, 6)]);
  });

  test("a buffer that is only read becomes the value that was read", async () => {
    const source = "kernel void k(global int *o, global int *in) { *o = in[2]; }";
    const [result] = await resultsOf(
      "indirection",
      await contextOf(launchOf(source, { args: [ints(0), ints(7, 8, 9)] })),
    );
    expect(result.args[1]).toEqual({ ...ints(9), kind: "scalar" });
  });

  test("constant indexes move down, with the data", async () => {
    const [result] = await resultsOf("buffer starts", await contextOf(launchOf(sourceOf("o[2] = o[3];"))));
    expect(result).toMatchObject({ args: [ints(5, 6)], source: expect.stringContaining("o[0] = o[1];") });
  });

  test("buffers are cut to what is used", async () => {
    const [result] = await resultsOf("buffer sizes", await contextOf(launchOf(sourceOf("o[0] = o[1];"))));
    expect(result.args).toEqual([ints(3, 4)]);
  });

  test("the work-item that went wrong runs alone, at its own id", async () => {
    const launch = launchOf(sourceOf("o[get_global_id(0)] = get_local_id(0);"), { global: [4], local: [2] });
    const [result] = await resultsOf("single work-item", await contextOf(launch, { argument: 0, byte: 12 }));
    expect(result).toMatchObject({ global: [1], offset: [3], source: expect.stringContaining("= 1u;") });
  });

  test("an offset goes with its subtraction", async () => {
    const launch = launchOf(sourceOf("o[get_global_id(0) - 8] = 1;"), { global: [2], local: [2], offset: [8] });
    const [result] = await resultsOf("launch", await contextOf(launch));
    expect(result).toMatchObject({ offset: undefined, source: expect.stringContaining("o[get_global_id(0)] = 1;") });
  });

  test("stores to the buffers that came out right go together", async () => {
    const source = "kernel void k(global int *a, global int *b) { b[0] = 1; atomic_inc(b); a[0] = b[1]; }";
    const context = await contextOf(launchOf(source, { args: [ints(0), ints(1, 2)] }), { argument: 0, byte: 0 });
    const [result] = await resultsOf("other outputs", context);
    expect(squeeze(result.source)).toContain("{a[0]=b[1];}");
  });

  test("the group that went wrong runs alone, on its own data", async () => {
    const launch = launchOf(sourceOf("o[get_global_id(0)]++;"), {
      global: [6],
      local: [2],
      args: [ints(1, 2, 3, 4, 5, 6)],
    });
    const results = await resultsOf("single group", await contextOf(launch, { argument: 0, byte: 20 }));
    expect(results[2]).toMatchObject({ global: [2], args: [ints(5, 6)] });
    expect(results[1]).toMatchObject({ global: [2], offset: [4] });
  });
});

describe("images", () => {
  const source = `kernel void k(global int *o, read_only image2d_array_t a, read_only image2d_array_t b) {
    o[0] = read_imagei(a, (int4)(0, 0, 1, 0)).x; o[1] = read_imagei(b, (int4)0).x; }`;
  const { data } = ints(...Array(12).keys());
  const image = { kind: "image", size: [2, 2, 3], type: "2d_array", order: "R", channel: "SIGNED_INT32", data };
  const args = [ints(0, 0), image, { kind: "alias", of: 1, offset: 0, bytes: 48 }];
  const resultsFor = async (pass) =>
    (await resultsOf(pass, await contextOf(launchOf(source, { args })))).map((one) => one.args);

  test("are cropped to the layers in use, and along each axis", async () => {
    const results = await resultsFor("image sizes");
    expect(results[0]).toMatchObject([{}, { size: [2, 2, 2], data: data.slice(0, 32) }, { of: 1, bytes: 32 }]);
    expect(results.map((one) => one[1])).toContainEqual({
      ...image,
      size: [2, 1, 3],
      data: ints(0, 1, 4, 5, 8, 9).data,
    });
  });

  test("get simple pixels", async () => {
    expect((await resultsFor("simplify data")).map((one) => one[1].data)).toContainEqual(
      ints(...Array(12).fill(1)).data,
    );
  });

  test.each(["a", "b"])("stay when only parameter %s is used", async (used) => {
    const launch = launchOf(source.replace(/\([ab],/g, `(${used},`), { args });
    expect((await resultsOf("signatures", await contextOf(launch))).map((one) => one.args)).toEqual([[args[0], image]]);
  });
});

test("what the user asks to keep stays, with all that it needs", async () => {
  const context = await contextOf(launchOf(sourceOf("int x = o[1] + 1;\n// clshrink: keep\no[2] = x * 2;\no[0] = 1;")));
  const results = await Promise.all(
    ["statements", "operands", "inline variables"].map((pass) => resultsOf(pass, context)),
  );
  expect(results.flat().length).toBeGreaterThan(1);
  for (const { source } of results.flat()) expect(source).toMatch(/int x = .*o\[2\] = x \* 2;/s);
});

test("renaming leaves none of the author's names", async () => {
  const secret = "struct secret1 { int secret2; }; int secret3(struct secret1 secret4) { return secret4.secret2; }";
  const context = await contextOf(
    launchOf(sourceOf([secret, "struct secret1 secret5 = {.secret2 = 1}; *o = secret3(secret5);"])),
  );
  expect(applyEdits(context, [renaming(context)]).testCase.launch.source).not.toContain("secret");
});
