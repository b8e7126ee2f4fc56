import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { digestLaunch } from "../../src/reduce/digest.js";
import { reduce } from "../../src/reduce/reduce.js";
import { ResultCache } from "../../src/reduce/run/result-cache.js";
import { ResultFolder } from "../../src/reduce/run/result-folder.js";
import { caseOf, ints, maxAsMin, planted, SCORES, temporaryFolder } from "../oracle/planted.js";
import { reduced } from "./reduced.js";

/** Only a device that is opened by name can be identified, so a planted one stands in for every driver. */
const drivers = vi.hoisted(() => ({ device: undefined }));
vi.mock(import("../../src/device/open.js"), () => ({ openDevice: async () => drivers.device }));

let output = "";
beforeEach(() => {
  output = join(temporaryFolder(), "out");
});

async function onNamedDevice(c, options = {}, fault = maxAsMin) {
  const device = planted(fault);
  drivers.device = device;
  const result = await reduce(c, { device: "planted", output, jobs: 1, oclgrind: false, ...options });
  return { ...result, launches: device.seen.map(({ launch }) => launch) };
}

function abortingAfter(bests) {
  const controller = new AbortController();
  let seen = 0;
  const onProgress = ({ kind }) => kind === "best" && ++seen === bests && controller.abort();
  return { signal: controller.signal, onProgress };
}

const sourcesOf = ({ launches }) => new Set(launches.map(({ source }) => source));

describe("on a named device", () => {
  it("continues after an abort without repeating a test, and then only retests the result", async () => {
    const first = await onNamedDevice(SCORES, abortingAfter(4));
    expect(first).toMatchObject({ stopped: "aborted", confirmed: false });
    const tested = new Set(first.launches.map(digestLaunch));
    const second = await onNamedDevice(SCORES);
    const repeats = second.launches.filter((one) => one.source !== SCORES.source && tested.has(digestLaunch(one)));
    expect(repeats.length).toBeLessThanOrEqual(2);
    expect(second.tokensAfter).toBeLessThan(first.tokensAfter);
    expect(second.driverRuns).toBe(first.launches.length + second.launches.length);

    writeFileSync(join(output, "report.md"), "of this result");
    const third = await onNamedDevice(SCORES);
    expect(third).toMatchObject({ confirmed: true, case: second.case, passes: second.passes });
    expect(sourcesOf(third)).toContain(second.case.source);
    expect(existsSync(join(output, "report.md"))).toBe(true);

    const changed = await onNamedDevice(SCORES, {}, (launch) => launch.source.includes("for") && maxAsMin(launch));
    expect([changed.confirmed, changed.case.source]).toEqual([true, expect.stringContaining("for")]);
    expect(existsSync(join(output, "report.md"))).toBe(false);
    expect((await onNamedDevice(SCORES, {}, () => undefined)).status).toBe("agree");
  });
});

describe("with a test that cannot be identified", () => {
  const BARE = { file: "k.cl", source: "kernel void k(global int *o) { o[0] = 111; o[1] = 222; }" };
  const has =
    (...words) =>
    (c) =>
      words.every((word) => c.source.includes(word));
  const numbers = ({ case: c }) => c.source.match(/111|222/g);

  it("does not return the result of another closure with the same text", async () => {
    expect(numbers(await reduced(BARE, { output, test: has("111", "222") }))).toEqual(["111", "222"]);
    expect(numbers(await reduced(BARE, { output, test: has("111") }))).toEqual(["111"]);
    expect(numbers(await reduced(BARE, { output, test: has("222") }))).toEqual(["222"]);
  });

  it.skipIf(process.platform === "win32")("does not use the cache of a script that reads another file", async () => {
    const [test, words] = ["test.sh", "words"].map((name) => join(temporaryFolder(), name));
    writeFileSync(test, `#!/bin/sh\ngrep -qf '${words}' k.cl\n`, { mode: 0o755 });
    writeFileSync(words, "111");
    expect(numbers(await reduced(BARE, { output, test }))).toEqual(["111"]);
    writeFileSync(words, "222");
    expect(numbers(await reduced(BARE, { output, test }))).toEqual(["222"]);
  });

  it("does not use the cache of the caller's own device", async () => {
    const first = await reduced(SCORES, { output, device: planted(maxAsMin), ...abortingAfter(8) });
    const other = planted((launch) => launch.source.includes("weigh(") && maxAsMin(launch));
    const second = await reduced(SCORES, { output, device: other, ...abortingAfter(1) });
    expect([first, second].map((result) => result.case.source.includes("weigh("))).toEqual([false, true]);
  });

  it("refuses a scalar or a buffer that was changed in place", async () => {
    const c = caseOf("kernel void k(global int *o, int n) { o[get_global_id(0)] = n; }", [
      ints(0, 0, 0, 0),
      { ...ints(5), kind: "scalar" },
    ]);
    const options = { output, test: has("= n"), maxTime: 0 };
    await reduced(c, options);
    for (const { data } of c.args) {
      data[0]++;
      await expect(reduced(c, options)).rejects.toThrow(/input has changed/);
      data[0]--;
    }
  });
});

