import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkArguments } from "../../src/case/signature.js";
import { opencl } from "../../src/languages/opencl/language.js";
import { valuesIn } from "../../src/reduce/edits/expression-context.js";
import { ratedEdits } from "../../src/reduce/edits/rate-edits.js";
import { deleteOtherOutputs } from "../../src/reduce/passes/delete-statements.js";
import { sliceWrongStore, sliceWrongValue } from "../../src/reduce/passes/keep-slice.js";
import { storeConditions, storeWrongValue } from "../../src/reduce/passes/store-wrong-value.js";
import { shrink } from "../../src/reduce/search-test-case.js";
import { WrongValueProbe } from "../../src/reduce/wrong-value-probe.js";
import { contextOfExample } from "./random-walk.js";
import { applyStrictly, contextOf, dialect, ints, launchOf, testCaseOf, trace } from "./support.js";

const squeeze = (text) => text.replace(/\s+/g, "");
const FIRST_BYTE = { argument: 0, byte: 0 };
const mixing = (count) => Array.from({ length: count }, (_, i) => `x = (x * 3 + ${i}) % 11;`).join(" ");

async function slicesOf(pass, context, text) {
  const value = text && valuesIn(context).findLast((node) => context.print(node) === text);
  return (await ratedEdits(pass, context, value)).map((edit) => applyStrictly(context, edit).testCase.launch);
}

test("a condition is stored in the place of the branches that carry it to the output", async () => {
  const source = "kernel void k(global int *o) { int n = 0; if (popcount(o[1])) n++; if (n) atomic_add(o, 1); }";
  const [first] = await slicesOf(storeConditions, await contextOf(launchOf(source), FIRST_BYTE));
  expect(squeeze(first.source)).toMatch(/{out\[0\]=popcount\(o\[1\]\);}$/);
});

describe("a slice of the wrong value", () => {
  test("moves out of its function and its loop, and reads the values that it had", async () => {
    const source = `void f(global int *p, int n) { int x = 1; ${mixing(8)}
        for (int i = 0; i < 2; i++) { int y = p[1] + n; p[0] += y + x; } }
      kernel void k(global int *o) { f(o, 7); }`;
    const [first] = await slicesOf(sliceWrongValue, await contextOf(launchOf(source), FIRST_BYTE), "y");
    expect(squeeze(first.source)).toBe(squeeze("kernel void k(global int *out) { int y = 4 + 7; out[0] = y; }"));
  });

  test("may read them from buffers, so that a compiler cannot fold it", async () => {
    const source = `kernel void k(global int *o) { int x = o[1]; ${mixing(8)} x = o[2]; int y = min(x, 0); o[0] = y; }`;
    const slices = await slicesOf(sliceWrongValue, await contextOf(launchOf(source), FIRST_BYTE), "y");
    const slice = slices.find((one) => one.source.includes("min(x_in[0], 0)"));
    expect(slice.args).toEqual([ints(0), ints(5)]);
  });

  test("keeps a loop with its exits, and a barrier, on the values of each work-item", async () => {
    const source = `kernel void k(global int *o) { int x = o[get_global_id(0)]; ${mixing(20)} x = o[get_global_id(0)];
      int n = 0; for (;;) { if (n == x) break; n++; } barrier(CLK_LOCAL_MEM_FENCE); o[get_global_id(0)] = n; }`;
    const context = await contextOf(launchOf(source, { global: [4], local: [4] }), FIRST_BYTE);
    const slices = await slicesOf(sliceWrongValue, context, "n");
    const slice = slices.find(({ global }) => global[0] === 4);
    expect(squeeze(slice.source)).toContain(squeeze("{ if (n == x_in[get_global_id(0)]) break; n++; } barrier("));
    expect(slice.args).toEqual([ints(0, 0, 0, 0), ints(3, 4, 5, 6)]);
  });
});

test.each([
  ["the reference writes", 4],
  ["only the driver writes", 0],
])("a slice of the store to a byte that %s keeps the branches around and after it", async (_, byte) => {
  const source = `void wait(void) { for (int i = 0; i < 2; i++) barrier(CLK_LOCAL_MEM_FENCE); }
    kernel void k(global int *o, global int *last, int on) { int id = get_global_id(0), x = id; ${mixing(30)}
      int odd = id % 2 + x - x; if (on) { wait(); if (odd) o[id] = 9; } if (id == 3) *last = 1; }`;
  const args = [ints(0, 0, 0, 0), ints(0), { ...ints(1), kind: "scalar" }];
  const context = await contextOf(launchOf(source, { global: [4], local: [4], args }), { argument: 0, byte });
  const slices = (await slicesOf(sliceWrongStore, context)).map((slice) => squeeze(slice.source));
  const expected = `if (on) { barrier(CLK_LOCAL_MEM_FENCE); if (odd_in[get_global_id(0)]) out[get_global_id(0)] = 9; }
    if (id == 3) *last = 1; }`;
  expect(slices[0]).toContain(squeeze(expected));
});

