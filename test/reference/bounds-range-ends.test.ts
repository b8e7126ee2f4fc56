// The bounds of results near the ends of a type's range, where a step underflows or overflows.
import { describe, expect, test } from "vitest";
import { boundOf, runOn } from "./support.js";
import { runIn } from "./tiers.js";

/** The least normal float, and its square root. */
const N = 2 ** -126;
const ROOT = 2 ** -63;
const [A, B] = ["vload2(0, f)", "vload2(1, f)"];

test("a denormal may be flushed", () => {
  expect(boundOf(runOn("o[0] = f[0] * f[0];", [2 ** -70]))).toEqual([-0, 2 ** -140]);
  expect(boundOf(runOn("o[0] = -f[0];", [2 ** -140]))).toEqual([-(2 ** -140), 0]);
});

describe.each(["closures", "generated"])("in %s", (tier) => {
  const boundIn = (code, floats, Elements?, setup?) =>
    boundOf(runIn(tier, () => runOn(code, floats, setup)).result, 0, Elements);

  test.each([
    ["mad(f[0], f[1], f[2])", [ROOT, ROOT / 2, 2 * N], 2 * N, 2.5 * N],
    ["fma(f[0], f[1], f[2])", [ROOT, ROOT / 2, -0.75 * N], -0.25 * N, 0.5 * N],
    ["fmax(f[0], f[1])", [N / 4, -N / 2], -N / 2, N / 4],
    ["nextafter(f[0], f[1])", [0, N / 2], 0, N],
  ])("%s of %j may flush any of its steps: %d to %d", (value, floats, low, high) => {
    expect(boundIn(`o[0] = ${value};`, floats).map((x) => x + 0)).toEqual([low, high]);
  });

  test.each([
    ["x - x * f[2]", N / 4],
    ["x / f[2] - x", -N / 4],
    ["(x + 0x1p-124f - x) * 0x1p124f", 1 + 1 / 16],
  ])("one operation of %s may flush `x` while another keeps it, and give %d", (value, mixed) => {
    const [low, high] = boundIn(`float x = f[0] * f[1]; o[0] = ${value};`, [ROOT, ROOT / 4, 4]);
    expect([low <= mixed, mixed <= high]).toEqual([true, true]);
  });

  test("a tiny value is flushed alike on both sides of one operation", () => {
    expect(boundIn("float w = exp(-f[0]); o[0] = 5; if (w != w) o[0] = 0;", [200])).toEqual([5, 5]);
    expect(boundIn("float e = (sqrt(f[0]) - 1) * 0x1p-51f; o[0] = sqrt(e * e) + 1;", [1])).toEqual([1, 1]);
  });

  test.each([
    ["half h[1]; h[0] = (half)(d * 0x1p8f); o[0] = vload_half(0, h) - d * 0x1p8f;", -(2 ** -15)],
    ["half h = (half)(d * 0x1p8f); o[0] = h != fmax(h, (half)-1);", 1],
    ["float t = (d + 0x1p-14f) * 0x1p-106f; o[0] = distance(t - 0x1p-120f, t) * 0x1p120f;", 1 + 2 ** -9],
    ["o[0] = normalize((float2)(d * 0x1p-106f, 0x1p-30f)).x * 0x1p76f - d;", -(2 ** -23)],
  ])("`%s` gives %d where the error `d` of a root is flushed", (code, flushed) => {
    const source = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n@ float d = sqrt(f[0]) - 1; ${code}`;
    const [low, high] = boundIn(source, [1]);
    expect([low <= flushed, flushed <= high]).toEqual([true, true]);
  });

  test("a conversion may flush a value that another keeps", () => {
    const code = "float x = f[0] * f[1]; double a = x, b = x; o[0] = (a - b) * 0x1p128;";
    expect(boundIn(code, [ROOT, ROOT / 4])).toEqual([-1, 1]);
  });

  test("a distance that is denormal only on a driver may be flushed", () => {
    const code = "o[0] = distance((float2)(sqrt(f[0]) * 0x1p-110f, 0), (float2)(f[1], 0));";
    expect(boundIn(code, [1, 2 ** -110 - 129 * 2 ** -133])[0] + 0).toBe(0);
  });

  test("under relaxed math, the direction of a vector that may be zero has no bound", () => {
    const code = "o[0] = normalize((float2)(sqrt(f[0]) - f[1], 0)).x;";
    const boundFor = (floats) => boundIn(code, floats, Float32Array, { options: "-cl-fast-relaxed-math" });
    expect([1 + 2 ** -23, 1.01].map((near) => boundFor([1, near]) !== undefined)).toEqual([false, true]);
  });

  test("a result has its allowance between two ends at which it is prescribed", () => {
    expect(boundIn("o[0] = exp(-1e6f * floor(sqrt(f[0])));", [1])[1]).toBeGreaterThan(1);
  });

  test("the allowance of `dot` grows with the square of an error that is far larger than its value", () => {
    const code = "float e = (sqrt(f[0]) - 1) * 0x1p50f; o[0] = dot((float2)(0, e), (float2)(e, 1));";
    // Three ULP of the root make 3 * 2 ** 27.
    expect(boundIn(code, [1])[1]).toBeGreaterThan(3 * 2 ** -23 * (3 * 2 ** 27) ** 2);
  });

  test("the length of a denormal has its allowance, although this run has a zero in its place", () => {
    const code = "float e = (sqrt(f[0]) - 1) * 0x1p-126f; o[0] = length((float2)(e, 0));";
    expect(boundIn(code, [1])[1]).toBeGreaterThanOrEqual((3 + 3) * 2 ** -149);
  });

  test.each([
    [`dot(${A}, ${B})`, [4 * ROOT, ROOT, 4 * ROOT, ROOT / 2], 16 * N, 12 * N],
    [`cross((float3)(0, ${A}), (float3)(0, ${B})).x`, [4 * ROOT, ROOT, ROOT / 2, 4 * ROOT], 16 * N, 12 * N],
    [`length(${A})`, [ROOT, 0.75 * ROOT], ROOT, 0.99 * ROOT],
    [`fast_length(${A})`, [ROOT, 0.75 * ROOT], ROOT, 0.99 * ROOT],
    [`distance(${A}, ${B})`, [4 * N, 2.75 * N, 2 * N, 2 * N], 2 * N, 1.99 * N],
    [`normalize(${A}).x`, [ROOT, 0.75 * ROOT], 1, 0.5],
  ])("%s of %j may lose a denormal term and give %d, but not %d", (value, floats, flushed, wrong) => {
    const [low, high] = boundIn(`o[0] = ${value};`, floats);
    expect([flushed, wrong].map((x) => low <= x && x <= high)).toEqual([true, false]);
  });

  test.each([
    ["f[0] + f[1] + f[2]", [5e-38, -4e-38, 3e-38], 5e-38, 8e-38],
    ["f[0] * f[1] + f[0] * f[2]", [1e30, -4e-38, 3e-38], 0, 1e-7],
  ])(
    "under relaxed math, %s of %j may flush another partial sum and give %d, but not %d",
    (value, floats, ...results) => {
      const [low, high] = boundIn(`o[0] = ${value};`, floats, Float32Array, { options: "-cl-fast-relaxed-math" });
      expect(results.map(Math.fround).map((x) => low <= x && x <= high)).toEqual([true, false]);
    },
  );

  test.each([
    ["f[0] - f[1] + f[2]", [3e38, 3e38, 3e38], [3e37, 3e37, 3e37]],
    ["f[0] * f[1] * f[2]", [2e30, 7e-11, 6e14], [2e30, 7e-11, 6e4]],
    ["atan2(f[0], f[1])", [-3e38, 7e37], [-3e17, 7e16]],
    ["atan2(f[0] * 1e300, 1e307)", [1e8], [1e7]],
    ["1e307 / (f[0] * 1e300)", [1e8], [1e7]],
  ])("under relaxed math, a step of %s may leave the range for %j, but not for %j", (value, outside, inside) => {
    const boundFor = (floats) =>
      boundIn(`o[0] = ${value};`, floats, Float32Array, { options: "-cl-fast-relaxed-math" });
    expect([outside, inside].map((floats) => boundFor(floats) !== undefined)).toEqual([false, true]);
  });

  test("a lane of a direction stays exact to a few ULP when its square is lost", () => {
    const [low, high] = boundIn(`o[0] = normalize(${A}).y * 0x1p30f;`, [2 ** -40, 2 ** -70]);
    expect([low > 0.99999, high < 1.00001]).toEqual([true, true]);
  });

  test("a vector whose squares all underflow keeps its length", () => {
    const [low, high] = boundIn(`o[0] = length(${A}) * 0x1p100f;`, [3 * 2 ** -100, 4 * 2 ** -100]);
    expect([low > 4.9999, high < 5.0001]).toEqual([true, true]);
  });

  test.each([
    [`fast_length(${A})`, [0.9 * ROOT, 0.9 * ROOT]],
    ["length((float2)(((sqrt(f[0]) - 1) * 0x1p20f + 1) * f[1], f[1]))", [1, 2.42e38]],
    [`normalize(${A}).x`, [3 * 2 ** -130, 3 * 2 ** -130]],
    ["dot((float2)((sqrt(f[0]) - 1) * f[1]), (float2)(f[2], -f[2]))", [1, 2 ** 90, 2 ** 62]],
    ["smoothstep(f[0], f[1], f[2])", [2 * N, 8 * N, 2.5 * N]],
    ["sqrt(f[0]) * f[1] + f[2]", [4, 2e38, -3e38]],
    ["sqrt(f[0]) * f[1] + f[2]", [4, 2e38, -Infinity]],
  ])("%s of %j has no bound", (value, floats) => {
    expect(boundIn(`o[0] = ${value};`, floats)).toBeUndefined();
  });

  test("the error of a tiny double reaches a length, although its square underflows", () => {
    const code =
      "double2 v = convert_double2((float2)(1, half_sqrt(f[0]) - 1)); o[0] = length(v * 0x1p-600) * 0x1p600 - 1;";
    expect(boundIn(code, [1])[1]).toBeGreaterThanOrEqual(2 ** -21);
  });

  test.each(["x", "sqrt(x * x)"])("a product of tiny doubles may be fused, with a factor of %s", (factor) => {
    const code = `double x = 1.5 * f[0], y = 0x1.0000000000003p-1022; *(global double *)out = ${factor} * y - 0x1.7ffffffffffffp-1022;`;
    // The sum is 5.5 least denormals, and the product rounds half of one away.
    const [low, high] = boundIn(code, [1], Float64Array).map((x) => x / Number.MIN_VALUE);
    expect([low <= 5, high >= 6, high - low < 32]).toEqual([true, true, true]);
  });
});