describe("a folder of version 1", () => {
  async function open(name) {
    cpSync(`test/fixtures/${name}`, output, { recursive: true });
    const old = JSON.parse(readFileSync(join(output, ".clshrink/state.json"), "utf8"));
    return { old, c: await loadCase("test/fixtures/v1-input/case.json") };
  }

  it("resumes with its best, its statistics and its cache", async () => {
    const { old, c } = await open("v1-interrupted");
    const bests = [];
    const result = await onNamedDevice(c, { onProgress: ({ kind, source }) => kind === "best" && bests.push(source) });
    expect(result).toMatchObject({ confirmed: true, notes: [], driverRuns: old.driverRuns + result.launches.length });
    expect(bests[0]).toBe(old.best.launch.source);
    expect(result.history.slice(0, old.origin.history.length)).toEqual(old.origin.history);
    // The first check runs the original on each side, and the saved test cases are found in the cache.
    expect(result.launches.slice(0, 2).map(({ source }) => source)).toEqual([c.source, c.source]);
    expect(result.launches[2].source.length).toBeLessThanOrEqual(old.best.launch.source.length);
    expect(digestLaunch(result.launches[2])).not.toBe(
      digestLaunch(await loadCase("test/fixtures/v1-interrupted/case.json")),
    );
    expect(readdirSync(join(output, ".clshrink"))).toEqual(["data", "origin.json", "state.json"]);
  });

  it("has its keys converted", async () => {
    const { old, c } = await open("v1-interrupted");
    const precautions = { ...old.precautions, askGood: true, askClang: true, fresh: true };
    writeFileSync(join(output, ".clshrink/state.json"), JSON.stringify({ ...old, precautions }));
    writeFileSync(join(output, ".clshrink/journal.jsonl"), '\n{"key":"gone","sighting":null}\n{"cut', { flag: "a" });
    const folder = await ResultFolder.claim(output, c, true);
    const state = folder.load(old.input);
    await folder.close();
    expect(state).toMatchObject({
      testFingerprint: old.judges,
      finished: false,
      checkpoint: { program: old.spare.program },
    });
    expect(state.retestFlags).toEqual({
      rate: old.precautions.rate,
      checkGoodSide: true,
      checkCompiler: true,
      fresh: true,
    });
    const cache = new ResultCache(folder.cachePath);
    expect(cache.get(digestLaunch(state.best.launch)).differences).toMatchObject([{ significant: true }]);
    expect(state.passes.filter(({ title }) => !title)).toEqual([]);
    expect(cache.get("gone")).toEqual({ why: "the bug is gone" });
  });

  it("gives its finished result after a retest, with no search", async () => {
    const { old, c } = await open("v1-finished");
    const result = await onNamedDevice(c);
    expect(result).toMatchObject({ confirmed: true, verdict: "driver-bug", case: { source: old.best.launch.source } });
    expect(result).toMatchObject({
      passes: old.passes,
      symptom: { significant: true },
      evidence: { toleratedFaults: [] },
    });
  });
});
