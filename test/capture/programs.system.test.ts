import { expect, test } from "vitest";
import { compile, record, recordScenario, replay, run } from "./support.js";

test("the example game shows PoCL's bug in stepBodies", async () => {
  const { launches, stdout } = await record("pocl", [compile("examples/game/game.c"), "2"], { count: 1 });
  expect(stdout).toMatch(/^frame {2}1: .*\nframe {2}2: .*\n$/);
  expect(launches.map(({ kernel }) => kernel)).toEqual(["applyWind", "stepBodies", "computeBounds"]);
  const step = launches[1];
  const [states] = await replay(step);
  const unoptimized = await run({ ...step, options: `${step.options} -cl-opt-disable` });
  const floats = (bytes) => new Float32Array(new Uint8Array(bytes).buffer);
  const right = floats(unoptimized.buffers[0]);
  expect(floats(Buffer.from(states, "hex")).some((value, index) => Math.abs(value - right[index]) > 0.001)).toBe(true);
});

test("a PyOpenCL script replays to the bytes that it got", async () => {
  const { launches, stdout } = await recordScenario("rusticl", "arrays");
  expect(launches).toHaveLength(1);
  expect(await replay(launches[0])).toContain(stdout.trim());
});

test("a CLBlast GEMM replays to the bytes that it got", async () => {
  const { launches, stdout } = await record("rusticl", [compile("test/capture/gemm.c", "-lclblast")]);
  expect(launches).toHaveLength(1);
  expect(await replay(launches[0])).toContain(stdout);
});

test("clpeak replays to the bytes that it got", async () => {
  const { launches, status } = await record("pocl", ["clpeak", "--kernel-latency"], { count: 1 });
  expect([status, launches.length]).toEqual([0, 1]);
  await replay(launches[0]);
});
