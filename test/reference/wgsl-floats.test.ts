import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { boundOf, defined, ints, outOf } from "./support.js";
import { inBothTiers, run } from "./wgsl.js";

const SEEDED = { seed: 7, numRuns: 6 };
/** `x`, `y` and `z` come from a buffer, so nothing is folded. */
const compute = (expression, floats, type = "f32") =>
  run(`let x = f[0]; let y = f[1]; let z = f[2]; out[0] = ${expression};`, { type, floats: [...floats, 0, 0, 0] });
const rangeOf = (expression, ...floats) => boundOf(compute(expression, floats));
const ulpsFrom = (exact, range) => range.map((end) => (end - exact) / 2 ** (Math.floor(Math.log2(exact)) - 23));

describe("the accuracy table", () => {
  test.each([
    ["x / y", [3, 2], 1.5, 2, 3],
    ["inverseSqrt(x)", [0.36], 1 / Math.sqrt(Math.fround(0.36)), 1, 2],
    ["sqrt(x)", [2.25], 1.5, 6, 7],
    ["exp2(x)", [10.5], 2 ** 10.5, 23, 24],
    ["log(x)", [5], Math.log(5), 2, 3],
    ["atan(x)", [9], Math.atan(9), 4095, 4096],
    ["sin(x)", [1], Math.sin(1), 8191, 8192],
    ["f32(n[1] + 16777216)", [], 16777217, 0.5, 0.5],
  ])("%s of %j", (expression, floats, exact, least, most) => {
    const [low, high] = ulpsFrom(exact, rangeOf(expression, ...floats));
    for (const ulps of [-low, high]) expect(ulps).toSatisfy((found) => found >= least && found <= most);
  });

  test("a sum may round either way, and may be regrouped", () => {
    expect(rangeOf("x + y", 1, 1e-10)[1]).toBeGreaterThan(1);
    const [low, high] = rangeOf("x + y - x", 1e8, 1.1);
    expect(low <= 0 && high >= 1.1).toBe(true);
  });

  test.each([
    ["dot(vec3f(x, y, z), vec3f(1))", [5e-38, -4e-38, 3e-38], 5e-38],
    ["x * y + x * z", [1e30, -4e-38, 3e-38], 0],
    ["mix(x, y, z)", [3e-38, 2e-38, 0.5], 3e-38],
  ])("%s of %j may flush a step of another form, and give %d", (expression, floats, flushed) => {
    expect(rangeOf(expression, ...floats)).toSatisfy(
      ([low, high]) => low <= Math.fround(flushed) && Math.fround(flushed) <= high,
    );
  });

  test("a regrouped product or sum may overflow or underflow on the way", () => {
    expect(rangeOf("f32(f16(x) * f16(y) * f16(z))", 300.1, 0.1, 300.1)).toBeUndefined();
    expect(rangeOf("x - y + z", 3e38, 3e38, 3e38)).toBeUndefined();
    expect(rangeOf("x * y / z", 1e-30, 1e30, 1e20)[0]).toBeLessThanOrEqual(0);
    expect(rangeOf("f32(f16(x) * f16(y) * f16(z))", 30.1, 0.1, 30.1)[0]).toBeGreaterThan(89);
  });

  test("small whole numbers, literals and copies are exact", () => {
    expect(rangeOf("floor(x * y + z * 0.5) + abs(min(x, -y))", 0, 7, 9)).toEqual([11, 11]);
    expect(defined(compute("select(0.1, x, y > 1)", [1e-40, 0])).bounds).toBeUndefined();
    expect(rangeOf("length(vec2(x)) + sqrt(x)", 0)).toEqual([0, 0]);
  });

  test("a denormal may be flushed", () => expect(rangeOf("x * y", 1e-40, 1e30)[0]).toBeLessThanOrEqual(0));

  test("mix may be computed from the difference", () => expect(rangeOf("mix(x, y, z)", 1e8, 1, 1)[0]).toBeLessThan(0));

  test("a concrete const-expression is as free as at run time, and an f16 literal may round either way", () => {
    expect(boundOf(run("const K = sin(1f); # out[0] = K;", { type: "f32" }))).toEqual(rangeOf("sin(x)", 1));
    const [low, high] = rangeOf("f32(vec2h(0.3, 0.125)[n[0]])");
    expect(low <= 0.2998046875 && high >= 0.300048828125).toBe(true);
    expect(rangeOf("f32(abs(0.125h + f16(x)))", 0)[0]).toBeCloseTo(0.125, 3);
  });

  test.each([
    ["const K = u32(tanh(0.3f) * 1e9); # out[0] = K;", 291312608],
    ["out[0] = pack2x16float(vec2(0.7, 0));", 0x3999],
    ["out[0] = pack4x8unorm(vec4(0.5, 0, 0, 0));", 127],
    ["out[0] = bitcast<u32>(-0.0);", 0],
    ["out[0] = u32(f32(0.7h) * 2048);", 1433],
    ["override H: f16; # out[0] = u32(H);", 0, "-DH=0.9999"],
  ])("so is what a constant makes of a float: %s", (code, legal, options = "") => {
    const result = inBothTiers(code, { type: "u32", options }).result;
    const [low, high] = boundOf(result, 0, Uint32Array) ?? [0, 2 ** 32];
    // The bits of a float keep the float's bound, in which -0 is the lower end.
    expect(Math.min(low, high) <= legal && legal <= Math.max(low, high)).toBe(true);
  });

  test("but a constant that passes only through small exact floats is exact", () => {
    expect(boundOf(run("const N = 256; # out[0] = i32(log2(f32(N)));"), 0, Int32Array)).toEqual([8, 8]);
  });

  test.each([
    ["sin(x)", [4]],
    ["y / x", [2 ** 127, 1]],
    ["atan2(x, y)", [1, 0]],
    ["determinant(mat2x2(x, y, z, x))", [0.1, 0.2, 0.3]],
  ])("%s of %j has no bound", (expression, floats) => {
    expect(defined(compute(expression, floats)).ignoreMask[0][0]).toBe(2);
  });

  test.each([
    ["x * x", [1e30]],
    ["min(1 / x, 1)", [0]],
    ["sqrt(x)", [-1]],
    ["x / x", [1e-40]],
    ["atan2(x, y)", [0, 1]],
    ["f32(f16(x))", [1e5]],
    ["f32(f16(n[1] * 100000))", []],
    ["f32(i32(x))", [Number.NaN]],
    ["tanh(x)", [100]],
    ["ldexp(x, n[15] * 9)", [1e-30]],
    ["normalize(vec2(x)).x", [0]],
    ["bitcast<f32>(n[1] * 0x7f800000)", []],
  ])("%s of %j is indeterminate", (expression, floats) => {
    expect(defined(compute(expression, floats)).ignoreMask[0][0]).toBe(1);
  });

  test("select drops an indeterminate value, and spans both where its condition is open", () => {
    expect(rangeOf("select(1 / x, 5, x == 0)", 0)).toEqual([5, 5]);
    expect(rangeOf("select(3f, 5f, sqrt(x) < 2)", 4)).toEqual([3, 5]);
  });

  test("the bits of a zero may have either sign", () => {
    const { alternatives } = defined(compute("bitcast<i32>(x) >> 31", [0], "i32"));
    expect(alternatives.map(({ buffers }) => ints(buffers[0])[0])).toContain(-1);
  });
});

