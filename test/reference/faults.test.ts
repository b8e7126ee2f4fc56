import { describe, expect, test } from "vitest";
import { FAULTS, type FaultKind } from "../../src/reference/result.js";
import { buffer, CL2, defined, faultOf, GROUP, GROUPS, outOf, run, type Setup } from "./support.js";

const LOCAL = "barrier(CLK_LOCAL_MEM_FENCE);";
const GLOBAL = "barrier(CLK_GLOBAL_MEM_FENCE);";
const image = { kind: "image", size: [2, 2], order: "RGBA", channel: "FLOAT", data: new Uint8Array(64) } as const;
const whole = (source: string, ...args: NonNullable<Setup["args"]>): [string, Setup] => [source, { args }];
const zeros = () => buffer(new Int32Array(4));

/** In each kernel, `«faulty|valid»` marks the one difference between it and its twin. */
const TWINS: Record<FaultKind, (string | [string, Setup])[]> = {
  uninitialized: [
    "int x; if (in[«0|1»]) x = 1; out[0] = x;",
    "int a[2]; a[0] = 1; out[0] = a[in[«1|0»]];",
    "int a[2]; a[0] = 1; if (a[in[«1|0»]]) out[0] = 1;",
    "int4 v; v.x = 1; int4 w = v; out[0] = w.«y|x»;",
    "int2 v; v.x = 1; «|v.y = 1;» *(global int2 *)out = v + 1;",
    "struct S { int a, b; };@ struct S s; s.a = 1; struct S t = s; out[0] = t.«b|a»;",
    "union { int i; char c[4]; } u; u.c[0] = 1; out[0] = u.«i|c[0]»;",
    "int3 v = 1; out[0] = v.hi.«y|x»;",
    "int a[2] = {1, a[«1|0»]}; out[0] = a[1];",
    "for (int i = 0; i < 2; i++) { if (i == «1|2») goto use; int x = 1; use: out[i] = x; }",
    "for (int i = 0; i < 2; i++) switch (i) { case 0:; int x = 1; case «1|2»: out[i] = x; }",
    "int *p[2], x = 1; p[0] = &x; out[0] = *p[in[«1|0»]];",
    "for (int i = 0; i < 2; i++) { int x; if (i «==|>=» 0) x = 1; out[i] = x; }",
    [`local int l[1]; if (id«| % 4» == 0) l[0] = 1; ${LOCAL} out[id] = l[0];`, GROUPS],
  ],
  "out-of-bounds": [
    "out[in[1] * «16|15»] = 1;",
    "out[0] = in[id - «1|0»];",
    "int2 v __attribute__((aligned(16))) = 1; out[0] = ((«int4|int2» *)&v)->x;",
    "struct { int a[2], b; } s = {0}; out[0] = s.a[in[«2|1»]];",
    "int a[2][2] = {0}; out[0] = a[0][in[«2|1»]];",
    "struct { int a, b; } s = {0}; struct { int *p; } h = {&s.a}, g = h; out[0] = g.p[in[«1|0»]];",
    "vstore4((int4)1, 3, out + «1|0»);",
    "out[0] = vload3(0, in + «14|13»).x;",
  ],
  misaligned: [
    "*(global int4 *)(out + «1|4») = 1;",
    "int a[4] «|__attribute__((aligned(16)))» = {0}; out[0] = (*(int4 *)a).x;",
    "out[0] = *(global const int *)((global const char *)in + «2|4»);",
  ],
  "null-pointer": ['printf(«0|"a"»);', "global int *p = in[«0|1»] ? out : 0; *p = 1;"],
  "dangling-pointer": [
    "int *p, y = 1; { int x = 1; p = &«x|y»; } out[0] = *p;",
    "int *f2(int *q) { int x = 1; int *p = «&x|q»; return p; }@ int y = 1; out[0] = *f2(&y);",
    "int y = 0, *p = &y; for (int i = 0; i < 2; i++) { int x = 1; out[i] = *p; p = &«x|y»; }",
  ],
  "unrelated-pointers": [
    "int a[2], b[2]; int *p = a, *q = «b|a + 1»; out[0] = p < q;",
    "out[0] = in - «(global const int *)out|(in + 1)»;",
  ],
  "address-dependent": [
    "out[0] = (size_t)out« >> 4| % 16»;",
    "out[0] = (size_t)(out + 2) - (size_t)«in|out»;",
    "int x = 1; union { int *p; ulong u; } v; v.p = &x; out[0] = «v.u|*(int *)v.u»;",
  ],
  "write-only-read": [whole("kernel void k(global int *p) { p[0] = «p[1]|1»; }", { ...zeros(), access: "write_only" })],
  "constant-write": [
    "«const|» int x = 1; *(int *)&x = 2; out[0] = x;",
    "int g(«const |»int a) { *(int *)&a = 2; return a; }@ out[0] = g(1);",
  ],
  "image-bounds": [
    whole("kernel void k(write_only image2d_t i) { write_imagef(i, (int2)(«2|1», 0), (float4)1); }", image),
    whole(
      "kernel void k(global float4 *o, read_only image2d_t i) { const sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_«NONE|CLAMP»; *o = read_imagef(i, s, (int2)5); }",
      zeros(),
      image,
    ),
  ],
  restrict: [
    "void g(global int *restrict a, global int *b) { *a = 1; *b += 2; }@ g(out, out + «0|1»);",
    whole("kernel void k(global int *restrict a, global int *restrict b) { a[0] «=|==» b[0]; }", zeros(), {
      kind: "alias",
      of: 0,
      offset: 0,
      bytes: 16,
    }),
  ],
  aliasing: [
    "typedef struct { int a, b; } S; *(global S *)(out + «1|2») = *(global S *)out;",
    "float x = 1; out[0] = *(«int|uchar» *)&x;",
    "int x = 1; out[0] = *(«short|uint» *)&x;",
    "f[0] = 1; out[0] = ((global int *)f)[«0|1»];",
    "union U { int i; float f; };@ global union U *u = (global union U *)f; f[0] = 1; out[0] = «*(global int *)u|u->i»;",
  ],
  "data-race": [
    ["((global int *)in)[«0|id»] = id;", GROUP],
    ["out[«0|id»] = 1;", GROUP],
    [`local int l[4]; l[id] = id; «|${LOCAL}» out[id] = l[3 - id];`, GROUP],
    [`out[id] = 1; «${LOCAL}|${GLOBAL}» f[id] = out[3 - id];`, GROUP],
    [`out[id] = 1; ${GLOBAL} f[id] = out[id ^ «4|1»];`, GROUPS],
    [`f[id] = out[0]; «${LOCAL}|${GLOBAL}» if (id == 0) out[0] = 1;`, GROUP],
    ["if (id) atomic_inc(out); else out[«0|1»] = 1;", GROUP],
    ["((global char *)out)[id« / 2|»] = 1;", GROUP],
    ["((global int4 *)out)[id« / 2|»].y = 1;", GROUP],
    [
      `local int l[4]; l[id] = id; «|${LOCAL}» event_t e = async_work_group_copy(out, l, 4, 0); wait_group_events(1, &e);`,
      GROUP,
    ],
  ],
  "barrier-divergence": [
    [`if (id < «2|4») ${LOCAL}`, GROUP],
    [`if (id < «2|4») ${LOCAL} else ${LOCAL}`, GROUP],
    [`for (int i = 0; i < 2; i++) if (i == «id % 2|1») ${LOCAL}`, GROUP],
    [`void b() { ${LOCAL} }@ if (id < «2|4») b(); else b();`, GROUP],
    ["barrier(id < «2|4» ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);", GROUP],
    ["if (id < «2|4») out[id] = work_group_reduce_add(id);", { ...GROUP, ...CL2 }],
  ],
  "signed-overflow": [
    "out[0] = INT_MAX + «|(uint)»in[1];",
    "int x = INT_MIN + in[«0|1»]; out[0] = -x;",
    "long x = LONG_MAX - in[«0|1»]; x++;",
    "ushort x = «65535|32767»; out[0] = x * x;",
    "char«2|» c = 127; c += (char)in[1];",
  ],
  unsequenced: [
    "int i = 0, j = 0; out[0] = i++ + «i|j»++;",
    "int i = 0; i = «i++|(i++, 1)»;",
    "int i = 0; out[«i|0»] = i++;",
    "int x = 0, y = 0, *p = &«x|y»; out[0] = (*p = 1) + x;",
    "int g(int a, int b) { return a; }@ int i = 0; i = g(i++, «i|1»);",
    "int2 v = 0; out[0] = v.x++ + v.«x|y»;",
    "int i = 1; out[0] = i++ «&|&&» i++;",
  ],
  "missing-return": ["int g(int x) { if (x) return 1; }@ «out[0] = |»g(in[0]);"],
  "printf-format": ['printf("%«d|lu»", sizeof(int));', 'printf("%d %d", 1«|, 2, 3»);'],
  "division-by-zero": [
    "out[0] = 1 / in[«0|1»];",
    "if (1 % in[«0|1»]) out[0] = 1;",
    "int x = INT_MIN + in[«0|1»]; out[x / -in[1] & 1] = 1;",
    'printf("%d", 1 / in[«0|1»]);',
  ],
  "conversion-range": [
    "if (*(global const bool *)(in + «2|1»)) out[0] = 1;",
    "out[0] = in[1] * «1e10f|1e9f»;",
    "out[0] = convert_uchar«|_sat»(-1.0f - f[0]);",
  ],
  "builtin-domain": [
    "out[0] = mul24(in[1] << «24|20», 2);",
    "out[0] = clamp(1, in[«3|2»], 2);",
    "f[0] = mix(1.0f, 2.0f, f[«15|5»]);",
  ],
  "endless-loop": [
    "while (in[«1|0»]) out[0] = 1;",
    ["out[id] = id % 2; while (out[id] == «1|2»);", GROUPS],
    "for (uchar c = 0; c < in[1] * «300|200»; c++);",
    "int a[1] = {0}; again: a[0] = (a[0] + 1) % 7; if (a[0] != «9|6») goto again;",
    "int g(int n) { int s = 0; while (s < n) s++; return s; }@ while (g(100) «==|!=» 100);",
    [`while (in[«1|0»]) ${LOCAL}`, GROUP],
  ],
};

