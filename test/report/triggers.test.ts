// Planted faults, for what the installed drivers do not get wrong.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { report } from "../../src/report/report.js";
import { caseOf, planted, rewritten, temporaryFolder, zeros } from "../oracle/planted.js";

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
const CURES = [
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
  expect(vanishing(result)).toEqual(CURES);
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
  expect(vanishing(result)).toEqual(CURES);
  expect(result.rate.failures).toBe(Math.floor(result.rate.runs / 3));
});

test("a bug that only a new process shows does not vanish in a warm one", async () => {
  const result = await reportOn((launch, { fresh }) => fresh && endsEarly(launch));
  expect(vanishing(result)).toEqual(CURES);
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
