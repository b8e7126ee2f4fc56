import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { countTokens } from "../../src/ir/tokens.js";
import { reduce } from "../../src/reduce/reduce.js";
import { check } from "../../src/triage/check.js";
import {
  caseOf,
  crashed,
  floats,
  GPU,
  interpret,
  ints,
  maxAsMin,
  planted,
  rewritten,
  SCORES,
  temporaryFolder,
  zeros,
} from "../oracle/planted.js";
import { reduced } from "./reduced.js";

const optimized = ({ seen }) => seen.filter(({ launch }) => !launch.options.includes("-cl-opt-disable"));

describe("with planted faults", () => {
  it("builds the whole original only in the first check, if an early candidate shows the bug", async () => {
    const device = planted(maxAsMin);
    const { tokensBefore } = await reduced(SCORES, { device });
    const isWhole = ({ launch }) => countTokens(launch.source) === tokensBefore && launch.global[0] === 4;
    expect(optimized(device).filter(isWhole)).toHaveLength(1);
  });

  it("gives a small case that shows the bug, and lets no faulty candidate reach the device", async () => {
    const device = planted(maxAsMin);
    const events: string[] = [];
    const result = await reduced(SCORES, { device, onProgress: ({ kind }) => events.push(kind) });
    expect(result).toMatchObject({ tokensBefore: 114, confirmed: true, driverRuns: device.seen.length });
    expect(result.tokensAfter).toBeLessThan(30);
    expect(result.case.good).toEqual({ device: "planted", options: "-cl-opt-disable" });
    expect(result.origin.lines).toContainEqual({ file: "kernel.cl", line: 12 });
    expect(result.origin.lines).not.toContainEqual({ file: "kernel.cl", line: 1 });
    expect(new Set(events)).toEqual(new Set(["checked", "best", "test", "final-check"]));
    expect(device.seen.filter(({ launch }) => interpret(launch).status !== "ok")).toEqual([]);
    expect(device.seen.length - optimized(device).length).toBeLessThan(5);
    expect(device.seen.findLast(({ options }) => options.fresh)?.launch.source).toBe(result.case.source);
    expect(await check(result.case, { device })).toMatchObject({ verdict: "driver-bug", notes: [] });
  });

  it("says when there is nothing to reduce", async () => {
    const device = planted(() => undefined);
    expect((await reduce(SCORES, { device })).status).toBe("agree");
    expect((await reduce({ ...SCORES, args: [zeros(1), zeros(4)] }, { device })).status).toBe("kernel-fault");
  });

  it("makes the wrong side the bad one, and the reference the good one where both are wrong", async () => {
    const [right, wrong] = [planted(() => undefined, { name: "right" }), planted(maxAsMin)];
    const swapped = await reduced(SCORES, { bad: right, good: wrong, maxTime: 0 });
    expect(swapped).toMatchObject({ case: { bad: { device: "planted" }, good: { device: "right" } }, confirmed: true });
    expect((await reduced(SCORES, { bad: wrong, good: wrong, maxTime: 0 })).case.good).toEqual({ device: "reference" });
  });

  it("keeps a crash's signal, and builds without a launch", async () => {
    const device = planted(
      ({ source }) => source.includes("max(") && crashed("", source.includes("for") ? "SIGSEGV" : "SIGABRT"),
    );
    const { case: c } = await reduced(SCORES, { device });
    expect([c.expect, c.source]).toEqual(["crash", expect.stringContaining("for")]);
    expect(optimized(device).filter(({ options }) => options.buildOnly).length).toBeGreaterThan(5);
  });

  it("does not let a significant float difference fade", async () => {
    const c = caseOf(
      "kernel void k(global float *out, global float *in) { int me = get_global_id(0); out[me] = fabs(in[me]) * 4096.0f; }",
      [floats(0, 0, 0, 0), floats(1, 2, 3, 4)],
    );
    const device = planted((launch) => rewritten(launch, /fabs\((?:[^()]|\([^()]*\))*\)/g, "($& + 0.0005f)"));
    const { differences } = await reduced({ ...c, args: [c.args[0], floats(0.01, 0.02, 0.03, 0.04)] }, { device });
    expect(differences.some(({ significant }) => significant)).toBe(true);
  });

  it("runs the good side on every candidate once it has got one wrong", async () => {
    const good = planted((launch) => !launch.source.includes("for") && crashed(), { name: "good" });
    const result = await reduced(SCORES, { bad: planted(maxAsMin), good });
    expect([result.confirmed, result.case.source]).toEqual([true, expect.stringContaining("for")]);
    expect(result.tokensAfter).toBeLessThan(45);
  });

  it("removes an allowed fault that the bug does not need", async () => {
    const c = { ...SCORES, source: SCORES.source.replace("int total = 0;", "int total = 0, hash = in[0] * INT_MAX;") };
    const { evidence } = await reduced(c, { device: planted(maxAsMin), allow: ["signed-overflow"] });
    expect(evidence.toleratedFaults).toEqual([]);
  });

  it("uses the reference again once what it cannot run is gone, and keeps new loops off a GPU", async () => {
    const c = { ...SCORES, source: SCORES.source.replace("int total = 0;", "int total = 0; vendor_hint();") };
    const strip = (launch) => ({ ...launch, source: launch.source.replace("vendor_hint()", "0") });
    const [bad, good] = [maxAsMin, interpret].map((run) =>
      planted((launch) => run(strip(launch)), { describe: async () => GPU }),
    );
    const { evidence, tokensAfter } = await reduced(c, { bad, good });
    expect([evidence.unchecked, tokensAfter < 30]).toEqual([undefined, true]);
    const unchecked = [...bad.seen, ...good.seen]
      .map(({ launch }) => launch.source)
      .filter((text) => /vendor_hint.*for/s.test(text));
    for (const source of unchecked) expect(source).toContain("; round++)");
  });

  it.each([
    ["cpu", 0, true],
    ["gpu", 0, false],
    ["gpu", 30, true],
  ])("for a crash on a %s whose build takes %i s, the search uses many jobs: %s", async (type, build, isWide) => {
    const crash = { ...crashed(), seconds: { build } };
    const device = planted(({ source }) => source.includes("max(") && crash, {
      describe: async () => ({ ...GPU, type }),
    });
    let [running, most, isSearching] = [0, 0, true];
    const run = async (launch, options) => {
      if (isSearching) most = Math.max(most, running + 1);
      running++;
      await sleep(isWide && most <= 4 ? 1000 : 10);
      running--;
      return device.run(launch, options);
    };
    const onProgress = ({ kind }) => {
      isSearching &&= kind !== "final-check";
    };
    await reduced(SCORES, { bad: { ...device, run }, good: "reference", jobs: 8, onProgress });
    // A checkpoint and an aborted test may run beside the two.
    expect(most > 4).toBe(isWide);
  });

  it("falls back to the original text, headers and all, if only that shows the bug", async () => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "one.h"), "#pragma once\n#define ONE 1\n");
    const source = '#include "one.h"\nkernel void k(global int *out) {\n  int idle = 3;\n  *out = ONE + N;\n}\n';
    const c = caseOf(source, [ints(0)], { folder, options: "-I. -DN=2", global: [1], local: [1] });
    const result = await reduced(c, { device: planted((launch) => rewritten(launch, "= ONE", "= -ONE")) });
    expect(result.case.source).toContain("#define ONE 1");
    expect(result.case.source).not.toMatch(/idle|include/);
    expect(result.notes).toContainEqual(expect.stringContaining("reduced as text"));
  });
});

