import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { ReferenceRun } from "../../src/oracle/reference-run.js";
import { SideModel } from "../../src/oracle/side-model.js";
import { diagnosticsOfRun, VARIES } from "../../src/reduce/run/candidate-warnings.js";
import { CachingEvaluator } from "../../src/reduce/run/evaluator.js";
import { loopSlices } from "../../src/reduce/run/loop-termination.js";
import { ProgressTracker } from "../../src/reduce/run/progress-tracker.js";
import { ResultCache } from "../../src/reduce/run/result-cache.js";
import { Validator } from "../../src/reduce/run/validator.js";
import { Reference } from "../../src/reference/reference.js";
import { caseOf, floats, ints } from "../oracle/planted.js";

const language = languageOf("kernel.cl");
const scalar = (value) => ({ ...ints(value), kind: "scalar" });

function launchOf(body, more = {}) {
  const helpers = "void bump(int *p) { *p += 1; }\nint next(int v) { return v + 1; }";
  const source = `${helpers}\nkernel void k(global int *o, int n) { ${body} }`;
  return caseOf(source, [ints(0, 0), scalar(4)], { global: [1], local: [1], ...more });
}

async function openModel() {
  const reference = Reference.forJobs(1);
  onTestFinished(() => reference.close());
  return SideModel.open(reference, language, {});
}

/** Every candidate that is validated passes its interestingness test. */
async function evaluatorFor(launch, rules = {}, scope = { maxSteps: 100_000 }) {
  const model = await openModel();
  const parsed = model.read(launch);
  const referenceRun = await ReferenceRun.open(model, parsed, scope);
  const validator = await Validator.open(model, { launch, parsed, referenceRun }, rules);
  const reasons = [];
  const progress = new ProgressTracker({ verbose: true, onProgress: ({ reason }) => reasons.push(reason) });
  const test = { test: async () => ({ differences: [] }) };
  return { evaluator: new CachingEvaluator(validator, test, new ResultCache(), progress), reasons };
}

function isKnownToEnd(model, best, candidate) {
  const known = loopSlices(model.read(best), language);
  return loopSlices(model.read(candidate), language).every((slice) => known.includes(slice));
}

describe("a loop that the reference cannot run", () => {
  it.each([
    ["for (uint i = 0; i >= 0; i++) { o[0] = i; if (i > 9) break; }", "if (i > 9) break;", ""],
    ["for (int i = 0; o[0] < 9; i++) { o[0]++; }", "o[0]++;", ""],
    ["int step = 1; for (int i = 0; i < n; i += step) o[0] = i;", "step = 1", "step = 0"],
    ["int i = 0; while (i < n) { bump(&i); }", "bump(&i);", ""],
    ["int i = 0; int *p = &i; while (i < n) { *p += 1; }", "*p += 1; }", "*p += 0; }"],
    ["int i = 0; while (i < n) i = next(i);", "v + 1", "v"],
    ["int i = 0; again: i++; if (i < n) goto again;", "i++;", ";"],
    ["if (n > 0) return; while (1) o[0] = 1;", "if (n > 0) return;", ""],
    ["if (n > 0) { o[1] = 1; } else { while (1) o[0] = 1; }", "{ o[1] = 1; } else", ""],
    ["int2 v = 0; while (v.x < n) { v.x++; }", "v.x++;", "v.y++;"],
    ["for (int i = 0; i < 3; i++) { i -= 0; }", "-= 0", "-= 1"],
    ["for (int i = 0; i < 300; i++) o[0] = i;", "int i", "uchar i"],
  ])("is not known to end after an edit of what it depends on: %s", async (body, from, to) => {
    const [model, best] = [await openModel(), launchOf(body)];
    expect(isKnownToEnd(model, best, best)).toBe(true);
    expect(isKnownToEnd(model, best, { ...best, source: best.source.replaceAll(from, to) })).toBe(false);
  });

  it("depends on the arguments and work sizes that it reads, and on nothing else", async () => {
    const model = await openModel();
    const body = "int sum = 7; for (int i = get_global_size(0); i != n; i++) { sum += i; } o[0] = sum;";
    const edits = [{ args: [ints(0, 0), scalar(0)] }, { global: [8] }, { args: [ints(5), scalar(4)] }];
    const candidates = [...edits.map((edit) => launchOf(body, edit)), launchOf(body.replace("sum += i;", ""))];
    expect(candidates.map((one) => isKnownToEnd(model, launchOf(body), one))).toEqual([false, false, true, true]);
    expect(isKnownToEnd(model, launchOf(body), launchOf("for (int j = 0; j < 2; j++) o[j] = n;"))).toBe(true);
  });

  it("ends in every subset of a kernel's statements for which it is said to", async () => {
    const model = await openModel();
    const parts = [
      "s = 1;",
      "t = 5;",
      "a += s;",
      "t += a;",
      "o[0]++;",
      "t++;",
      "if (o[0] > 3) break;",
      "bump(&b);",
      "t *= 2;",
    ];
    const kernel = (keep) => {
      const [s, t, add, sum, count, more, leave, bump, double] = parts.map((part, at) => (keep[at] ? part : ""));
      return launchOf(`int a = 0, b = 0, s = 0, t = 0; ${s} ${t} while (a < n) { ${add} ${sum} }
        for (;;) { ${count} ${more} ${leave} } do { ${bump} } while (b < 2); ${double}`);
    };
    const mostly = fc.noBias(fc.nat(5)).map(Boolean);
    const subsets = fc.sample(fc.tuple(...parts.map(() => mostly)), { seed: 1, numRuns: 60 }).map(kernel);
    const accepted = subsets.filter((one) => isKnownToEnd(model, kernel(parts), one));
    expect(new Set(accepted.map(({ source }) => source)).size).toBeGreaterThan(3);
    for (const one of accepted) expect((await model.interpret(model.read(one), { maxSteps: 1000 })).status).toBe("ok");
  });

  it("keeps a candidate off a GPU if it may be endless in a work-group that was not run", async () => {
    const body = "uint i = 0; while (get_group_id(0) == 5) { if (++i > 3) break; }";
    const [best, endless] = [body, body.replace("break", "")].map((text) => launchOf(text, { global: [8] }));
    const { evaluator, reasons } = await evaluatorFor(
      best,
      { gpuUse: "direct" },
      { maxSteps: 1000, groups: { first: [0], only: true } },
    );
    expect((await evaluator.test({ launch: best })).kind).toBe("same-bug");
    expect((await evaluator.test({ launch: endless })).kind).toBe("invalid");
    expect(reasons).toEqual([expect.stringContaining("not known to end")]);
  });
});

