// Generated code against the closures, which define what the reference does.

import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import * as forms from "../../src/reference/codegen/forms.js";
import { interpret } from "../../src/reference/interpret.js";
import { boundOf, buffer, defined, GROUPS, launchOf, requestFor } from "./support.js";
import { runIn } from "./tiers.js";

function inBothTiers(code, setup = {}) {
  const request = requestFor(launchOf(code, { ...GROUPS, ...setup }), { maxSteps: 20_000, ...setup });
  return {
    expected: runIn("closures", () => interpret(request)).result,
    ...runIn("generated", () => interpret(request)),
  };
}

function expectSame(code, setup = {}) {
  const { expected, result, shares } = inBothTiers(code, setup);
  expect(result).toEqual(expected);
  return { result, shares };
}

/** Gives a list that gets the code that is generated from now on. */
function spyOnSources() {
  const sources = [];
  const define = (real, args) => {
    sources.push(args.at(-1));
    return new real(...args);
  };
  vi.stubGlobal("Function", new Proxy(Function, { construct: define }));
  onTestFinished(() => void vi.unstubAllGlobals());
  return sources;
}

const FLOAT_MODES = ["-cl-fast-relaxed-math", "-cl-no-signed-zeros", "-cl-finite-math-only"];
const BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);";
const STRUCT = "typedef struct { char c; float3 v; int a[2]; global int *p; } S;";

test.each([
  "int n = 0; switch (id) { int k; case 1: n++; case 2: k = 2; n += k; default: n += 4; break; case 3: n = 9; } out[id] = n;",
  "int i = 0; do { if (i == 2) continue; int a[2] = { i }; if (a[0] > id) break; out[id] += a[1] + i; } while (++i < 5);",
  "int4 v = vload4(id & 3, in); v.xy = v.yx; v.w <<= 33; out[id] = (v > 2 ? v : -v).s3 + any(v == 5);",
  "ulong h = id - 1; h = h * 0x9e3779b97f4a7c15 >> 7; long s = -(long)(h % 1000) / 7; out[id] = h ^ s >> 1;",
  `${STRUCT} S g(S s) { s.a[1]++; return s; }@ S s = { 1, 2, { id } }; s.p = out; S t = g(s); t.p[id] = t.a[1] + t.v.z;`,
  `int g(local int *l, int i) { ${BARRIER} return l[3 - i]; }@ local int l[4]; for (int i = 0; i < 2; i++) { l[id & 3] = id; int x = g(l, id & 3); ${BARRIER} out[id] += x; }`,
  "constant short T[] = { 3, -4 }; int g(global const int *restrict p) { return *p; }@ ((global char *)out)[id] = T[id & 1] * g(in + id);",
  "global int2 *v = (global int2 *)out + id; v->y = id; v->x = v->s1 + (*v).y;",
  "typedef struct { char c; int n; } S;@ S s = { 1, id }, t; ((global S *)out)[id] = s; t = ((global const S *)in)[id]; ((global S *)f)[id] = t;",
  "atomic_add(out, id); atomic_max(out + 1, id);",
  "int4 v = id; v.y = v.z = 7; out[id] = v.x + v.y + v.z;",
  "ulong p = (ulong)(0xd2511f53u + id) * 0xcd9e8d57u; out[id] = (p >> 32) ^ (uint)p ^ (char)(p << id) ^ (ulong)id >> 60;",
  "float x = (f[id] + 1) * 0.1f; x *= 1e-39 > x ? 1 : 1e-30f; ((global float *)out)[id] = x * 1e-9f + x * 1e-10f;",
  "typedef struct { int a[2]; } S; S g(int n) { S s = { { n, 2 } }; return s; }@ S s = g(id), t = g(3); out[id] = s.a[0] - t.a[0];",
  "global const int *p = in; while (p < in + id && p) p++; out[id] = p - in;",
  "float4 v = vload4(id & 3, f) * 0.3f + 1; ((global float *)out)[id] = sqrt(v.x) / fmax(v.y, v.z) + mad(v.w, 0.7f, 2.1f);",
])("generated code runs all of this, with the closures' result: %s", (code) => {
  expect(expectSame(code, { once: true }).shares).toEqual([1]);
});