it.each([2, 8])("gives a small, confirmed result with %i jobs, and overlaps their runs", async (jobs) => {
  const device = planted(maxAsMin);
  let [running, most] = [0, 0];
  const run = async (launch, options) => {
    most = Math.max(most, launch.options.includes("-cl-opt-disable") ? 0 : ++running);
    await sleep(launch.source.length % 20);
    return device.run(launch, options).finally(() => launch.options.includes("-cl-opt-disable") || running--);
  };
  const result = await reduced(SCORES, { device: { ...device, run }, jobs });
  expect([result.confirmed, result.tokensAfter < 40, most > 1]).toEqual([true, true, true]);
  expect(maxAsMin(result.case)).not.toEqual(interpret(result.case));
  expect(device.seen.filter(({ launch }) => interpret(launch).status !== "ok")).toEqual([]);
});

it("says with `verbose` why candidates were refused", async () => {
  const events = [];
  await reduced(SCORES, { device: planted(maxAsMin), verbose: true, onProgress: (event) => events.push(event) });
  const rejected = events.filter(({ kind }) => kind === "rejected");
  expect(rejected.map(({ reason }) => reason)).toEqual(expect.arrayContaining(["the bug is gone", "it has no output"]));
  expect(rejected.filter(({ passes }) => passes.length === 0)).toEqual([]);
});