describe("a branch that may go either way", () => {
  const OPEN = "sqrt(f32(n[4])) < 2";
  test.each([
    `out[0].x = 1; if ${OPEN} { out[0].y = 2; }`,
    `var<private> p: f32; fn change() { p = 1; } # if ${OPEN} { change(); } out[0] = vec2(0, p);`,
    `fn change(p: ptr<function, vec2f>) { p.y = 1; } # var v: vec2f; if ${OPEN} { change(&v); } out[0] = v;`,
    `var k = 0f; loop { k += 1; continuing { break if k > 3 || !(${OPEN}); } } out[0] = vec2(0, k);`,
    `fn g() -> array<f32, 1> { if ${OPEN} { return array(1); } return array(2); } # out[0] = vec2(0, g()[0]);`,
  ])("leaves no bound in %s", (code) => expect(boundOf(run(code, { type: "vec2f" }), 1)).toBeUndefined());

  test.each([
    "let v = vec2f(1, 2); out[0].y = v[i];",
    "var v: vec2f; v[i] = 1; out[0] = v;",
    "out[0].y = (vec2(f[1], 2) * 2).yx[i];",
    "out[0][i] = 1;",
    "var a = array(vec2f(1, 2)); out[0].y = a[0][i];",
  ])("as an index leaves no bound in %s", (code) => {
    const result = run(`let i = u32(${OPEN}); ${code} out[1].x = 7;`, { type: "vec2f" });
    expect(boundOf(result, 1)).toBeUndefined();
    expect(defined(result).bounds.sources).toHaveLength(1);
  });

  test("keeps the bounds of the other elements", () => {
    const code = `const ROW = 2; # out[id + 2] = 3; workgroupBarrier(); if ${OPEN} { out[i32(gid.y) * ROW + i32(gid.x)] = 1; }`;
    const result = run(code, { type: "f32", size: 2 });
    expect([1, 2].map((index) => boundOf(result, index))).toEqual([undefined, [3, 3]]);
  });

  test("keeps the bound of what its calls only read", () => {
    const code = `var<private> p = 3f; fn g() -> f32 { return p; } # var k = 0f; if ${OPEN} { k = g(); } out[0] = p;`;
    expect(boundOf(run(code, { type: "f32" }))).toEqual([3, 3]);
  });
});

