import { expect, test } from "vitest";
import { answerWithTriage } from "../../src/cli/show/triage.js";
import { clshrink, FILL, folderWith } from "./support.js";

test("--verbose says why each candidate was refused, and the old name of --recovery-timeout is taken", async () => {
  const files = {
    "k.cl": FILL,
    "test.sh": "#!/bin/sh\ngrep -q step k.cl\n",
    "test.cmd": `@"${process.execPath}" -e "process.exit(+!/step/.test(fs.readFileSync('k.cl')))"\r\n`,
  };
  const script = process.platform === "win32" ? "test.cmd" : "./test.sh";
  const reduce = (...flags) => clshrink(folderWith(files), "reduce", "k.cl", "--test", script, "-n", "1", ...flags);
  const refusal = /^Refused \(\w.*\): \w/m;
  const verbose = await reduce("--verbose", "--recovery-timeout", "1m");
  expect([verbose.status, verbose.stderr]).toEqual([0, expect.stringMatching(refusal)]);
  const quiet = await reduce("--patience", "1m");
  expect([quiet.status, quiet.stderr]).toEqual([0, expect.not.stringMatching(refusal)]);
});

test("a triage with a defect shows its stack and exits 70, whatever the other cases are", async () => {
  const cases = [
    { name: "a", verdict: "driver-bug", summary: "", notes: [] },
    { name: "b", verdict: "error", defect: true, summary: "TypeError: planted\n    at check", notes: [] },
  ];
  let text = "";
  const answer = (_, paragraphs) => {
    text = paragraphs.join("\n");
  };
  expect(await answerWithTriage({ cases, groups: [], aborted: false }, { answer }, new Set())).toBe(70);
  expect(text).toMatch(/^b +error +a fault in clshrink itself$.*at check/ms);
});