test.each([
  ['out[id] += 1; if (id == 5) printf("x");', 0.5],
  ["atomic_inc(out); ((global char *)f)[id] += 1; if (id == 0) f[8] = native_sin(1.0f);", 0.5],
  [`out[id] += 1; ${BARRIER} ((global int2 *)f)[id].y++; if (id == 7) goto end; end:;`, 0.4],
])("what ran before a bailout is undone: %s", (code, least) => {
  const [share] = expectSame(code, { once: true }).shares;
  expect(share).toBeGreaterThan(least);
  expect(share).toBeLessThan(1);
});

test.each([
  ["a write follows another work-item's read", `l[id & 3] = 0; ${BARRIER} int x = l[0]; if (id == 2) l[0] = x;`],
  [
    "the barrier is for global memory",
    `l[id & 3] = 0; ${BARRIER} int x = l[1]; barrier(CLK_GLOBAL_MEM_FENCE); l[id & 3] = x;`,
  ],
  ["an atomic follows", `l[id & 3] = 0; ${BARRIER} out[id] = l[0]; if (id == 3) atomic_inc(l);`],
])("a race on local memory is found where %s", (_, code) => {
  expect(expectSame(`local int l[4]; ${code}`).result.fault.kind).toBe("data-race");
});

test("a kernel that reads and writes local memory between two barriers bails out only once", () => {
  const code = `local int l[4]; l[id & 3] = id; ${BARRIER} l[id & 3] += 1; ${BARRIER} out[id] = l[0];`;
  expect(expectSame(code, { global: [16], once: true }).shares).toEqual([0.75]);
});

test.each([
  ["out-of-bounds", "for (int i = 14; i < 18; i++) out[id] += in[i];"],
  ["misaligned", "for (int i = 0; i < 8; i += 3) out[id] += *(global const int *)((global const char *)in + i);"],
  ["data-race", "for (int i = 0; i < 2; i++) { int x = (i ? out : (global int *)in)[0]; if (i) out[id] = x; }"],
  [
    "data-race",
    `local int l[4]; l[id & 3] = 1; ${BARRIER} for (int i = 0; i < 2; i++) { int x = l[0]; if (i && id == 3) l[0] = x; ${BARRIER} }`,
  ],
  [
    "aliasing",
    "struct { int n; float x; } s = { 1, 2 }; float *p = (float *)&s; for (int i = 1; i >= 0; i--) f[id] += p[i];",
  ],
  ["dangling-pointer", "int g(int *p) { return *p; }@ int *p; { int n = 1; p = &n; out[id] = g(p); } out[id] = g(p);"],
  ["dangling-pointer", "int *g(int *p) { int n = *p; return &n; }@ int n = 1; out[id] = *g(&n);"],
])("a read that has passed its checks once may still have a %s fault: %s", (kind, code) => {
  expect(expectSame(code).result.fault.kind).toBe(kind);
});

test("64-bit operators give the closures' results, whatever the size of the operands", () => {
  const long = fc.tuple(fc.bigInt(0n, 2n ** 64n - 1n), fc.nat(63)).map(([bits, shift]) => bits >> BigInt(shift));
  const results = "* >> << + - & | ^".split(" ").map((operator, at) => `o[${at}] = a ${operator} b;`);
  const code = `ulong a = ((global ulong *)in)[id], b = ((global ulong *)in)[id + 1]; global ulong *o = (global ulong *)out + 9 * id;
    ${results.join("")} o[8] = (int)a + (ulong)(uchar)(long)b;`;
  const property = fc.property(fc.array(fc.noBias(long), { minLength: 65, maxLength: 65 }), (longs) => {
    const args = [new BigUint64Array(9 * 64), BigUint64Array.from(longs), new Float32Array(1)].map(buffer);
    expect(expectSame(code, { args, global: [64] }).shares).toEqual([1]);
  });
  fc.assert(property, { seed: 1, numRuns: 5 });
});

test("arguments that are passed by value may be changed by each work-item", () => {
  const source = `typedef struct { int n; } S; kernel void k(global float *out, float4 same, float4 v, long n, S s) {
    out += get_global_id(0); v.y *= 0.3f; n++; s.n++; *out = dot(same, v) + n + s.n; }`;
  const scalar = (array) => ({ kind: "scalar", data: new Uint8Array(array.buffer) });
  const values = [Float32Array.of(-0, 2, -0, 2), Float32Array.of(1, 1, 3, 1), BigInt64Array.of(-7n), Int32Array.of(5)];
  const args = [buffer(new Float32Array(8)), ...values.map(scalar)];
  expect(expectSame("", { source, args }).shares.slice(0, 2)).toEqual([1, 1]);
});