function examineTwin(row: string | [string, Setup], side: "$1" | "$2") {
  const [text, setup] = typeof row === "string" ? [row, {}] : row;
  const code = text.replace(/«(.*?)\|(.*?)»/g, side);
  return run(code, code.startsWith("kernel") ? { ...setup, source: code } : setup);
}

describe.each(Object.keys(FAULTS) as FaultKind[])("%s", (kind) => {
  test.each(TWINS[kind].map((row) => [String(row), row] as const))("%s", (_, row) => {
    expect(faultOf(examineTwin(row, "$1")).kind).toBe(kind);
    expect(defined(examineTwin(row, "$2")).toleratedFaults).toEqual([]);
  });
});

test("a fault names the line, the work-item and the values", () => {
  expect(faultOf(run("\n\nout[id] = INT_MAX - 1 + id;", GROUP))).toMatchObject({
    file: "k.cl",
    line: 3,
    workItem: [2],
    message: expect.stringContaining("2147483646 + 2"),
  });
});

test("a race names both accesses", () => {
  const { message } = faultOf(run("\nif (id == 1) out[3] = 1;\nif (id == 6) f[0] = out[3];", GROUPS));
  expect(message).toMatch(/byte 12 of `out`: work-item \(1\) writes .*k\.cl:2.* work-item \(6\) reads .*k\.cl:3/);
});

