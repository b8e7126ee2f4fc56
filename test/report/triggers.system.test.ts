// Planted faults, for what the installed drivers do not get wrong.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { beforeEach, expect, test, vi } from "vitest";
import { ORIGIN_FILE } from "../../src/oracle/result-folder-files.js";
import { report } from "../../src/report/report.js";
import { execute } from "../../src/report/run-reproducer.js";
import { caseOf, crashed, ints, maxAsMin, planted, rewritten, temporaryFolder, zeros } from "../oracle/planted.js";
import { kernel } from "../repair/support.js";

const FLAG = caseOf(
  `kernel void k(global int *out) {
  int me = get_global_id(0), steps = 0;
  bool going = true;
  while (going) going = ++steps < me + 2;
  out[me] = steps + get_local_size(0);
}
`,
  [zeros(4)],
);

/** The planted fault needs both the `bool` and the `while`. */
const endsEarly = (launch) =>
  /bool.*while/s.test(launch.source) && !launch.source.includes("volatile bool") && rewritten(launch, "me + 2", "0");

const vanishing = ({ triggers }) =>
  triggers.filter(({ effect }) => effect === "vanishes").map(({ change, setting }) => setting ?? change);
const FIXES = [
  "Change a `bool` to an `int`",
  "Write a `while` loop as a `for` loop",
  "Make a variable `volatile`",
  "-cl-opt-disable",
];

async function reportOn(fault, c = FLAG, options = {}) {
  const output = temporaryFolder();
  const result = await report(c, { output, device: planted(fault), oclgrind: false, searchTime: 3600, ...options });
  return { ...result, read: (name) => readFileSync(join(output, name), "utf8") };
}

beforeEach(() => {
  vi.stubEnv("OCL_ICD_VENDORS", temporaryFolder());
});

test("the triggers are listed, the smallest is the patch, and a change of meaning is left out", async () => {
  const result = await reportOn(endsEarly);
  expect(vanishing(result)).toEqual(FIXES);
  expect(result.triggers.map(({ change }) => change)).not.toContain("Launch with local size");
  expect(result.read("workaround.patch")).toContain("+  int going = true;");
  expect(result.read("report.md")).toContain("was built, but not run");
});

test("a flaky bug does not vanish by luck", async () => {
  const runs = new Map();
  const result = await reportOn((launch) => {
    const key = launch.source + launch.options;
    runs.set(key, (runs.get(key) ?? 0) + 1);
    return runs.get(key) % 3 === 0 && endsEarly(launch);
  });
  expect(vanishing(result)).toEqual(FIXES);
  expect(result.rate.failures).toBe(Math.floor(result.rate.runs / 3));
});

test("a bug that only a new process shows does not vanish in a warm one", async () => {
  const result = await reportOn((launch, { fresh }) => fresh && endsEarly(launch));
  expect(vanishing(result)).toEqual(FIXES);
});

/** Crashes with one log three times, and with another from then on. */
function changesItsLog() {
  let runs = 0;
  return () => crashed(++runs <= 3 ? "AAA" : "BBB");
}

test("a crash with another log counts neither for the rate nor as the bug that stays", async () => {
  const { rate, triggers, read } = await reportOn(changesItsLog(), FLAG, { match: "AAA" });
  expect(rate).toEqual({ failures: 3, runs: 10 });
  expect(new Set(triggers.map(({ effect }) => effect))).toEqual(new Set(["changes", "vanishes"]));
  expect(read("report.md")).toContain("3 of 10 runs");
});

test("the match and the timeout of a reduction are read from its folder", async () => {
  const output = temporaryFolder();
  const origin = { lines: [], history: [], match: { source: "aaa", flags: "i" }, timeout: 77 };
  mkdirSync(dirname(join(output, ORIGIN_FILE)));
  writeFileSync(join(output, ORIGIN_FILE), JSON.stringify(origin));
  writeFileSync(join(output, "kernel.cl"), FLAG.source);
  const device = planted(changesItsLog());
  const { rate } = await report(FLAG, { output, device, oclgrind: false, searchTime: 0 });
  expect(rate).toEqual({ failures: 3, runs: 10 });
  expect(device.seen[0].options.timeout).toEqual({ build: 77, run: 77 });
});

test("a time limit beyond 2^31 ms does not kill the reproducer at once", async () => {
  const command = [process.execPath, "-e", "console.log('done')"];
  const result = await execute(command, temporaryFolder(), process.env, 3_000_000, { limit: pLimit(1) });
  expect(result).toEqual({ status: 0, output: "done\n" });
});

test("the evidence names the error bound only if floats were compared with one", async () => {
  const source = "kernel void k(global float *out) { out[get_global_id(0)] = -sin(get_global_id(0) + 1.0f); }";
  const losesSign = (launch) => rewritten(launch, "-sin", "sin");
  const inexact = await reportOn(losesSign, caseOf(source, [zeros(4)]), { searchTime: 0 });
  expect(inexact.read("report.md")).toContain("Floats were compared with an error bound");
  expect((await reportOn(endsEarly, FLAG, { searchTime: 0 })).read("report.md")).not.toContain("error bound");
});

test("the faults of the original are listed, without its text", async () => {
  const original = kernel("int secret = in[me] * 3;\nout[me] = max(secret, 5);", ints(1, 2, 3, 2 ** 31 - 1));
  const { read, files } = await reportOn(maxAsMin, kernel("out[me] = max(me, 5);"), {
    original,
    searchTime: 0,
    runs: 1,
  });
  expect(read("report.md")).toContain("`signed-overflow` in line 2");
  expect(read("report.md")).not.toContain("secret");
  expect(files).toContain("repair.patch");
});

test("an original that no longer fails gets no patch, and the user is told", async () => {
  const original = { ...FLAG, source: FLAG.source.replace("bool", "int") };
  const result = await reportOn(endsEarly, FLAG, { original });
  expect(result.files).not.toContain("workaround.patch");
  expect(result.notes[0]).toMatch(/^No workaround was tried on the original case.*agree/);
});

test("with no compiler, the report says that repro.c was not built", async () => {
  vi.stubEnv("CC", "no-such-compiler");
  const result = await reportOn(endsEarly, FLAG, { searchTime: 0 });
  vi.unstubAllEnvs();
  expect(result.read("report.md")).toContain("`repro.c` was not built: there is no C compiler.");
});

test("an abort ends it", async () => {
  const controller = new AbortController();
  const onProgress = ({ step }) => step === "rate" && controller.abort();
  await expect(reportOn(endsEarly, FLAG, { signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
});

test("too much data is refused by name", async () => {
  await expect(reportOn(endsEarly, { ...FLAG, args: [zeros(2 ** 24)] })).rejects.toThrow(/64 MiB.*32 MiB/);
});
