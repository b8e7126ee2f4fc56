import { describe, expect, test } from "vitest";
import { boundOf, buffer, CL2, GROUP, outOf, run, runOn } from "./support.js";
import { runIn } from "./tiers.js";

const RELAXED = { options: "-cl-fast-relaxed-math" };
const OFF = "#pragma OPENCL FP_CONTRACT OFF\n@";
/** The distance between floats from 1 to 2. */
const ULP = 2 ** -23;
/** Its square is 1 + 2^-11 + 2^-24, which rounds to `SQUARE`. */
const X = 1 + 2 ** -12;
const SQUARE = 1 + 2 ** -11;

describe("fusing", () => {
  test.each([
    ["o[0] = f[0] * f[0] - f[1];", "fusing"],
    ["float p = f[0] * f[0]; o[0] = p - f[1];", "fusing-across-statements"],
    ["float p[2] = {0, f[0] * f[0]}; o[0] = p[1] - f[1];", "fusing-across-statements"],
    ["float square(float x) { return x * x; }@ o[0] = square(f[0]) - f[1];", "fusing-across-statements"],
  ])("%s spans the unfused and the fused result", (code, kind) => {
    const result = runOn(code, [X, SQUARE]);
    expect(boundOf(result)).toEqual([0, 2 ** -24]);
    expect(result.bounds.sources).toMatchObject([{ kind }]);
  });

  test.each(["p - 0", "0 + p", "-(0 - p)", "p * 1", "p / 2 * 2", "(float)(double)p"])(
    "a product may still be fused after %s, which a compiler folds",
    (same) => {
      const [low, high] = boundOf(runOn(`float p = f[0] * f[0], q = ${same}; o[0] = q - f[1];`, [X, SQUARE]));
      expect([low <= 0, high >= 2 ** -24]).toEqual([true, true]);
    },
  );

  test.each([
    ["float", 23, "closures"],
    ["float", 23, "generated"],
    ["double", 52, "closures"],
  ])("what a product loses decides a tie in a sum of %ss, with %i bits, in %s", (type, bits, tier) => {
    const code = `${type} a = 1 + (${type})f[0], b = (1 - (${type})f[0]) * f[1]; ((global ${type} *)out)[0] = a * b + a;`;
    const { result } = runIn(tier, () => runOn(code, [2 ** -bits, 2 ** -bits / 2]));
    const bound = boundOf(result, 0, type === "float" ? Float32Array : Float64Array);
    expect(bound).toEqual([1 + 2 ** -bits, 1 + 2 * 2 ** -bits]);
  });

  test.each(["closures", "generated"])("a tiny term decides a tie in a product, in %s", (tier) => {
    const { result } = runIn(tier, () => runOn("o[0] = f[0] * f[0] + f[1];", [X, 2 ** -70]));
    expect(boundOf(result)).toEqual([SQUARE, SQUARE + ULP]);
  });

  test("a product of doubles may still be fused after a division by a power of two", () => {
    const code = "double x = 1 + f[0] * 1.0, p = x * x; o[0] = p / 2 - (0.5 + f[0]);";
    expect(boundOf(runOn(code, [2 ** -30]))).toEqual([0, 2 ** -61]);
  });

  test("FP_CONTRACT OFF excludes the fused result, unless -cl-mad-enable is given", () => {
    const code = `${OFF} o[0] = f[0] * f[0] - f[1];`;
    expect(boundOf(runOn(code, [X, SQUARE]))).toEqual([0, 0]);
    expect(boundOf(runOn(code, [X, SQUARE], { options: "-cl-mad-enable" }))).toEqual([0, 2 ** -24]);
  });

  test.each([
    ["clang fp contract(off)", [0, 0]],
    ["OPENCL FP_CONTRACT OFF\n#pragma clang fp contract(fast)", [0, 2 ** -24]],
  ])("#pragma %s decides on fusing", (pragma, bound) => {
    expect(boundOf(runOn(`#pragma ${pragma}\n@ o[0] = f[0] * f[0] - f[1];`, [X, SQUARE]))).toEqual(bound);
  });

  test.each(["clang fp reassociate(on)", "float_control(precise, off)"])("#pragma %s allows regrouping", (pragma) => {
    const [low, high] = boundOf(runOn(`#pragma ${pragma}\n@ o[0] = f[0] + 1000 - 1000;`, [1 + ULP]));
    expect([low <= 1, high >= 1 + ULP]).toEqual([true, true]);
  });

  test("either of two products may be fused", () => {
    expect(boundOf(runOn("o[0] = f[0] * f[0] - f[1] * f[1];", [X, X]))).toEqual([-(2 ** -24), 2 ** -24]);
  });

  test("a product that reaches no sum is exact, and so is fma", () => {
    const result = runOn("o[0] = f[0] * f[0]; o[1] = fma(f[0], f[0], -f[1]);", [X, SQUARE]);
    expect(boundOf(result, 0)).toEqual([SQUARE, SQUARE]);
    expect(boundOf(result, 1)).toEqual([2 ** -24, 2 ** -24]);
  });
});