test("lanes behind two pointers may be one", () => {
  const code = "int4 v = id; int4 *p = &v; int2 *q = (int2 *)p + 1; out[id] = p->z++ + q->x;";
  expect(expectSame(code).result.fault.kind).toBe("unsequenced");
});

test("a list sets the padding of a 3-vector too", () => {
  const code =
    "typedef struct { int3 v; } S;@ S s = { (int3)(id) }; if (id == 1) *(global S *)out = s; ((int *)&s)[3] = 77;";
  expect(expectSame(code, { once: true }).shares).toEqual([1]);
});

test.each(["p = a;", "p = s.a;", "p = &s.n;", "p = m[1];", "p = &m[1][0];", "p = (id ? s : s).a;", "p = (0, s).a;"])(
  "a pointer dangles after %s",
  (keep) => {
    const code = `int *p; { int a[1] = { 1 }, m[2][1] = { 1, 2 }; struct { int n, a[1]; } s = { 1, 2 }; ${keep} } out[id] = *p;`;
    expect(expectSame(code).result.fault.kind).toBe("dangling-pointer");
  },
);

test("each work-item keeps its own bounds across a barrier", () => {
  const code = `float g(float x) { float y = x * 0.3f; ${BARRIER} return y + x; }@
    float s = sqrt(f[id]); ${BARRIER} float t = g(f[id] * f[1]); ((global float *)out)[id] = s; ((global float *)out)[id + 8] = t;`;
  const { result, expected, shares } = inBothTiers(code, { args: floatArgs() });
  expect(shares.slice(0, 2)).toEqual([1, 1]);
  for (let at = 0; at < 16; at++) expect(boundOf(result, at)).toEqual(boundOf(expected, at));
});

const pick = (...choices) => fc.constantFrom(...choices);

/** Fills each capital letter in a template with text from the arbitrary of that name. */
const templates = (parts, ...texts) =>
  pick(...texts).chain((text) =>
    fc
      .tuple(...text.split(/\b([A-Z])\b/).map((piece, at) => (at % 2 ? parts(piece) : fc.constant(piece))))
      .map((pieces) => pieces.join("")),
  );

const { S: statements, F: floats } = fc.letrec((tie) => {
  const nested = (name, leaves, ...texts) =>
    fc.oneof(
      { maxDepth: 2, depthIdentifier: name },
      pick(...leaves),
      templates(tie, ...texts),
      templates(tie, ...texts),
    );
  return {
    O: pick(..."+ - * / % & | ^ << >> < == && ||".split(" ")),
    T: pick("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"),
    P: pick("+", "-", "*", "/"),
    I: nested(
      "I",
      ["id", "i", "u", "l", "3", "-1", "0x7fffffff", "0xfedcba9876543210", "v.y", "s.n", "*p", "in[id]"],
      ...["(I O I)", "(I O I)", "((T)I O (T)I)", "(I ? I : I)", "~I", "a[I & 3]", "g(I, &s)", "(int)F", "(F < F)"],
      ...["convert_int(convert_uchar_sat(I))", "convert_short_sat_rte(F)", "min((long)I, l)", "mad24((int)I, 3, i)"],
      ...["rotate((uint)I, u)", "(v O (int)I).z"],
    ),
    F: nested(
      "F",
      ["x", "f[id]", "0.1f", "-0.0f", "2.0f", "1e-30f", "1e-8f", "w.z", "s.x"],
      ...["(F P F)", "(F P F)", "(float)I", "(float)(F P 0.3)", "fmin(F, F)", "clamp(F, 0.0f, 1.0f)", "sqrt(F)"],
      ...["mad(F, F, F)", "fma(F, F, F)", "floor(F)", "fabs(- F)", "dot(w, w P F)", "exp(F)", "cross(w, w.zxy + F).y"],
    ),
    S: nested(
      "S",
      [
        "i++;",
        "p = a + 1;",
        "s = t;",
        "v.xy = v.yx;",
        "if (id == 6) return;",
        "atomic_inc(out + 15);",
        "f[id] = native_exp(x);",
        BARRIER,
      ],
      ...[
        "i = I;",
        "u += I;",
        "l ^= I;",
        "x = F;",
        "w.xz *= F;",
        "a[I & 3] = I;",
        "t.x = F;",
        "out[id] += I;",
        "v = (int4)(I, v.zy, I) O v;",
        "((global T *)out)[id] = I;",
        "*p++ = I;",
      ],
      ...[
        "f[id] = F;",
        "shared[id & 3] = I;",
        "i = shared[I & 3];",
        "out[I & 15] = 1;",
        "{ int n; if (I) n = 1; i = n; }",
      ],
      ...["if (I) S else S", "for (int k = 0; k < 3; k++) { S if (I) continue; S }", "{ int b[1] = { I }; p = b; S }"],
      "switch (I & 3) { case 0: S case 1: S break; default: S }",
    ),
  };
});

