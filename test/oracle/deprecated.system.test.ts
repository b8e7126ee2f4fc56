import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { loadCase, reduceAndReport } from "../../dist/index.js";
import { caseText, folderWith } from "../cli/support.js";
import { main } from "./first-release.js";

const caseFolder = (body) =>
  folderWith({
    "case.json": caseText({ global: [1] }),
    "kernel.cl": `kernel void fill(global int *out, int step) { ${body} }`,
  });

it("a program for the first release compiles", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023".split(" ");
  const compiled = spawnSync("npx", ["tsc", ...flags, "test/oracle/first-release.ts"], { encoding: "utf8" });
  expect(compiled).toMatchObject({ stdout: "", status: 0 });
});

it("a program for the first release finds every old field", async () => {
  const check = { plain: [true, true, true], isBadTrial: true, free: 1, lists: true };
  expect(await main(caseFolder("*out = max(step, 1);"), folderWith())).toEqual({
    check,
    event: check,
    excuse: "it has no compiler",
    reduction: [true, true, true],
    findings: ["clean"],
    cures: true,
    triage: [true, true],
    badPatience: "InputError",
  });
});

it("report-summary.json has a version and both names, and one of the first release is read", async () => {
  const c = await loadCase(caseFolder("while (*out < step) ++*out;"));
  // A planted fault: Oclgrind is made to run each `while` loop at most once.
  const bad = { device: "oclgrind", env: { OCLGRIND_BUILD_OPTIONS: "-Dwhile=if" } };
  const options = { output: folderWith(), bad, good: "reference", jobs: 1, oclgrind: false };
  const { report } = await reduceAndReport(c, options);
  const path = join(options.output, ".clshrink/report-summary.json");
  const saved = JSON.parse(readFileSync(path, "utf8"));
  expect(saved).toMatchObject({ version: 2, symptom: { plain: true, significant: true } });
  expect(Object.keys(saved.triggers[0])).toEqual(expect.arrayContaining(["cures", "fixes"]));

  const onlyOld = (key, value) => (["version", "significant", "fixes"].includes(key) ? undefined : value);
  writeFileSync(path, JSON.stringify(saved, onlyOld));
  expect((await reduceAndReport(c, options)).report).toEqual(report);
});
