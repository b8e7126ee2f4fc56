// Random float programs run on a model of a correct driver that makes random legal choices.
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { fusedMultiplyAdd, ulpOf } from "../../src/reference/numerics/floats.js";
import { boundOf, buffer, run } from "./support.js";
import { runIn } from "./tiers.js";

const INPUTS = 3;
const DRIVERS = 20;
const SELECT = "A < B ? A : B";
const RELAXED = "#pragma clang fp reassociate(on)";
const { fround } = Math;

/** `next()` gives a number from -1 to 1, for each choice that the specification leaves. */
function driverOf(next, mayFuse, isRelaxed) {
  // From never to always. An operation chooses once for its operands, and again for its result.
  const threshold = next();
  const flusher = () => {
    const flushes = threshold > -1 && next() <= threshold;
    return (x) => (flushes && Math.abs(x) < 2 ** -126 ? x * 0 : x);
  };
  const rounded = (x) => ({ value: flusher()(fround(x)) });
  const within = (ulps, exact, isPrescribed) => {
    const allowed = ulps * ulpOf(exact, "float");
    const off = fround(exact + next() * allowed);
    return rounded(!isPrescribed && off * exact > 0 && Math.abs(off - exact) <= allowed ? off : exact);
  };
  const near = (allowed, exact) => {
    const off = fround(exact + next() * allowed);
    return rounded(Math.abs(off - exact) <= allowed ? off : exact);
  };
  const add = (a, b) => {
    const [product, other] = next() > 0 ? [a, b] : [b, a];
    const fuses = mayFuse && product.factors && next() > -0.5;
    return rounded(fuses ? fusedMultiplyAdd(...product.factors, other.value, "float") : a.value + b.value);
  };
  const negate = ({ value, factors }) => ({ value: -value, factors: factors && [-factors[0], factors[1]] });
  const isEdge = (x) => x === 0 || !Number.isFinite(x);
  const builtin = (ulps, exact) => (a) => within(ulps, exact(a.value), isEdge(a.value));
  const operations = {
    "A + B": add,
    "A - B": (a, b) => add(a, negate(b)),
    "A * B": (a, b) => ({ ...rounded(a.value * b.value), factors: [a.value, b.value] }),
    "A / B": (a, b) => within(2.5, a.value / b.value, isEdge(a.value) || isEdge(b.value)),
    "-A": negate,
    "sqrt(fabs(A))": builtin(3, (x) => Math.sqrt(Math.abs(x))),
    "sin(A)": isRelaxed ? (a) => near(2 ** -11, Math.sin(a.value)) : builtin(4, Math.sin),
    "exp(-fabs(A))": (a) =>
      builtin(3 + (isRelaxed ? Math.floor(Math.abs(2 * a.value)) : 0), (x) => Math.exp(-Math.abs(x)))(a),
    "pow(fabs(A), 0.75f)": ({ value }) =>
      within(isRelaxed ? 8192 : 16, Math.abs(value) ** 0.75, isEdge(value) || Math.abs(value) === 1),
    "length((float2)(A, B))": (a, b) =>
      within(3.75, Math.hypot(a.value, b.value), isEdge(Math.hypot(a.value, b.value))),
    "dot((float2)(A, B), (float2)(B, 1))": ({ value: a }, { value: b }) =>
      near(Math.max(a * a, b * b, 1) * 3 * 2 ** -23, a * b + b),
    "fmax(A, B)": (a, b) => rounded(a.value > b.value || Number.isNaN(b.value) ? a.value : b.value),
    "floor(A)": (a) => rounded(Math.floor(a.value)),
    "(float)(A < B)": (a, b) => rounded(Number(a.value < b.value)),
    "A - 0": (a) => a,
    "0 + A": (a) => a,
    "A * 1": (a) => a,
    "A / 1": (a) => a,
    "(float)(double)A": (a) => a,
    "fma(A, 1.0f, B)": add,
  };
  const apply = (text, a, b) => {
    const flush = flusher();
    const operand = (a) => ({ ...a, value: flush(a.value) });
    if (text === SELECT) return flush(a.value) < flush(b.value) ? a : b;
    return operations[text](operand(a), operand(b));
  };
  return { names: [...Object.keys(operations), SELECT], apply };
}

const OPERATIONS = driverOf(() => 0, true).names;
const operation = fc.oneof(fc.constantFrom(...OPERATIONS), fc.constantFrom("A + B", "A - B", "A * B"));
/** Each step takes two earlier values, and gives a new one. */
const steps = fc
  .array(fc.tuple(operation, fc.nat(), fc.nat()), { minLength: 4, maxLength: 16, size: "max" })
  .map((all) => all.map(([text, a, b], at) => ({ text, a: a % (INPUTS + at), b: b % (INPUTS + at) })));
