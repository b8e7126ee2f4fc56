import fc from "fast-check";
import { expect, it } from "vitest";
import { openTint } from "../../bench/tint.js";
import { frontend } from "../../src/languages/wgsl/frontend.js";
import { uniformityShaders } from "./uniformity-shaders.js";

it("agrees with Tint on the uniformity of random shaders", async () => {
  const tint = await openTint();
  const answers = new Set();
  const agrees = fc.asyncProperty(uniformityShaders, async (source) => {
    const { problems } = frontend.analyse(frontend.parse(source), frontend.dialectOf(""));
    const own = problems.find(({ severity }) => severity === "error")?.code;
    answers.add(own);
    expect(own).toBe((await tint.errorIn(source)) && "uniformity");
  });
  await fc.assert(agrees, { seed: 1, numRuns: 60 }).finally(tint.close);
  expect(answers.size).toBe(2);
});
