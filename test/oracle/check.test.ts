import { describe, expect, it } from "vitest";
import { check } from "../../src/triage/check.js";
import {
  bytesOf,
  caseOf,
  crashed,
  floats,
  GPU,
  interpret,
  maxAsMin,
  OVERFLOW,
  planted,
  refused,
  rewritten,
  SCORES,
  STORE,
  zeros,
} from "./planted.js";

const correct = () => planted(() => undefined);

describe("verdicts, with planted faults", () => {
  it("names the wrong side, the symptom and the elements", async () => {
    const result = await check(SCORES, { device: planted(maxAsMin) });
    expect(result).toMatchObject({
      verdict: "driver-bug",
      wrong: "bad",
      summary: "A driver bug: planted computes wrong integers.",
      sides: { bad: { device: "planted" }, good: { device: "planted", options: "-cl-opt-disable" } },
      rate: { failures: 3, runs: 3 },
      evidence: { coverage: { groups: 1, of: 1 } },
      result: { differing: 4, differences: { 0: { name: "out", path: "[0]", expected: "15", actual: "9" } } },
    });
  });

  it("says so when it is the good side that is wrong, or both", async () => {
    expect(await check(SCORES, { bad: correct(), good: planted(maxAsMin) })).toMatchObject({ wrong: "good" });
    expect(await check(SCORES, { bad: planted(maxAsMin), good: planted(maxAsMin) })).toMatchObject({ wrong: "both" });
  });

  it("needs only one device, with the reference as the good side", async () => {
    expect(await check(SCORES, { bad: planted(maxAsMin), good: "reference" })).toMatchObject({ wrong: "bad" });
    expect((await check(SCORES, { bad: correct(), good: "reference" })).verdict).toBe("agree");
  });

  it("finds the kernel at fault where the driver is right", async () => {
    expect(await check(OVERFLOW, { device: correct() })).toMatchObject({
      verdict: "kernel-fault",
      fault: { kind: "signed-overflow", line: 2 },
    });
  });

  it("carries on from an allowed fault, and says that it remains", async () => {
    const { verdict, notes } = await check(OVERFLOW, { device: planted(maxAsMin), allow: ["signed-overflow"] });
    expect([verdict, notes]).toEqual(["driver-bug", [expect.stringContaining("signed-overflow remains")]]);
  });

  it("takes fusing that cancellation blows up for legal", async () => {
    const c = caseOf(
      "kernel void k(global float *out, global float *in) { *out = (in[0] * in[0] - in[1]) * 1e9f; }",
      [floats(0), floats(1.0001, Math.fround(1.0001) ** 2)],
      { global: [1], local: [1] },
    );
    const fused = planted((launch) => rewritten(launch, "(in[0] * in[0] - in[1])", "fma(in[0], in[0], -in[1])"));
    expect((await check(c, { device: fused })).verdict).toBe("legal-difference");
  });

  it("takes any order of an atomic list for legal", async () => {
    const c = caseOf(
      "kernel void k(global int *list, global int *count) { list[atomic_inc(count)] = get_global_id(0); }",
      [zeros(9), zeros(1)],
      { global: [9], local: [9] },
    );
    const shuffled = planted((launch) => rewritten(launch, "get_global_id(0)", "(get_global_id(0) * 4 + 1) % 9"));
    expect((await check(c, { device: shuffled })).verdict).toBe("legal-difference");
  });

  it("does not take a bug that shows in one run of five for agreement", async () => {
    let runs = 0;
    const result = await check(SCORES, { device: planted((launch) => ++runs % 5 === 0 && maxAsMin(launch)) });
    expect(result).toMatchObject({ verdict: "driver-bug", rate: { failures: 10, runs: 50 } });
  });

  it("compares the sides alone where the reference does not know a function, and says so", async () => {
    const c = { ...STORE, source: "kernel void k(global int *out) { out[get_global_id(0)] = vendor_one(); }" };
    const giving = (value) => planted((launch) => rewritten(launch, "vendor_one()", value));
    const evidence = { unchecked: expect.stringContaining("vendor_one") };
    const checked = (bad, good) => check(c, { bad: giving(bad), good: giving(good), oclgrind: false });
    expect(await checked("2", "1")).toMatchObject({ verdict: "undecided", evidence });
    expect(await checked("1", "1")).toMatchObject({ verdict: "agree", evidence });
  });

  it("checks all of a launch of moderate length, though the sides agree", async () => {
    const source = "kernel void k(global int *out) { int n = 0; while (n < 4000) n++; out[get_global_id(0)] = n; }";
    const c = caseOf(source, [zeros(1024)], { global: [1024], local: [16] });
    const buffers = [bytesOf(new Int32Array(1024).fill(4000).with(1023, 1))];
    const device = { name: "planted", run: async () => ({ status: "ok", stdout: "", buffers }) };
    expect(await check(c, { device, runs: 1 })).toMatchObject({ verdict: "driver-bug", wrong: "both" });
  });

  it("finds the one wrong group of a launch that is too long to run whole", async () => {
    const [items, wrong] = [1 << 16, 50_001];
    const c = caseOf(
      "kernel void k(global int *out) { int n = 0; while (n < 4000) n++; out[get_global_id(0)] = n; }",
      [zeros(items)],
      { global: [items], local: [16] },
    );
    const giving = (value) =>
      planted(() => ({
        status: "ok",
        stdout: "",
        buffers: [bytesOf(new Int32Array(items).fill(4000).with(wrong, value))],
      }));
    const result = await check(c, { bad: giving(4000), good: giving(1), runs: 1 });
    expect(result).toMatchObject({
      wrong: "good",
      result: { differences: [{ path: `[${wrong}]`, expected: "4000" }] },
    });
    expect(result.notes).toEqual([expect.stringMatching(/checked \d+ of 4096 work-groups/)]);
  });
});

