import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { launchBrowser } from "../../src/device/webgpu/worker/chromium.js";
import { type Report, report } from "../../src/report/report.js";
import { check } from "../../src/triage/check.js";
import { browserSettings } from "./webgpu.js";

const AWKWARD = `</script></code><img src=x onerror=alert(1)> \` \${a} \\ é中`;
// Tint does not zero `count` again in the second round. The texture and the struct are there for the reproducers' sake.
const SHADER = `
// ${AWKWARD}
struct Totals { half: f32, rounds: array<u32> }
@group(0) @binding(0) var<storage, read_write> totals: Totals;
@group(1) @binding(3) var steps: texture_2d<u32>;
@group(1) @binding(4) var copy: texture_storage_2d<r32uint, write>;
@compute @workgroup_size(1) fn main() {
  for (var round = 0; round < 2; round++) {
    var count: u32;
    count += textureLoad(steps, vec2(0, round), 0).x;
    totals.rounds[round] = count;
  }
  totals.half = sin(totals.half);
  textureStore(copy, vec2(0, 1), vec4(7));
}
`;
const CASE = {
  source: "shader.wgsl",
  kernel: "main",
  workgroups: [1],
  args: [
    { binding: 0, buffer: "u32", values: ["0.5f", 0, 0] },
    { group: 1, binding: 3, texture: [1, 2], format: "r8uint", values: [5, 2] },
    { group: 1, binding: 4, texture: [1, 2], format: "r32uint" },
  ],
};
const SIDES = { bad: "dawn/swiftshader", good: "dawn/opengles" };

const [input, output, original] = [scratchFolder(), scratchFolder(), scratchFolder()];
const read = (name) => readFileSync(join(output, name), "utf8");
let result: Report;
let browser: Browser;

beforeAll(async () => {
  writeFileSync(join(input, "shader.wgsl"), SHADER);
  writeFileSync(join(input, "case.json"), JSON.stringify({ ...CASE, ...SIDES }));
  cpSync("examples/game-of-life", original, { recursive: true });
  const options = { output, original: await loadCase(original), searchTime: 3600, runs: 2 };
  [result, browser] = await Promise.all([report(await loadCase(input), options), launchBrowser(browserSettings(), [])]);
});
afterAll(() => browser?.close());

test("the script shows the bug on one side, and passes on the other", () => {
  expect(result.repro).toMatchObject({ file: "repro.mjs", status: "shows the bug", passesElsewhere: true });
  expect(result.repro.output).toContain("totals.rounds[1] is 7, and should be 2");
  const archived = Object.keys(unzipSync(readFileSync(join(output, "repro.zip"))));
  expect(archived.sort()).toEqual(["case.json", "report.md", "repro.html", "repro.mjs", "shader.wgsl"]);
});

test("the report speaks of a shader, with the versions and the layers that were changed", () => {
  const text = read("report.md");
  expect(text).toMatch(/^# Dawn \(npm webgpu [\d.]+\) computes wrong integers on SwiftShader/);
  expect(text.replace("Linux", "")).not.toMatch(/kernel|work-group|clang|Oclgrind|OpenCL/);
  // naga has the same bug on Vulkan, so no change of one layer decides.
  expect(result.layer.layer).toBe("cannot tell");
  expect(result.layer.reason).toMatch(/compiler, the bug stays on wgpu\S*\/swiftshader.* is gone on dawn\/opengles/);
});

test("the trigger is found, and its patch makes the example right", async () => {
  const vanishing = result.triggers.filter(({ effect }) => effect === "vanishes");
  expect(vanishing[0]).toMatchObject({
    change: expect.stringContaining("zero"),
    fixes: [[{ name: "count", line: 9 }]],
  });
  execFileSync("patch", ["-p1"], { cwd: original, input: read("workaround.patch") });
  expect(readFileSync(join(original, "shader.wgsl"), "utf8")).toContain("var neighbours: u32 = 0;");
  expect((await check(await loadCase(original), { bad: SIDES.bad })).verdict).not.toBe("driver-bug");
});

describe("in Chromium, the page", () => {
  async function open(edit = (html) => html, before = "") {
    const path = join(scratchFolder(), "repro.html");
    writeFileSync(path, edit(read("repro.html")));
    const page = await browser.newPage();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.addInitScript(before || ";");
    await page.goto(pathToFileURL(path).href);
    await page.locator("body[data-status]").waitFor();
    expect(requests).toEqual([pathToFileURL(path).href]);
    return (selector) => page.locator(selector).textContent();
  }
  const reporting = (symptom) => (html) => html.replace('symptom: "wrong-values"', `symptom: "${symptom}"`);

  test("shows the bug, the adapter and the shader", async () => {
    const textOf = await open();
    expect(await textOf("#verdict")).toBe("The bug shows. Wrong values: 1 of 5.");
    expect(await textOf("#values tr:last-child")).toBe("totals.rounds[1]27");
    expect(await textOf("#adapter")).toMatch(/swiftshader/i);
    expect(await textOf("#shader")).toBe(SHADER);
  });

  test("shows none once the shader avoids it", async () => {
    const textOf = await open((html) => html.replace("var count: u32;", "var count = 0u;"));
    expect(await textOf("#verdict")).toBe("The bug does not show here. Every value is right.");
  });

  test("shows a planted refusal, which is the bug only if one was reported", async () => {
    const broken = (html) => html.replace("var count: u32;", "var count: u33;");
    const textOf = await open((html) => reporting("refusal")(broken(html)));
    expect(await textOf("#verdict")).toBe("The bug shows. The valid shader is refused.");
    expect(await textOf("#log")).toMatch(/^GPUValidationError.*u33/s);
    expect(await (await open(broken))("#verdict")).toMatch(/^The test cannot run here/);
  });

  test.each([
    ["isValid: true", "isValid: false", "The bug does not show here. The invalid shader is refused."],
    ["languageFeatures: []", 'languageFeatures: ["later"]', "The implementation lacks later."],
  ])("takes no refusal for the reported crash in place of %s", async (from, to, verdict) => {
    const textOf = await open((html) => reporting("crash")(html.replace("count: u32", "count: u33").replace(from, to)));
    expect(await textOf("#verdict")).toContain(verdict);
  });

  test("shows a planted loss of the device", async () => {
    const lose = "GPUDevice.prototype.createCommandEncoder = function () { this.destroy(); throw new Error('lost'); }";
    expect(await (await open(reporting("crash"), lose))("#verdict")).toBe("The bug shows. The device is lost.");
  });
});
