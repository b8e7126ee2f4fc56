import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Watchdog } from "../../src/device/windows/watchdog.js";
import { check } from "../../src/triage/check.js";
import { GPU, maxAsMin, planted, SCORES, STORE } from "../oracle/planted.js";

const SETTINGS = { TdrLevel: 3, TdrDelay: 2, TdrLimitCount: 5, TdrLimitTime: 60 };
const RESET = { status: "timeout", stage: "run", limit: "time", watchdogSeconds: 2 };

const after = (run, outcome) => ({ ...outcome, seconds: { build: 9, run } });
const ok = (run) => after(run, { status: "ok", buffers: [], stdout: "" });
const crash = (run, stage = "run") => after(run, { status: "crash", stage, signal: "0xC0000409", log: "" });
const refusal = (run) => after(run, { status: "refused", stage: "run", error: "CL_OUT_OF_RESOURCES", log: "" });

test.each([
  [crash(2.1), {}, RESET],
  [refusal(2.1), {}, RESET],
  [crash(0.1), {}, { status: "crash" }],
  [crash(0, "build"), {}, { status: "crash" }],
  [crash(2.1), { TdrDelay: 10 }, { status: "crash" }],
  [refusal(2.1), { TdrLevel: 0 }, { status: "refused" }],
  [ok(2.1), {}, { status: "ok", watchdogSeconds: 2 }],
])("%j with the settings %j is %j", async (outcome, settings, expected) => {
  expect(await new Watchdog({ ...SETTINGS, ...settings }).run(async () => outcome)).toMatchObject(expected);
});

test("a launch that another's reset has ended is run again", async () => {
  const watchdog = new Watchdog(SETTINGS);
  const innocent = vi.fn().mockResolvedValueOnce(crash(0.1)).mockResolvedValue(ok(0.1));
  const outcomes = await Promise.all([watchdog.run(innocent), watchdog.run(() => sleep(20, crash(2.1)))]);
  expect(outcomes).toMatchObject([{ status: "ok" }, RESET]);
});

test("no launch starts while one more reset could stop Windows", async () => {
  const watchdog = new Watchdog(SETTINGS);
  const hangs = vi.fn(async () => crash(2.1));
  const signal = AbortSignal.timeout(200);
  const running = async () => {
    for (;;) await watchdog.run(hangs, signal);
  };
  await expect(running()).rejects.toThrow(/aborted/);
  expect(hangs).toHaveBeenCalledTimes(SETTINGS.TdrLimitCount - 1);
});

test.each([
  ["a reset in a short launch", STORE, () => after(2.1, RESET), "driver-bug"],
  ["a reset in a launch that may need the time", SCORES, () => ({ ...RESET, watchdogSeconds: 1e-6 }), "undecided"],
  ["wrong values after a long wait", SCORES, (c) => ({ ...maxAsMin(c), watchdogSeconds: 2 }), "undecided"],
])("%s", async (_, c, fault, verdict) => {
  const device = planted((launch) => launch.kernel === "k" && fault(launch), { describe: async () => GPU });
  const result = await check(c, { bad: device, good: "reference", runs: 1, oclgrind: false });
  expect(result.verdict).toBe(verdict);
  expect([result.summary, ...result.notes].join()).toContain("watchdog");
});