describe("a launch that is run whole while the drivers work, with planted faults", () => {
  const items = 1 << 12;
  const long = (end = "") =>
    caseOf(
      `kernel void k(global int *out) { int n = 0, id = get_global_id(0); while (n < 600) n++; out[id] = n; ${end} }`,
      [zeros(items)],
      { global: [items], local: [16] },
    );
  const giving = (last) =>
    planted(() => ({ status: "ok", stdout: "", buffers: [bytesOf(new Int32Array(items).fill(600).with(-1, last()))] }));

  it("counts the runs that were made meanwhile, and compares the one that differs", async () => {
    let runs = 0;
    const result = await check(long(), {
      bad: giving(() => (++runs === 3 ? 1 : 600)),
      good: giving(() => 600),
      runs: 5,
    });
    expect([result, runs]).toMatchObject([
      { verdict: "driver-bug", rate: { failures: 1, runs: 5 }, evidence: { coverage: { groups: 256, of: 256 } } },
      5,
    ]);
  });

  it("blames a race in the last group, though a side is wrong in the first", async () => {
    const bad = planted(() => ({ status: "ok", stdout: "", buffers: [zeros(items).data] }));
    const result = await check(long(`if (id == ${items - 1}) out[0] = 0;`), { bad, good: giving(() => 600) });
    expect(result).toMatchObject({ verdict: "kernel-fault", fault: { kind: "data-race" } });
  });
});

describe("failures, with planted faults", () => {
  it.each([
    [crashed(), { kind: "crash", stage: "build", signal: "SIGSEGV" }],
    [
      { status: "timeout", stage: "build", limit: "memory" },
      { kind: "hang", stage: "build", limit: "memory" },
    ],
    [refused("x.cl:1:2: error: cannot select"), { kind: "refusal", message: "cannot select" }],
  ])("names %j", async (outcome, symptom) => {
    expect(await check(STORE, { device: planted(() => outcome) })).toMatchObject({ verdict: "driver-bug", symptom });
  });

  it.each([
    [
      "recursion",
      "int f(int n) { return n ? f(n - 1) : 1; }\nkernel void k(global int *out) { *out = f(0); }",
      "error: no",
    ],
    ["doubles", "kernel void k(global int *out) { double d = 1; out[get_global_id(0)] = d; }", "error: no"],
    ["a feature", STORE.source, "error: use of type 'half' requires cl_khr_fp16 support"],
    ["a feature", STORE.source, "error: unknown target CPU 'generic'"],
  ])("allows a refusal for %s", async (why, source, log) => {
    const bad = planted(() => refused(log), { describe: async () => GPU });
    const good = planted(() => interpret(STORE));
    const result = await check({ ...STORE, source }, { bad, good });
    expect([result.verdict, result.summary]).toEqual(["legal-difference", expect.stringContaining(why)]);
  });

  it("counts a crash only if its message matches", async () => {
    const device = planted(() => crashed("Assertion `size > 0' failed"));
    expect((await check(STORE, { device, match: "size > \\d" })).verdict).toBe("driver-bug");
    expect((await check(STORE, { device, match: /other/ })).verdict).not.toBe("driver-bug");
  });

  it.each([maxAsMin, () => crashed()])("does not call correct what only fails to match (%#)", async (fault) => {
    const { summary } = await check(SCORES, { device: planted(fault), match: /other/, runs: 1 });
    expect(summary).toContain("a side goes wrong, but not with a message that matches");
  });
});

describe("bad input", () => {
  it.each([
    [{ ...STORE, args: [] }, {}, /kernel\.cl:1: k\(out\) takes 1 argument/],
    [
      { ...STORE, source: "kernel void k(global int *out) {\n  *out = out.x;\n}" },
      {},
      /kernel\.cl:2: neither side builds.*error:/s,
    ],
    [STORE, { allow: ["signed-overflw"] }, /Did you mean "signed-overflow"/],
    [STORE, { tolerance: -1 }, /tolerance is -1/],
    [STORE, { match: "(" }, /match: Invalid regular expression/],
  ])("is refused with its place and remedy (%#)", async (c, options, message) => {
    const refusal = { name: "InputError", message: expect.stringMatching(message) };
    await expect(check(c, { device: correct(), ...options })).rejects.toMatchObject(refusal);
  });
});
