import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { Resources } from "../../src/oracle/resources.js";
import { openSession } from "../../src/oracle/session.js";

const FIXTURES = join(import.meta.dirname, "fixtures/wgsl");
const resources = new Resources({ jobs: 1 });
afterAll(() => resources.close());

async function open(folder) {
  return openSession(await loadCase(folder), { bad: "dawn/lavapipe", good: "reference", runs: 1 }, resources);
}

// bench/verdicts.js checks all of them, on any device.
test.each(["half-layer", "resample", "sweep-f32", "tone-mapping"])(
  "%s is acquitted, and a planted error of 1% is found",
  async (name) => {
    const folder = join(FIXTURES, "healthy", name);
    const session = await open(folder);
    const { check } = await session.check(undefined, { expectsDifference: true });
    expect(check.verdict, check.summary).toMatch(/agree|legal-difference/);
    const { parsed } = session;
    const onWgpu = await session.runSide(parsed, check.expectation, { side: "wgpu/swiftshader" });
    expect(onWgpu.symptom).toBeUndefined();
    const { text, becomes } = JSON.parse(readFileSync(join(folder, "planted.json"), "utf8"));
    const planted = { ...parsed, launch: { ...parsed.launch, source: parsed.launch.source.replace(text, becomes) } };
    const { symptom } = await session.runSide(planted, check.expectation);
    expect([symptom?.kind, symptom?.undecided]).toEqual(["wrong-values", undefined]);
  },
);

test.each(readdirSync(join(FIXTURES, "faulty")))(
  "%s gets the fault that a comment names, at that line",
  async (name) => {
    const session = await open(join(FIXTURES, "faulty", name));
    const { fault } = (await session.check()).check;
    expect(session.case.source.split("\n")[fault.line - 1]).toMatch(new RegExp(`// ${fault.kind}$`));
  },
);