const ordinary = fc.noBias(fc.integer({ min: -4e6, max: 4e6 })).map((x) => fround(x / 1e6));
const tiny = fc.tuple(ordinary, fc.constantFrom(1, 2 ** -63, 2 ** -126)).map(([x, scale]) => fround(x * scale));

function sourceOf(program, pragma) {
  const inputs = Array.from({ length: INPUTS }, (_, at) => `float v${at} = f[${at}];`);
  const statements = program.map(({ text, a, b }, at) => {
    const value = text.replaceAll("A", `v${a}`).replaceAll("B", `v${b}`);
    return `float v${INPUTS + at} = ${value}; ((global float *)out)[${at}] = v${INPUTS + at};`;
  });
  return `${pragma}\n@ ${[...inputs, ...statements].join("\n")}`;
}

test.each([
  ["fusing and ULP errors", ordinary, ""],
  ["generated code", ordinary, "", "generated"],
  ["relaxed math in generated code", ordinary, RELAXED, "generated"],
  ["flushed denormals", tiny, ""],
  ["flushed denormals in generated code", tiny, "", "generated"],
  ["FP_CONTRACT OFF", ordinary, "#pragma OPENCL FP_CONTRACT OFF"],
])("every legal result lies within its bound, with %s", (_, input, pragma, tier = "closures") => {
  vi.stubEnv("CLSHRINK_REFERENCE_TIER", tier);
  onTestFinished(vi.unstubAllEnvs);
  const counts = { all: 0, bounded: 0, inexact: 0 };
  const choices = fc.infiniteStream(fc.noBias(fc.constantFrom(-1, -1, -0.4, 0, 0.4, 1, 1)));
  const inputs = fc.array(input, { minLength: INPUTS, maxLength: INPUTS });
  const property = fc.property(steps, inputs, choices, (program, floats, stream) => {
    const args = [new Int32Array(16), new Int32Array(1), new Float32Array(floats)].map(buffer);
    const result = run(sourceOf(program, pragma), { args });
    const bounds = program.map((_, at) => boundOf(result, at));
    for (let round = 0; round < DRIVERS; round++) {
      const driver = driverOf(() => stream.next().value, !pragma.includes("OFF"), pragma === RELAXED);
      const values = floats.map((value) => ({ value }));
      for (const { text, a, b } of program) values.push(driver.apply(text, values[a], values[b]));
      for (const [at, { value }] of values.slice(INPUTS).entries()) {
        const [low, high] = bounds[at] ?? [value, value];
        const isInside = Object.is(value, low) || (low <= value && value <= high);
        if (!isInside) expect.fail(`v${INPUTS + at} is ${value}, outside ${low} to ${high}`);
      }
    }
    counts.all += bounds.length;
    counts.bounded += bounds.filter(Boolean).length;
    counts.inexact += bounds.filter((bound) => bound && bound[0] < bound[1]).length;
  });
  fc.assert(property, { seed: 1, numRuns: tier === "generated" ? 50 : 200 });
  expect(counts.bounded / counts.all).toBeGreaterThan(0.8);
  expect(counts.inexact / counts.all).toBeGreaterThan(0.2);
});

test.each(
  ["closures", "generated"].flatMap((tier) =>
    ["S += f[i] * 1.7f", "S = mad(f[i], 1.7f, S)", "S = fma(f[i], 1.7f, S)"].map((step) => [step, tier]),
  ),
)("under relaxed math the bound of `%s` holds the sum in any order, in %s", (step, tier) => {
  const terms = Float32Array.from({ length: 4000 }, (_, at) => (at % 2 ? -1000.1 : 1000.3));
  const sumOf = (values) => values.reduce((sum, value) => fround(sum + value), 0);
  const products = terms.map((term) => term * fround(1.7));
  const inLanes = (lanes) =>
    Array.from({ length: lanes }, (_, lane) => products.filter((_, at) => at % lanes === lane));
  for (const place of ["s", "a[0]", "((global float *)out)[1]"]) {
    const code = `float s = 0, a[1] = { 0 }; for (int i = 0; i < 4000; i++) ${step}; *(global float *)out = S;`;
    const args = [new Int32Array(2), new Int32Array(1), terms].map(buffer);
    const setup = { args, options: "-cl-fast-relaxed-math", skipSamples: true };
    const { result, shares } = runIn(tier, () => run(code.replaceAll("S", place), setup));
    expect(shares).toEqual([Number(tier === "generated")]);
    const [low, high] = boundOf(result, 0);
    for (const sum of [1, 2, 4, 8].map((lanes) => sumOf(inLanes(lanes).map(sumOf))))
      expect(Math.min(sum - low, high - sum)).toBeGreaterThan(0);
  }
});
