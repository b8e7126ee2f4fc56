import { expect, test } from "vitest";
import { readOptions } from "../../src/device/webgpu/options.js";
import { dialectOf } from "../../src/languages/wgsl/dialect.js";

test("the front end and a device give each override the same value", () => {
  const options = "-DA=3u -DB=0x10 -DC=true -DD -DE=-0.5";
  expect(dialectOf(options).overrides).toEqual({ A: 3, B: 16, C: 1, D: 1, E: -0.5 });
  expect(readOptions(options).constants).toEqual(dialectOf(options).overrides);
});