const kernelOf = (body) => `typedef struct { int n; float x; } R; int g(int n, R *r) { return r->n ^= n; }@
    local int shared[4]; int i = id, a[4] = { 1, id }, *p = a; uint u = 7; long l = -5; int4 v = vload4(1, in) + id;
    float x = f[id] + 1; float3 w = (float3)(x, 0.7f, -3); R s = { 2, 0.5f }, t = s;
    ${body.join("\n")}
    out[id] ^= i + u + l + v.x + a[1] + s.n; f[id] = x + w.x + t.x;`;

const kernels = fc.array(fc.noBias(statements), { minLength: 2, maxLength: 5 }).map(kernelOf);

test("random kernels give the same result or fault in both tiers", () => {
  const counts = { generated: 0, bailedOut: 0, faults: 0 };
  const property = fc.property(kernels, pick("", "", ...FLOAT_MODES), fc.boolean(), (code, options, isLocal) => {
    const { result, shares } = expectSame(isLocal ? code : code.replace("local int", "int"), { options, once: true });
    if (result.status === "fault") counts.faults++;
    else if (result.status === "ok") counts[shares[0] === 1 ? "generated" : "bailedOut"]++;
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  expect(Math.min(...Object.values(counts))).toBeGreaterThan(2);
});

/** Starts each block of statements with so many that what follows is outlined with them, or just after them. */
const lengthened = (code, count) =>
  code.replace(/\{ (?=[^{}]*;)(?!case|int n; float)/g, `{ ${"{ int z = 1; }".repeat(count)}`);

test.each([
  "int g(int n) { for (int i = 0; i < 9; i++) { if (i == n) return i + 5; n--; } return n; }@ out[id] = g(id);",
  "float2 g(float x) { if (x > 0.35f) { return x * 1.1f; } x += 1; return (float2)(x, 2); }@ f[id] = g(f[id]).x;",
  "int n = 0; for (int i = 0; i < 9; i++) { n++; if (i & 1) { continue; } if (i > id) { break; } n += 9; } out[id] = n;",
  "int n = 0; switch (id) { case 1: { n = 3; break; } case 2: { return; } default: { n--; } } out[id] = n;",
  "int2 n; { n.x = id; } { n.y = 1; } global int *p = out; { p += n.x; } *p = n.y;",
  `float x = f[id]; for (int i = 0; i < 2; i++) { x = x * 1.1f + 1; ${BARRIER} { x += 0.1f; } ${BARRIER} } f[id] = x;`,
])("outlined statements have the closures' result: %s", (code) => {
  const sources = spyOnSources();
  for (let count = 20; count <= 45; count += 5) {
    const { result, shares } = expectSame(lengthened(code, count), { once: true });
    expect([result.status, shares]).toEqual(["ok", [1]]);
  }
  expect(sources.at(-1)).toMatch(/=function\([^)]*\)\{let v\d+=-1;/);
});

test("random long kernels give the same result or fault in both tiers", () => {
  const property = fc.property(kernels, fc.integer({ min: 20, max: 45 }), (code, count) => {
    expectSame(lengthened(code, count), { once: true });
  });
  fc.assert(property, { seed: 2, numRuns: 30 });
});

test("barriers after outlined statements are still told apart", () => {
  const code = `void g() { ${BARRIER} }@ if (id & 1) { g(); } else { g(); }`;
  expect(expectSame(lengthened(code, 45)).result.fault.kind).toBe("barrier-divergence");
});

test.each(["closures", "generated"])(
  "a run that finds bounds and faults at once misses none of either, in %s",
  (tier) => {
    const counts = { one: 0, two: 0, faults: 0 };
    const property = fc.property(kernels, fc.boolean(), (code, isLocal) => {
      const launch = launchOf(isLocal ? code : code.replace("local int", "int"), GROUPS);
      const resultOf = (how) => runIn(tier, () => interpret(requestFor(launch, { maxSteps: 20_000, ...how })));
      const [{ result, shares }, plain] = [resultOf({ skipSamples: true }), resultOf({ once: true }).result];
      if (result.status !== "ok") {
        expect(result).toEqual(plain);
        counts.faults++;
        return;
      }
      const { stored, hasUntriedChoices, alternatives, ...expected } = plain;
      expect(result).toMatchObject(expected);
      const whole = resultOf({}).result;
      const boundsOf = ({ bounds }) => bounds?.buffers.filter(Boolean) ?? [];
      if (whole.status === "ok") expect(boundsOf(result)).toEqual(boundsOf(whole));
      counts[shares.length === 1 ? "one" : "two"]++;
    });
    fc.assert(property, { seed: 3, numRuns: 30 });
    expect(Math.min(...Object.values(counts))).toBeGreaterThan(0);
  },
);

test.each([
  ["data-race", "f[0] = sqrt(f[id + 1]);"],
  ["data-race", `local float l[4]; l[id & 3] = f[id] / 3; f[id] = l[0];`],
  ["uninitialized", "float x; if (sqrt(f[id] * f[id]) < f[id]) x = 1; out[id] = x > 0;"],
  ["out-of-bounds", "out[id] = in[(int)sqrt(256.0f + 0 * f[id])];"],
  ["division-by-zero", "out[id] = 1 / ((int)sqrt(4.0f + 0 * f[id]) - 2);"],
])("a bounds run hides no %s: %s", (kind, code) => {
  expect(expectSame(code, { skipSamples: true }).result.fault.kind).toBe(kind);
});

const NOISE = Float32Array.from({ length: 16 }, (_, at) => 1.5 + Math.sin(at));
const floatArgs = () => [new Int32Array(16), new Int32Array(1), NOISE].map(buffer);

test.each([
  "float s = 0; for (int i = 0; i < 8; i++) s += f[id + i] * f[i]; o[id] = s;",
  "float a[2] = { f[id] * f[1], sqrt(f[id]) }; o[id] = clamp(a[0] + 0, 0.0f, 9.0f) - 8; o[id + 8] = a[1];",
  "o[id] = mix(f[id] / 3, f[1], 0.25f); o[id + 8] = fmax(sqrt(f[id] * f[id]) - f[id], 0.0f);",
  "float s = f[id] * f[1]; o[id] = f[2] - s * 0 - f[id] * f[3]; o[id + 8] = f[id] * 0.3f + sqrt(f[id]) * -7;",
  "o[id] = mad(f[id], f[1], f[2]); o[id + 8] = fabs(-f[id] / 3);",
  "float zero = f[id] * 0; o[id] = fmin(zero, -zero) + fmax(-zero, zero);",
  "float x = 1 / (sqrt(f[id]) - sqrt(f[id]) + 1e-9f); o[id + 8] = f[id] / 3; o[id] = cross((float3)(f[id], 2, x), (float3)(1, f[1], 0)).z;",
  "\n#pragma OPENCL FP_CONTRACT OFF\n@ o[id] = f[id] * f[1] + f[2]; o[id + 8] = exp(f[id]);",
])("generated code gives the closures' bounds and sources where no error is shared: %s", (code) => {
  const { result, shares } = expectSame(code.replaceAll("o[", "((global float *)out)["), { args: floatArgs() });
  expect(shares.slice(0, 2)).toEqual([1, 1]);
  expect(defined(result).bounds.buffers[0]).toBeDefined();
});

test.each(
  [
    "float s = 0; for (int i = 0; i < 8; i++) s += f[id + i] * f[i]; o[id] = s;",
    "float a[1] = { 0 }; for (int i = 0; i < 8; i++) { a[0] = -a[0] + f[id + i]; o[id] += f[i]; } o[id + 8] = a[0];",
    "float s = 1; for (int i = 0; i < 8; i++) s = mad(f[id + i], f[i], s); o[id] = s; o[id + 8] = fma(id, 2.0f, 0.25f);",
    "o[id] = exp(f[id]) + pow(f[id], 0.45f); o[id + 8] = id & 1 ? log(f[id]) : sin(f[id]) + pown(f[id], 3);",
    "o[id] = f[id] - f[id]; o[id + 8] = id & 1 ? convert_float(id - 1) : -(float)id;",
    "o[id] = id * 0.5f + 3; o[id + 8] = fmax(f[id] + f[0] + f[1], 0.0f) + sqrt(f[id]);",
    "o[id] = f[id] / f[1] * 0 + floor(f[id] + 1); o[id + 8] = f[id] + 0.1 + f[2];",
  ].flatMap((code) => FLOAT_MODES.map((options) => [options, code])),
)("generated code gives the closures' bounds and sources with %s: %s", (options, code) => {
  const { shares } = expectSame(code.replaceAll("o[", "((global float *)out)["), {
    args: floatArgs(),
    options,
    skipSamples: true,
  });
  expect(shares).toEqual([1]);
});

test.each([
  "o[id] = -x;",
  "o[id] = 1 / x;",
  "o[id] = atan(x);",
  "o[id] = fabs(x) > 1;",
  "out[id] = convert_int_sat(x);",
  "o[id] = f[id] * 1e30f * 1e30f;",
  "o[id] = native_exp(f[id]) + x;",
])("generated code promises nothing of an infinity under finite math: %s", (code) => {
  const source = `float x = as_float(0x7f800000); o[id + 8] = f[id] / 3; ${code}`.replaceAll(
    "o[",
    "((global float *)out)[",
  );
  expect(boundOf(expectSame(source, { args: floatArgs(), options: "-cl-finite-math-only" }).result, 0)).toBeUndefined();
});

test("a vector built-in that gives zeros has the same samples in both tiers", () => {
  const code = `float4 v = mad(vload4(id & 1, f), (float4)(0, 0.7f, 0, 0.3f), (float4)(0, -0.07f, 0, -0.09f));
    vstore4(v + (sqrt(f[id] * f[id]) < f[id]), id & 3, (global float *)out);`;
  const setup = { global: [4], local: [4], options: "-cl-no-signed-zeros" };
  const { result, expected } = inBothTiers(code, setup);
  expect(result.alternatives.length).toBeGreaterThan(6);
  expect(result.alternatives).toEqual(expected.alternatives);
});

test("a value that outlives the ring of affine forms keeps its bound", () => {
  const code = `float step = f[0] / 7, x = f[1] / 3;
    for (int i = 0; i < 30000; i++) x = x - 0.5f * x + f[i & 7] / 3;
    ((global float *)out)[0] = x + step - step; ((global float *)out)[1] = step * 3;`;
  const { result, expected, shares } = inBothTiers(code, {
    args: floatArgs(),
    global: [1],
    local: [1],
    maxSteps: 1e6,
    skipSamples: true,
  });
  expect(shares).toEqual([1]);
  for (const at of [0, 1]) expect(boundOf(result, at)).toEqual(boundOf(expected, at));
});

test("wherever the ring of affine forms wraps, the form of no error stays empty", () => {
  for (let offset = 0; offset < 6; offset++) {
    forms.resetForms();
    for (let count = 0; count < offset; count++) forms.combined(0, forms.NO_ERROR, 0, forms.NO_ERROR, 1);
    for (let count = 0; count < 250_000; count++) forms.independent(1, 2);
    expect([forms.shiftOf, forms.radiusOf, forms.newestFactor].map((read) => read(forms.NO_ERROR))).toEqual([0, 0, 0]);
  }
});

const OPEN = "sqrt(f[id] * f[id]) < f[id]";

test.each([
  "float s = sqrt(f[id]); o[id] = s - s;",
  "float s = sqrt(f[id]), t = s * 100; o[id] = (t + 1) - s * 99;",
  "typedef struct { float x; } R;@ float s = sqrt(f[id]); R r = { s - s }; ((global R *)out)[id] = r;",
  "float a[2] = { f[id] / 3 }; a[1] = -a[0]; o[id] = a[0] + a[1]; o[id + 8] = a[0] * 0.5 + a[1];",
  `local float l[4]; float s = l[id & 3] = exp(f[id]); ${BARRIER} o[id] = l[id & 3] - s; o[id + 8] = l[0] - s;`,
  "float x = f[id]; for (int i = 0; i < 30; i++) x = x - 0.9f * x + f[i & 7] / 7; o[id] = x;",
  "float3 v = vload3(0, f + id) / 3; o[id] = dot(v, cross(v, v.zxy)); o[id + 8] = length(v) * normalize(v).x - v.x;",
  "float s = f[id] / 3; o[id] = sin(s) - s; o[id + 8] = fma(s, f[1], -s) - distance((float2)(s, 1), (float2)(0, s));",
])("errors that cancel get the closures' bounds in generated code: %s", (code) => {
  const { result, expected, shares } = inBothTiers(code.replaceAll("o[", "((global float *)out)["), {
    args: floatArgs(),
  });
  expect(shares.slice(0, 2)).toEqual([1, 1]);
  expect(result.buffers).toEqual(expected.buffers);
  for (let at = 0; at < 16; at++) {
    const [own, wanted] = [boundOf(result, at), boundOf(expected, at)];
    for (const end of [0, 1])
      expect(Math.abs(own[end] - wanted[end])).toBeLessThanOrEqual(0.35 * (wanted[1] - wanted[0]));
  }
});

test.each([
  `float x = 1, y = 2; if (${OPEN}) x = 3; o[id] = x * 2; o[id + 8] = y;`,
  `int a[2] = { 1, 2 }; if (id < 9 && ${OPEN}) { int n = a[0]; n++; } else a[0]++; *(global int2 *)&o[2 * id] = 0;`,
  `typedef struct { int n; float x; } R;@ R r = { 1, 2 }; if (${OPEN}) r.n = 5; ((global R *)out)[id] = r;`,
  `typedef struct { int n; float x; } R;@ R r = { 1, 2 }; if (${OPEN}) r.n = 5; if (${OPEN} || r.n) r.x = r.n; o[id] = r.x;`,
  `void set(float *p) { *p = 4; } void g(float *p, global float *f, int id) { if (${OPEN}) set(p + 1); }@
    float a[2] = { 1, 2 }; g(a, f, id); o[id] = a[1];`,
  "float s = sqrt(f[id]), x = 1 / (s - sqrt(f[id]) + 1e-9f), y = 1; if (x > 0) y = sin(x); o[id] = y; o[id + 8] = dot((float2)x, 1);",
  ...["x, y, x, 1", "1, x, y, 2", "y, 1, 2, x"].map(
    (lanes) => `float x = 1 / (sqrt(f[id]) - sqrt(f[id]) + 1e-9f), y = 1 / (exp(f[id]) - exp(f[id]) + 1e-9f);
      if (id < 4) vstore4(cross((float4)(${lanes}), (float4)(f[id], 2, id & 1 ? x : 3, 4)), id, &o[0]);`,
  ),
])("generated code takes the bound from what an open branch may change: %s", (code) => {
  const { result, expected, shares } = inBothTiers(code.replaceAll("o[", "((global float *)out)["), {
    args: floatArgs(),
  });
  expect(shares.slice(0, 2)).toEqual([1, 1]);
  expect(result).toEqual(expected);
});

test.each([
  `o[id] = ${OPEN};`,
  `if (${OPEN}) o[id] = 1;`,
  `int n = 0; if (${OPEN}) n = 1; out[id] = n;`,
  `int a[1] = { 0 }; if (${OPEN}) a[0] = 1; out[id] = a[0];`,
  `float x = 0; for (int i = 0; i < 2; i++) { if (${OPEN}) break; x++; } o[id] = x;`,
  `void set(global float *p) { *p = 1; }@ global float *p = &o[id]; if (${OPEN}) set(p);`,
])("other open tests are left to the closures: %s", (code) => {
  const { shares } = expectSame(code.replaceAll("o[", "((global float *)out)["), { args: floatArgs() });
  expect(shares.slice(0, 2)).toEqual([1, 0]);
});

test.each(["", ...FLOAT_MODES])(
  "in random kernels, a generated bound is much the same as the closures' %s",
  (options) => {
    let compared = 0;
    const property = fc.property(fc.noBias(fc.tuple(floats, floats)), ([first, second]) => {
      const code = kernelOf([`x = ${first}; ((global float *)out)[id] = x - ${second}; return;`]);
      const { expected, result } = inBothTiers(code.replace("local int", "int"), { options });
      expect(result.status).toBe(expected.status);
      if (result.status !== "ok") return;
      expect([result.buffers, result.ignoreMask]).toEqual([expected.buffers, expected.ignoreMask]);
      for (let at = 0; at < 8; at++) {
        const [own, wanted] = [boundOf(result, at), boundOf(expected, at)];
        expect(own === undefined).toBe(wanted === undefined);
        if (!own || Object.is(own[0], own[1])) expect(own).toEqual(wanted);
        else {
          const step = 2 ** -23 * Math.abs(own[0]);
          expect(own[0] <= wanted[0] + step && own[1] >= wanted[1] - step).toBe(true);
          expect(own[1] - own[0]).toBeLessThanOrEqual(2 * (wanted[1] - wanted[0] + step));
          compared++;
        }
      }
    });
    fc.assert(property, { seed: 2, numRuns: 20 });
    expect(compared).toBeGreaterThan(10);
  },
);

test.each(["FLOAT", "UNORM_INT8"])("a filter on %s images has the same result and bounds in both tiers", (channel) => {
  const image = (data) => ({ kind: "image", size: [4, 2], order: "RGBA", channel, data });
  const values = Array.from({ length: 32 }, (_, at) => 37 * at + 5);
  const data = channel === "FLOAT" ? new Uint8Array(Float32Array.from(values).buffer) : Uint8Array.from(values);
  const source = `constant sampler_t S = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t a, write_only image2d_t b) {
      int2 p = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(b, p, 0.3f * read_imagef(a, S, p - 1) + 0.6f * read_imagef(a, S, convert_float2(p) + 1.5f).y);
    }`;
  const args = [image(data), image(new Uint8Array(data.length))];
  expect(expectSame("", { source, args, global: [4, 2], local: [2, 2] }).shares.slice(0, 2)).toEqual([1, 1]);
});

test.each([
  ["(float4)(p.x + p.w, p.w * 1e30f, p.w * p.z, p.w)", {}],
  ...["", ...FLOAT_MODES].map((options) => ["p", { options, skipSamples: true }]),
  [
    "1e30f * (p.w - (float4)(fmax(p.w, -1), fmin(1, p.w), clamp(p.w, -1.0f, 1.0f), max(p.w, -p.y)))",
    { skipSamples: true },
  ],
])("a denormal channel of an image keeps the closures' bound: %s, %j", (colour, setup) => {
  const image = (data) => ({ kind: "image", size: [2, 1], order: "RGBA", channel: "FLOAT", data });
  const source = `kernel void k(read_only image2d_t a, write_only image2d_t b) {
    float4 p = read_imagef(a, (int2)(get_global_id(0), 0));
    write_imagef(b, (int2)(get_global_id(0), 0), ${colour});
  }`;
  const pixels = Float32Array.of(0, 2, 3, 3e-41, 1e-37, 2, 1e30, -3e-41);
  const args = [image(new Uint8Array(pixels.buffer)), image(new Uint8Array(32))];
  expect(
    expectSame("", { source, args, global: [2], local: [1], ...setup }).shares[setup.skipSamples ? 0 : 1],
  ).toBeGreaterThan(0);
});

test("only a long launch goes over to generated code, after its first work-group", () => {
  const shareOf = (iterations) => {
    const code = `for (int i = 0; i < ${iterations}; i++) out[id]++;`;
    return runIn("", () => interpret(requestFor(launchOf(code, GROUPS)))).shares;
  };
  expect([shareOf(10), shareOf(40_000)]).toEqual([[0], [0.5]]);
});

test("no name or text of the source is in the generated code", () => {
  const sources = spyOnSources();
  const code = `typedef struct { int zebra1; } zebra2; int zebra3(zebra2 zebra4) { return zebra4.zebra1; }@
    zebra2 zebra5 = { 'z' }; zebra6: out[id] = zebra3(zebra5); if (id > 99) printf("zebra7");`;
  const { shares } = expectSame(code);
  expect([shares, sources.length]).toEqual([[1], 1]);
  expect(sources[0]).not.toContain("zebra");
});