test.each(["skinning"])("every slice of %s prints as a well-typed kernel with fitting arguments", async (name) => {
  const context = await contextOfExample(name);
  const values = valuesIn(context).filter((node) => context.observed(node));
  const passes = fc.constantFrom(sliceWrongValue, storeWrongValue);
  const property = fc.asyncProperty(fc.constantFrom(...values), passes, async (value, pass) => {
    for (const edit of await ratedEdits(pass, context, value)) {
      const { launch } = applyStrictly(context, edit).testCase;
      const analysis = opencl.analyse(opencl.parse(launch.source), dialect);
      expect(analysis.problems.filter(({ severity }) => severity !== "warning")).toEqual([]);
      checkArguments(launch, analysis);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 8, endOnFailure: true });
});

describe("where popcount() is planted to act as clz()", () => {
  async function planted(testCase) {
    const faulty = testCaseOf({ ...testCase.launch, source: testCase.launch.source.replaceAll("popcount", "clz") });
    const [good, bad] = await Promise.all([trace(testCase), trace(faulty)]);
    const byte = good && bad ? (good.buffers[0]?.findIndex((value, at) => value !== bad.buffers[0][at]) ?? -1) : -1;
    const [wrong, outputs] = [
      { argument: 0, byte },
      { expected: good, actual: bad },
    ];
    return byte < 0 ? { kind: "no-bug" } : { kind: "same-bug", wrong, outputs };
  }

  test("the probe makes it safer to replace a value that was right, or one in a function with no other", async () => {
    const source = `int mixed(int x) { ${mixing(3)} return x; }
      kernel void k(global int *o) { int a = mixed(o[1]); int b = popcount(a + 1); *o = a + b; }`;
    const [context, probe] = [await contextOf(launchOf(source), FIRST_BYTE), new WrongValueProbe(planted)];
    await probe.run(context);
    const factorOf = (text) => probe.riskFactorOf(valuesIn(context).find((node) => context.print(node) === text));
    expect(["x * 3", "mixed(o[1])", "popcount(a + 1)", "a + b"].map(factorOf)).toEqual([0.1, 0.1, 1, 1]);
  });

  const KERNELS = {
    "a value that a loop carries back to earlier code": `kernel void k(global int *o) { int x = 1;
      for (int i = 0; i < 3; i++) { ${mixing(8)} x += popcount(o[1]); } *o = x; }`,
    "the condition of a loop in another function": `int steps(int x, int limit) { int n = 0;
        while (n < popcount(limit)) { n++; ${mixing(4)} } return n + x; }
      kernel void k(global int *o) { int x = o[2]; ${mixing(4)} *o = steps(x, o[1]); }`,
    "a switch that chooses the next state": `kernel void k(global int *o) { int state = 0, x = 0;
      for (int turn = 0; turn < 4; turn++) switch (state) {
        case 0: if (popcount(o[0]) > 2) state = 1; else state = 2; break;
        case 1: ${mixing(3)} break;
        default: x++; ${mixing(3)} }
      *o = x; }`,
  };

  test.each(Object.entries(KERNELS))("the probe finds it in %s, and only the call is left", async (_, source) => {
    const start = testCaseOf(launchOf(source));
    const [context, probe] = [await contextOf(start.launch, FIRST_BYTE), new WrongValueProbe(planted)];
    await probe.run(context);
    expect(probe.firstWrongValue(context)).toMatchObject({ callee: expect.stringMatching(/popcount|steps/) });

    const evaluator = {
      validate: async (each) => ((await trace(each)) ? 0 : undefined),
      test: planted,
      probe: planted,
      adopt() {},
      trace,
    };
    const { best } = await shrink(start, evaluator, { language: opencl, dialect, jobs: 1, seed: 1, wrong: FIRST_BYTE });
    expect(best.launch.source).toMatch(/{\s+\*out = popcount\(\w+\);\s+}/);
  });
});

test("a call that writes the wrong buffer is not deleted with the other outputs", async () => {
  const source = `void both(global int *a, global int *b) { *a = 1; *b = 2; }
    kernel void k(global int *o, global int *p) { p[1] = 3; both(o, p); p[2] = 4; }`;
  const context = await contextOf(launchOf(source, { args: [ints(0), ints(0, 0, 0)] }), FIRST_BYTE);
  const [{ source: left }] = await slicesOf(deleteOtherOutputs, context);
  expect(squeeze(left)).toMatch(/{both\(o,p\);}$/);
});

test("a probe of a candidate that then fails its own test is due again", async () => {
  const source = `kernel void k(global int *o) { int x = o[1]; ${mixing(10)} o[0] = x; }`;
  const context = await contextOf(launchOf(source), FIRST_BYTE);
  const probe = new WrongValueProbe(async () => ({ kind: "no-bug" }));
  let fail = () => {};
  const hasBug = new Promise((resolve) => {
    fail = () => resolve(false);
  });
  await Promise.all([probe.run(context, hasBug), probe.run(context, hasBug), fail()]);
  expect(probe.isDue(context)).toBe(true);
  await probe.run(context);
  expect(probe.isDue(context)).toBe(false);
});