test.each([
  ["int x = 1 / in[0]; out[0] = 1;", "division-by-zero"],
  ["out[0] = select(1 / in[0], 1, in[1]);", "division-by-zero"],
  ["struct { int *p; } s; int *p = s.p; out[0] = 1;", "uninitialized"],
  ["struct { char c; } s; char c = s.c; out[0] = 1;", "uninitialized"],
  ["int2 v; v.x = 0; v += 1; out[0] = v.x;", "uninitialized"],
  ["int2 v; v.x = 1; *(global int2 *)out = v;", "uninitialized"],
  ["typedef struct { int a, b; } S; S s; s.a = 1; *(global S *)out = s;", "uninitialized"],
  ["local char l[1]; char c[1]; l[0] = c[0]; out[0] = 1;", "uninitialized"],
  ["bool b[1], c = b[0]; out[0] = 1;", "uninitialized"],
  ["int i = 0; out[0] = (int2)(i++, i).y;", "unsequenced"],
  ["int *p; { int x; p = &x; } out[0] = p != 0;", "dangling-pointer"],
  ["struct { int a, b; } *p = 0; out[0] = &p->b ? 1 : 0;", "null-pointer"],
  ["out[0] = out + 17 > out;", "out-of-bounds"],
  ["out[0] = 1; out[1] = native_recip(f[0]);", "conversion-range"],
  ["out[0] = 1; out[1] = (int)native_sqrt(f[10] + 4) + INT_MAX;", "signed-overflow"],
])("what does no harm is a blemish: %s", (code, kind) => {
  expect(outOf(run(code), 1)).toEqual([1]);
  expect(defined(run(code)).toleratedFaults.map((fault) => fault.kind)).toEqual([kind]);
});

