import { afterAll, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { openDevice } from "../../src/device/open.js";
import { shortHeaderFor } from "../../src/device/opencl/short-header.js";
import { buffer, bytes, ints, launchOf, ok } from "./helpers.js";

const pocl = await openDevice({ device: "pocl" }, { jobs: 1 });
const shorten = shortHeaderFor(await pocl.describe());
afterAll(() => pocl.close());

test("PoCL's short header has the built-ins that a source names, and leaves its lines alone", async () => {
  const body = "out[0] = popcount(7) + (int)dot((double2)2, (double2)4);\n atomic_add(out + 1, __LINE__);";
  const launch = shorten(launchOf(body, { args: [buffer(bytes(0, 0))] }));
  expect(launch.source).not.toContain("mul24");
  expect(ints(await pocl.run(launch))).toEqual([19, 2]);
});

test("a real bug gives the same wrong bytes with it", async () => {
  const launch = await loadCase("examples/nested-loop/case.json");
  const [short, whole] = [ok(await pocl.run(shorten(launch))), ok(await pocl.run(launch))];
  expect(short.buffers).toEqual(whole.buffers);
});

test("a quick build that is refused is made again with the whole header", async () => {
  const launch = launchOf("\n#define JOIN(a, b) a##b\n*out = JOIN(pop, count)(7);");
  expect(await pocl.run(shorten(launch))).toMatchObject({ status: "refused" });
  expect(ints(await pocl.run(launch, { quickBuild: true }))).toEqual([3]);
});