describe("accuracy", () => {
  test.each([
    ["sqrt(f[0])", [2.25], 3, {}],
    ["sqrt(f[0])", [2.25], 4, { embedded: true }],
    ["pow(f[0], f[1])", [2.25, 0.5], 16, {}],
    ["half_sqrt(f[0])", [2.25], 8192, {}],
    ["native_sqrt(f[0])", [2.25], 10, { unboundedUlps: 10 }],
    // 2.5 ULP, rounded.
    ["f[0] / f[1]", [4.5, 3], 2, {}],
  ])("%s of %j is within %d ULP of 1.5 under %j", (value, floats, ulps, setup) => {
    expect(boundOf(runOn(`o[0] = ${value};`, floats, setup))).toEqual([1.5 - ulps * ULP, 1.5 + ulps * ULP]);
  });

  test("a sqrt that is 30 ULP off stays outside the bound through later arithmetic", () => {
    const [low, high] = boundOf(runOn("o[0] = sqrt(f[0]) * 3 - 4;", [2.25]));
    const resultFor = (ulps) => (1.5 + ulps * ULP) * 3 - 4;
    expect([-30, -3, 3, 30].map(resultFor).map((x) => low <= x && x <= high)).toEqual([false, true, true, false]);
  });

  test("an error that two values share cancels", () => {
    const width = (code) => boundOf(runOn(code, [2.25])).reduce((low, high) => high - low);
    expect(width("o[0] = half_sqrt(f[0]) - half_sqrt(f[0]);")).toBeGreaterThanOrEqual(4 * 8192 * ULP);
    expect(width("float s = half_sqrt(f[0]); o[0] = s - s;")).toBeLessThanOrEqual(2 * ULP);
  });

  test("the error of a result that underflows, or of a tiny double, is still allowed", () => {
    expect(boundOf(runOn("o[0] = exp(f[0]);", [-104]))).toEqual([0, 3 * 2 ** -149]);
    const [low, high] = boundOf(runOn("*(global double *)out = exp((double)f[0]);", [-400]), 0, Float64Array);
    expect([low < Math.exp(-400), high > Math.exp(-400)]).toEqual([true, true]);
  });

  test("a bound holds the maximum of a function between the ends of its argument", () => {
    expect(boundOf(runOn("o[0] = sin(half_sqrt(f[0]));", [(Math.PI / 2) ** 2]))[1]).toBeGreaterThanOrEqual(1);
    expect(boundOf(runOn("o[0] = sin(f[0] / f[1]);", [3, 1e-19]))).toBeUndefined();
  });

  test.each([
    ["f[0] / f[1]", [1, 2 ** 63], [1, 2 ** 62]],
    ["sin(f[0])", [3.2], [3.1]],
    ["normalize((float2)f[0]).x", [0], [1]],
    ["fast_normalize((float2)f[0]).x", [0], [1]],
  ])("under relaxed math, %s has no bound for %j, and has one for %j", (value, outside, inside) => {
    const code = `o[0] = ${value};`;
    expect(boundOf(runOn(code, outside, RELAXED))).toBeUndefined();
    expect(boundOf(runOn(code, inside, RELAXED))).toBeDefined();
    expect(boundOf(runOn(code, outside))).toBeDefined();
  });

  test.each(["closures", "generated"])("a vector of zeros of either sign has a length of zero, in %s", (tier) => {
    const code = "float3 d = (float3)f[0] - f[0]; o[0] = sqrt(dot(d, d)); o[1] = length(d) + cross(d, d).x;";
    const { result } = runIn(tier, () => runOn(code, [3], { options: "-cl-no-signed-zeros" }));
    for (const at of [0, 1]) expect(boundOf(result, at)).toEqual([-0, 0]);
    const strict = runIn(tier, () => runOn("o[0] = length((float2)fmin(f[0], -f[0]));", [0])).result;
    expect(boundOf(strict)[1]).toBeLessThan(1e-40);
  });

  test.each(["mad", "fma"])("under relaxed math a chain of %s is a choice, even if no step rounds", (name) => {
    const code = `o[0] = ${name}(f[0], 1.0f, ${name}(f[1], 1.0f, f[2]));`;
    const [low, high] = boundOf(runOn(code, [-(2 ** 24), 2 ** 24, 3], RELAXED));
    expect([low <= 3, high >= 4]).toEqual([true, true]);
    expect(boundOf(runOn(code, [-16, 16, 3], RELAXED))).toEqual([3, 3]);
  });

  test.each(["closures", "generated"])(
    "a relaxed logarithm of about 2 may be as far off as that of 2, in %s",
    (tier) => {
      const { result } = runIn(tier, () => runOn("o[0] = log10(f[0] / f[1]); o[1] = log10(f[1]);", [4, 2], RELAXED));
      expect(boundOf(result, 0)[1]).toBeGreaterThanOrEqual(boundOf(result, 1)[1]);
    },
  );

  describe.each(["closures", "generated"])("under relaxed math, in %s", (tier) => {
    const boundIn = (version, code, floats, Elements?) => {
      const setup = { options: `${RELAXED.options} -cl-std=CL${version}` };
      return boundOf(runIn(tier, () => runOn(code, floats, setup)).result, 0, Elements);
    };

    test.each([
      ["1.2", "exp2(f[0])", 8192],
      ["2.0", "exp2(f[0])", 4],
      ["3.0", "exp2(f[0])", 4],
      ["1.2", "sqrt(f[1])", 3],
    ])("OpenCL C %s lets %s be %i ULP off", (version, value, ulps) => {
      const [low, high] = boundIn(version, `o[0] = ${value};`, [0.25, 2.25]);
      expect(Math.abs((high - low) / 2 / ULP - ulps)).toBeLessThanOrEqual(0.5);
    });

    test.each([
      ["1.2", 3 * ULP],
      ["2.0", 5 * 2 ** -52],
    ])("OpenCL C %s lets a function of doubles be %d off", (version, error) => {
      const [low, high] = boundIn(version, "*(global double *)out = exp2((double)f[0]);", [0.25], Float64Array);
      expect((high - low) / 2 / error).toBeCloseTo(1);
    });

    test.each([
      ["hypot(f[0], f[1])", [1e20, 1], [1e18, 1]],
      ["hypot(f[0], f[1])", [1e-25, 1e-25], [0, 0]],
      ["fmod(f[0], f[1])", [0.6, 0.3], [0.7, 0.3]],
      ["fmod(f[0], f[1])", [1e7, 0.3], [100, 0.3]],
      ["remainder(f[0], f[1])", [0.45, 0.3], [0.4, 0.3]],
    ])("before OpenCL C 2.0, %s has no bound for %j, and has one for %j", (value, outside, inside) => {
      const code = `o[0] = ${value};`;
      expect(boundIn("1.2", code, outside)).toBeUndefined();
      expect([boundIn("1.2", code, inside), boundIn("2.0", code, outside)]).not.toContain(undefined);
    });

    test.each([
      [6, 3],
      [4097, 2],
      [1e7, 1],
      [2.7, 0.5],
      [0.01, 0.3],
    ])("before OpenCL C 2.0, fmod of %d and %d stays exact", (x, y) => {
      const exact = Math.fround(x) % Math.fround(y);
      expect(boundIn("1.2", "o[0] = fmod(f[0], f[1]);", [x, y]).map(Math.abs)).toEqual([exact, exact]);
    });

    test("before OpenCL C 2.0, a fraction may round to 1", () => {
      const highIn = (version) => boundIn(version, "float whole; o[0] = fract(f[0], &whole);", [-1e-10])[1];
      expect(["1.2", "2.0"].map(highIn)).toEqual([1, 1 - ULP / 2]);
    });

    test("a double may keep its value through a cast to float", () => {
      const [low, high] = boundIn("2.0", "double x = 0.1; *(global double *)out = (float)x;", [0], Float64Array);
      expect([low <= 0.1, high >= Math.fround(0.1), high - low < 1e-8]).toEqual([true, true, true]);
    });
  });

  test("a native function has no bound, and leaves other outputs exact", () => {
    const result = runOn("o[0] = native_sqrt(f[0]); o[1] = f[0] + 1;", [2.25]);
    expect([boundOf(result, 0), boundOf(result, 1)]).toEqual([undefined, [3.25, 3.25]]);
    expect(result.bounds.sources).toMatchObject([{ kind: "unbounded", expression: "`native_sqrt(f[0])`" }]);
  });
});