test.each([
  ["if (id == 0) v->x = 1; if (id == 1) f[0] = v->y;", ["data-race"]],
  ["if (id == 0) f[0] = v->y; if (id == 1) v->x = 1;", ["data-race"]],
  [`if (id == 0) v->x = 1; ${GLOBAL} f[id] = v->y;`, []],
])("a race on another lane of a vector is a blemish: %s", (code, kinds) => {
  const { toleratedFaults: tolerated } = defined(run(`global int4 *v = (global int4 *)out; ${code}`, GROUP));
  expect(tolerated.map((fault) => fault.kind)).toEqual(kinds);
});

test("padding that was never set is no tolerated fault", () => {
  const code = "typedef struct { char c; float3 v; } S; S s; s.c = 1; s.v = 2; *(global S *)out = s;";
  expect(defined(run(code)).toleratedFaults).toEqual([]);
});

test("an initialiser leaves a union free beyond its first member", () => {
  const code =
    "struct { union { int i, a[2]; } u; int z; } s = {{1}}; out[0] = s.u.a[0]; out[1] = s.u.a[1]; out[2] = s.z;";
  expect(outOf(run(code), 3)).toEqual([1, "ignored", 0]);
});

test("an arrow picks the lanes of a vector", () => {
  const code = "int4 v = 0, *p = &v, a[1] = {(int4)7}; p->xy = (int2)(1, 2); p->z += a->w; vstore3(p->zyx, 0, out);";
  expect(outOf(run(code), 3)).toEqual([7, 2, 1]);
});

test.each([
  ["signed-overflow", "out[0] = INT_MAX + in[1];", -(2 ** 31)],
  ["signed-overflow", "out[0] = INT_MAX * (INT_MAX - in[2]);", 3],
  ["aliasing", "float x = 1; out[0] = *(int *)&x;", 0x3f800000],
  ["out-of-bounds", "int a[2][2] = {1, 2, 3, 4}; out[0] = a[0][in[2]];", 3],
  ["uninitialized", "int x; out[0] = x + 1;", "ignored"],
  ["division-by-zero", "out[0] = 1 / in[0];", "ignored"],
] as const)("an allowed %s is noted, and the run goes on", (kind, code, value) => {
  const result = run(code, { allow: [kind] });
  expect(outOf(result, 1)).toEqual([value]);
  expect(defined(result).toleratedFaults.map((fault) => fault.kind)).toEqual([kind]);
});

test.each<[string, string, Setup?]>([
  ["invalid", "out[0] = undeclared;"],
  ["unsupported", 'if (in[1]) __asm__ volatile("bar.sync 0;");'],
  ["unsupported", "out[16 * in[1]] = 1;", { allow: ["out-of-bounds"] }],
  ["unsupported", "(*(global int4 *)out)[id] = 1;", GROUP],
  ["steps", "for (uint i = 0; i < 100000; i++) out[0] = i;", { maxSteps: 1000 }],
  ["waits", "if (id == 0) while (!atomic_or(out, 0)); else atomic_or(out, 1);", GROUP],
  ["waits", "if (id == 0) while (!*(volatile global int *)out); else out[0] = 1;", GROUP],
  ["waits", "if (id == 0) while (!out[0]); else if (id == 7) out[0] = 1;", GROUPS],
])("unchecked (%s): %s", (cause, code, setup) => {
  expect(run(code, setup)).toMatchObject({ status: "unchecked", cause });
});

test("what cannot be run does not matter where it is not reached", () => {
  expect(
    outOf(run('if (in[0]) __asm__ volatile("nop"); if (in[0]) out[0] = vendor_magic(1); else out[0] = 7;'), 1),
  ).toEqual([7]);
});