it("compares a candidate with the best that it was validated against, not with a newer one", async () => {
  const { evaluator } = await evaluatorFor(launchOf("int u = 1 / o[0]; o[0] = 1; o[1] = 2;"));
  const [newer, older] = ["o[0] = 1; o[1] = 2;", "int u = 1 / o[0]; o[0] = 1;"].map((body) => ({
    launch: launchOf(body),
  }));
  expect(await evaluator.validate(older)).toBe(1);
  await evaluator.test(newer);
  evaluator.adopt(newer);
  expect((await evaluator.test(older)).kind).toBe("same-bug");
  expect(await evaluator.validate(older)).toBeUndefined();
});

it.each([
  ["o[0] = missing;", /^ill typed: .*missing/],
  ["int u; o[0] = u;", /^new warning: /],
  ["o[n] = 1;", /^out-of-bounds at kernel.cl:3: /],
  ["int u = 1 / o[0];", /^new diagnostic: division-by-zero/],
])("gives the reason for refusing %s", async (body, reason) => {
  const { evaluator, reasons } = await evaluatorFor(launchOf("o[0] = 1;"));
  await evaluator.validate({ launch: launchOf(body) });
  expect(reasons).toEqual([expect.stringMatching(reason)]);
});

describe("a comparison by bounds", () => {
  const source = `kernel void k(global float *o) { float x = o[0];
    for (int i = 0; i < 24; i++) x = 3.9f * x - 3.9f * x * x; o[0] = x; }`;

  async function compared(value) {
    const model = await openModel();
    const parsed = model.read(caseOf(source, [floats(0.3)], { global: [1], local: [1] }));
    const first = await ReferenceRun.open(model, parsed, { maxSteps: 100_000 });
    const [nearest] = new Float32Array(first.result.buffers[0].slice().buffer);
    return first.compareByBounds({ buffers: [floats(value(nearest)).data], stdout: "" });
  }

  it("takes no samples for a value outside its bound, and so assumes that the output varies", async () => {
    const { run, comparison } = await compared(() => 100);
    expect([comparison.differing, comparison.undecided, run.result.alternatives]).toEqual([1, undefined, []]);
    expect(diagnosticsOfRun(run)).toContain(VARIES);
  });

  it("takes none for a value inside a wide bound either, and leaves it undecided", async () => {
    const { run, comparison } = await compared((nearest) => nearest * 1.01);
    expect([comparison.undecided, run.result.alternatives]).toEqual([expect.stringContaining("too wide"), []]);
  });
});

it("lets a probe have output that varies between correct drivers, unlike a candidate", async () => {
  const { evaluator, reasons } = await evaluatorFor(launchOf("o[0] = 1;"));
  const testCase = { launch: launchOf("o[0] = as_int(native_sin((float)o[1] + 0.5f));") };
  expect((await evaluator.probe(testCase)).kind).toBe("same-bug");
  expect((await evaluator.test(testCase)).kind).not.toBe("same-bug");
  expect(reasons).toEqual([expect.stringContaining("new diagnostic")]);
});