test.each([
  ["out[0] = sqrt(f[0]) < 2;", 4, [0, 1], "test"],
  ["out[0] = sqrt(f[0]);", 4, [1, 2], "rounding"],
  ["out[0] = sqrt(f[0]) < 2;", 3.9, [1, 1], undefined],
  ["out[0] = sqrt(f[0]);", 4.1, [2, 2], undefined],
])("%s of %d lies in %j", (code, x, bound, flips) => {
  const result = runOn(code, [x]);
  expect(boundOf(result, 0, Int32Array)).toEqual(bound);
  expect(result.bounds.sources[0]?.flips?.kind).toBe(flips);
});

test("a branch that may go either way leaves no bound on what it writes, and both ways are sampled", () => {
  const result = runOn("int n = 5; if (sqrt(f[0]) < 2) n = 90; out[0] = n; out[1] = 7;", [4]);
  expect([0, 1].map((index) => boundOf(result, index, Int32Array))).toEqual([undefined, [7, 7]]);
  const samples = [result, ...result.alternatives].map(({ buffers }) => buffers[0][0]);
  expect(new Set(samples)).toEqual(new Set([5, 90]));
});

test("an atomic sum's bound holds its smallest and its largest total over all orders", () => {
  const code = "atomic_fetch_add((global atomic_float *)out, f[id]);";
  const [low, high] = boundOf(runOn(code, [2 ** 24, 1, 1, -(2 ** 24)], { ...GROUP, ...CL2 }));
  expect([low <= 0, high >= 2, high - low < 32]).toEqual([true, true, true]);
  expect(boundOf(runOn(code, [1, 2, 3, 4], { ...GROUP, ...CL2 }))).toEqual([10, 10]);
});

