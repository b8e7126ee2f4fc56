// No call and no query may be newer than the version that a driver reports. The versions are planted on Oclgrind.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { probeMacros } from "../../src/device/opencl/macros.js";
import { buffer, bytes, compileLibrary, ints, launchOf, open } from "./helpers.js";

const image = (...size) => ({ kind: "image", size, order: "RGBA", channel: "SIGNED_INT32", access: "read_only" });
const pixels = (count) => bytes(...Array(4 * count).keys());
const kernelOf = (parameters, body, ...args) =>
  launchOf("", {
    source: `constant sampler_t s = CLK_FILTER_NEAREST; kernel void k(global int *out, ${parameters}) { ${body} }`,
    args: [buffer(bytes(...Array(64).keys())), ...args],
  });

/** Each with the version that it needs, and what it leaves in `out[0]`. */
const LAUNCHES = [
  [
    1,
    32,
    kernelOf(
      "image2d_t a, image3d_t b",
      "*out = read_imagei(a, s, (int2)(0, 1)).x + read_imagei(b, s, (int4)(0, 1, 1, 0)).x;",
      { ...image(2, 2), data: pixels(4) },
      { ...image(2, 2, 2), data: pixels(8) },
    ),
  ],
  [1.1, 32, kernelOf("global int *part", "*out = *part;", { kind: "alias", of: 0, offset: 128, bytes: 4 })],
  [1.1, 5, launchOf("*out = get_global_id(0);", { offset: [5] })],
  [1.2, 4, kernelOf("image1d_t a", "*out = read_imagei(a, s, 1).x;", { ...image(2), data: pixels(2) })],
];

test.each(["1.0", "1.1", "2.0"])("a driver of OpenCL %s gets only what that version has", async (version) => {
  const layer = compileLibrary(readFileSync("test/device/old-version-layer.c", "utf8"));
  const device = await open("oclgrind", 1, { OPENCL_LAYERS: layer, PLANT_VERSION: version });
  expect((await device.describe()).capabilities.languageVersions.at(-1)).toBe(version);
  const { kernel } = await device.run(launchOf("*out = 1;", { local: [1], offset: [0] }));
  expect(kernel.subGroupSize).toBe(version === "2.0" ? 24 : undefined);
  expect([...(await probeMacros(device, ["A"], "-cl-std=CL1.1 -DA=1,2"))]).toEqual([["A", "1,2"]]);
  for (const [needed, value, launch] of LAUNCHES) {
    const outcome = await device.run(launch);
    if (needed <= Number(version)) expect(ints(outcome)[0]).toBe(value);
    else expect(outcome).toMatchObject({ status: "refused", log: expect.stringContaining(`needs OpenCL ${needed}`) });
  }
});
