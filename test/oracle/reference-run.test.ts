import { expect, onTestFinished, test, vi } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { ReferenceRun } from "../../src/oracle/reference-run.js";
import { SideModel } from "../../src/oracle/side-model.js";
import { Reference } from "../../src/reference/reference.js";
import { caseOf, zeros } from "./planted.js";

test("a run of some work-groups tells the next how long the whole launch is", async () => {
  const reference = Reference.forJobs(1);
  onTestFinished(() => reference.close());
  const model = await SideModel.open(reference, languageOf("kernel.cl"), {});
  const source = "kernel void k(global int *out) { for (int i = 0; i < 100; i++) out[get_global_id(0)] += i; }";
  const parsed = model.read(caseOf(source, [zeros(64)], { global: [64], local: [1] }));
  const first = await ReferenceRun.open(model, parsed, { maxSteps: 1000 });
  expect(first.partial).toBe(true);

  const interpret = vi.spyOn(reference, "interpret");
  const whole = await first.rerun({ maxSteps: 1e6 }, { once: true });
  expect(interpret.mock.calls[0][0].expectedSteps).toBe(whole.result.steps);
});
