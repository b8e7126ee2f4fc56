import { expect, test } from "vitest";
import { sideOf } from "../../src/cli/options.js";

test.each([
  ["Intel CPU", "Intel CPU"],
  ["pocl -cl-opt-disable", { device: "pocl", options: "-cl-opt-disable" }],
  ["dawn/nvidia enable-dawn-features=a,b -DN=1", { device: "dawn/nvidia", options: "enable-dawn-features=a,b -DN=1" }],
])("the side %j", (text, side) => {
  expect(sideOf(text)).toEqual(side);
});
