import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { workgroupsOf } from "../../src/case/case.js";
import { reduce } from "../../src/reduce/reduce.js";
import { bound, OUT, shaderOf } from "../device/webgpu/shaders.js";
import { interpret, SCORES, temporaryFolder, zeros } from "../oracle/planted.js";
import { reduced } from "./reduced.js";

function script(body, mode = 0o755) {
  const path = join(temporaryFolder(), "is it.sh");
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode });
  return path;
}
/** test/windows has the tests of `.cmd` files. */
const withShell = it.skipIf(process.platform === "win32");
const BARE = { source: SCORES.source, file: "src/scores.cl" };

withShell("reduces a bare source with a script that finds only that file, under its own name", async () => {
  const output = temporaryFolder();
  const test = script('[ $# = 0 ] && [ "$(ls)" = scores.cl ] && grep -q 1000 scores.cl');
  const result = await reduced(BARE, { test, output });
  expect(result.tokensAfter).toBeLessThan(15);
  expect(readdirSync(output)).toEqual([".clshrink", "kernel.cl"]);
  expect(readFileSync(join(output, "kernel.cl"), "utf8")).toContain("1000");
  expect(result.notes).toEqual([expect.stringContaining("unchecked")]);
});

it("reduces as text what cannot be preprocessed here", async () => {
  const source = '#include "elsewhere.h"\nint a;\nint needed;\nint b;\n';
  const result = await reduced({ source, file: "a.cl" }, { test: (c) => c.source.includes("needed") });
  expect(result.case.source).not.toMatch(/\b(a|b|include)\b/);
});

it("validates the candidates of a case, and shrinks its launch", async () => {
  const tested: unknown[] = [];
  const result = await reduced(SCORES, { test: (c) => tested.push(c) > 0 && c.source.includes("max(") });
  expect(tested.filter((c) => interpret(c).status !== "ok")).toEqual([]);
  expect([result.case.global, result.driverRuns]).toEqual([[1], tested.length]);
  expect((await reduce({ ...SCORES, args: [zeros(1), zeros(4)] }, { test: () => true })).status).toBe("kernel-fault");
});

withShell("changes the launch only if the script reads it", async () => {
  const c = { ...SCORES, file: "scores.cl" };
  const aware = await reduced(c, { test: script("grep -q scores.cl case.json && grep -q 'max(' scores.cl") });
  const blind = await reduced(c, { test: script("grep -q 'max(' scores.cl") });
  expect(aware.case.global).toEqual([1]);
  expect(blind.case).toMatchObject({ global: [4], args: SCORES.args });
  expect(blind.tokensAfter).toBeLessThan(40);
});

withShell("reduces a shader with a script that has its own dispatch, in which a binding may go unused", async () => {
  const declarations = `${OUT} @group(0) @binding(1) var<storage> other: i32; override N = 1;`;
  const args = [0, 1].map((binding) => bound(new Uint8Array(16).fill(3), 0, binding));
  const given = shaderOf("out[id.x] = max(other, N);", { global: [2], options: "-DN=5", args }, declarations);
  const c = {
    ...given,
    source: given.source.replace("size(1)", "size(2)").replace("workgroup_id", "global_invocation_id"),
  };
  const result = await reduced(c, { test: script("grep -q storage shader.wgsl && grep -q 'out\\[id' shader.wgsl") });
  expect(result.case.source).not.toMatch(/other|max/);
  expect([workgroupsOf(result.case), result.case.args]).toMatchObject([[2], [{ data: args[0].data }]]);
});

withShell.each([
  ["echo no such tool; exit 7", 0o755, /does not accept the untouched kernel.*status 7.*no such tool/s],
  ["sleep 600", 0o755, /ran past 0.2 s/],
  ["true", 0o644, /chmod \+x/],
])("explains a script that does not work: %s", async (body, mode, message) => {
  await expect(reduce(BARE, { test: script(body, mode), timeout: 0.2 })).rejects.toThrow(message);
});

withShell("gives a script a timeout that is longer than a timer can hold", async () => {
  const result = await reduced(BARE, { test: script("sleep 0.05"), timeout: 3e6, maxTime: 0 });
  expect(result.confirmed).toBe(true);
});

it("needs a test for a source with no launch", async () => {
  await expect(reduce(BARE)).rejects.toThrow(/needs a test of your own/);
});