describe("beside the checker's own evaluation of constants", () => {
  const vector = (lanes) => `vec4(${lanes.join(", ")})`;
  const FLOATS = [
    ..."abs acos asin asinh atan atanh ceil cos cosh degrees exp exp2 floor fract normalize radians round saturate sign sin sinh tan tanh trunc"
      .split(" ")
      .map((name) => `${name}(x)`),
    ..."inverseSqrt log log2 sqrt".split(" ").map((name) => `${name}(abs(x))`),
    ..."atan2 max min reflect step".split(" ").map((name) => `${name}(x, y)`),
    ..."faceForward fma mix".split(" ").map((name) => `${name}(x, y, z)`),
    ..."acosh(1 + abs(x)); pow(abs(x), y); smoothstep(y, y + 1, x); clamp(x, -abs(y), abs(z)); x * 9 % y; modf(x * 9).fract".split(
      "; ",
    ),
    ..."frexp(x).fract; refract(x, y, z.x); vec4(cross(x.xyz, y.xyz), dot(x, y)); vec4(length(x), distance(x, y), 0, 0)".split(
      "; ",
    ),
    ..."mat4x4(x, y, z, x) * y; y * mat4x4(x, y, z, x); (transpose(mat4x4(x, y, z, x)) * mat4x4(y, z, x, x))[1]".split(
      "; ",
    ),
  ];
  const INTEGERS = [
    ..."abs countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit reverseBits sign"
      .split(" ")
      .map((name) => `${name}(x)`),
    ..."extractBits(x, u32(y.x) % 16, u32(y.y) % 17); insertBits(x, z, u32(y.x) % 16, u32(y.y) % 17); x * y + z; x >> (vec4u(y) % 32)".split(
      "; ",
    ),
    ..."vec4i(firstLeadingBit(vec4u(x))); vec4i(extractBits(vec4u(x), 3, 9)); unpack4xI8(u32(x.x)); vec4i(unpack4xU8(u32(x.x)))".split(
      "; ",
    ),
    "vec4i(vec4(pack4xI8(x), pack4xI8Clamp(x / 9999999), pack4xU8(vec4u(x)), pack4xU8Clamp(vec4u(x) >> vec4(23))))",
    "vec4(dot(x, y), dot4I8Packed(u32(x.x), u32(y.x)), i32(dot4U8Packed(u32(x.x), u32(y.x))), 0)",
  ];
  const twelve = (lane) => fc.array(lane, { minLength: 12, maxLength: 12 });
  /** Each expression, once on constants and once on variables. */
  function bothWays(expressions, lanes, type, suffix) {
    const values = [0, 4, 8].map((start) => vector(lanes.slice(start, start + 4).map((lane) => suffix(lane))));
    const stores = expressions.map((expression, index) => `out[${index}] = ${expression};`).join(" ");
    const declare = (keyword) => [..."xyz"].map((name, index) => `${keyword} ${name} = ${values[index]};`).join(" ");
    return ["const", "var"].map((keyword) =>
      run(`${declare(keyword)} ${stores}`, { type, words: 4 * expressions.length }),
    );
  }

  test("each float lies within a narrow bound", () => {
    const lane = fc.integer({ min: -900, max: 900 }).map((n) => Math.fround(n / 1000 + 0.0003));
    fc.assert(
      fc.property(twelve(lane), (lanes) => {
        const [folded, result] = bothWays(FLOATS, lanes, "vec4f", String).map(defined);
        const exact = new Float32Array(folded.buffers[0].buffer);
        const ranges = [...exact.keys()].map((index) => boundOf(result, index));
        const outside = ranges.flatMap((range, index) =>
          range && (exact[index] < range[0] || exact[index] > range[1]) ? FLOATS[index >> 2] : [],
        );
        expect(outside).toEqual([]);
        const narrow = ranges.filter((range) => range && range[1] - range[0] < 0.005 * Math.max(1, Math.abs(range[0])));
        expect(narrow.length).toBeGreaterThan(0.95 * ranges.length);
      }),
      SEEDED,
    );
  });

  test("each integer is the same", () => {
    fc.assert(
      fc.property(twelve(fc.integer()), (lanes) => {
        const [folded, result] = bothWays(INTEGERS, lanes, "vec4i", (lane) => `i32(${lane})`);
        expect(outOf(result, Infinity)).toEqual(outOf(folded, Infinity));
      }),
      { ...SEEDED, numRuns: 20 },
    );
  });
});