describe.each(["closures", "generated"])("at the edge of an allowance, in %s", (tier) => {
  const boundIn = (code, floats, Elements?) => boundOf(runIn(tier, () => runOn(code, floats)).result, 0, Elements);

  test("the floats below a power of two are closer together", () => {
    expect(boundIn("o[0] = exp(f[0]);", [1e-8])).toEqual([1 - 2.5 * ULP, 1 + 3 * ULP]);
  });

  test("the results beside a prescribed one are not exact", () => {
    const [, high] = boundIn("o[0] = exp(-fabs(1e4f * (sqrt(f[0]) - 2)));", [4]);
    expect(high).toBe(1 + 3 * ULP);
  });

  test("a result just past a power of two has the larger ULP", () => {
    const [low] = boundIn("o[0] = exp(f[0] / f[1] - 0.5f + f[2]);", [1, 2, Math.LN2]);
    expect(low).toBeLessThanOrEqual(2 - 6 * ULP);
  });

  test.each(["out[0] = as_int(f[0] / f[0]);", "out[0] = as_short2(sqrt(-f[1])).y;"])(
    "the bits of a NaN have no bound: %s",
    (code) => {
      expect(boundIn(code, [0, 1], Int32Array)).toBeUndefined();
    },
  );
});

test("a NaN of the input keeps its sign in the reference's own result", () => {
  const args = [new Int32Array(16), new Int32Array(1), Uint32Array.of(0x7fc00000, 0xffc00000)].map(buffer);
  expect(outOf(run("vstore2(signbit(vload2(0, f)), 0, out);", { args }), 2)).toEqual([0, -1]);
});
