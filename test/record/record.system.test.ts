import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findCases } from "../../src/case/find-cases.js";
import { loadCase } from "../../src/case/load.js";
import { openDevice } from "../../src/device/open.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { launchBrowser } from "../../src/device/webgpu/worker/chromium.js";
import { run } from "../../src/oracle/run-case.js";
import { record } from "../../src/record/index.js";
import { browserSettings, commandOf } from "../report/webgpu.js";

const NAMES = ["001-plan", "002-add", "003-add", "004-add", "005-look"];
const MIP_LEVELS =
  "A dispatch of look is left out: the texture at @group(0) @binding(0) has several mip levels, which a case cannot hold.";

const dawn = await openDevice({ device: "dawn/swiftshader" }, { jobs: 1 });
afterAll(() => dawn.close());

const wordsOf = (bytes) => [...new Uint32Array(Uint8Array.from(bytes).buffer)];

/** Each case starts where the one before ended, and the last ones end with the program's numbers. */
async function expectReplay(paths, numbers) {
  const cases = await Promise.all(paths.map((path) => loadCase(path)));
  const outputs = [];
  for (const c of cases) outputs.push((await run(c, { device: dawn })).outcome.buffers.map(wordsOf));
  const [, first, indirect, shifted] = cases;
  expect(first).toMatchObject({ kernel: "add", options: "-Dgain=3", global: [1] });
  expect(first.args.map(({ data }) => wordsOf(data))).toEqual([[128, 129, 130, 131], [64]]);
  expect(indirect.global).toEqual([2]);
  expect(wordsOf(indirect.args[0].data)).toEqual(outputs[1][0]);
  expect(outputs[2][0]).toEqual(numbers.slice(0, 4));
  expect(shifted.args.map(({ data }) => wordsOf(data))).toEqual([[64, 65, 66, 67], [128]]);
  expect(outputs[4][1]).toEqual(numbers.slice(8));
  expect(numbers.slice(8)).toEqual([16, 17, 18, 19]);
}

function recordOn(side, output) {
  const { runtime = [process.execPath], environment } = commandOf(side);
  const [program, ...flags] = runtime;
  const options = { env: environment(scratchFolder()), encoding: "utf8", timeout: 60_000 };
  const { stdout, stderr } = spawnSync(program, [...flags, "test/record/main.js", output], options);
  expect(stderr).toContain(`clshrink: ${MIP_LEVELS}`);
  const result = JSON.parse(/\{"plain".*/.exec(stdout)[0]);
  expect(result.plain.error).toBeNull();
  expect(result.recorded).toEqual(result.plain);
  return result;
}

test("under Node, the cases replay to the program's numbers, which stay as they were", async () => {
  const output = join(scratchFolder(), "cases");
  const { cases, leftOut, plain } = recordOn("dawn/swiftshader", output);
  expect(readdirSync(output)).toEqual(NAMES);
  expect(leftOut).toEqual([
    MIP_LEVELS,
    "A dispatch of plan is left out: WebGPU refused the commands that it is among.",
  ]);
  await expectReplay(cases, plain.numbers);
});

test("under Deno, they follow the cases that the folder has", async () => {
  const output = scratchFolder();
  mkdirSync(join(output, "010-mine"));
  const { cases, plain } = recordOn("wgpu/swiftshader", output);
  expect(cases.map((path) => basename(path))).toEqual(NAMES.map((name) => name.replace("00", "01")));
  await expectReplay(cases, plain.numbers);
});

test("a page offers a download that clshrink reads", async () => {
  const browser = await launchBrowser(browserSettings(), []);
  try {
    const page = await browser.newPage();
    await page.route("http://localhost/**", (route) => {
      const path = new URL(route.request().url()).pathname.slice(1);
      return route.fulfill(path ? { path } : { contentType: "text/html", body: "<body></body>" });
    });
    await page.goto("http://localhost/");
    const { numbers } = await page.evaluate(`(async () => {
      const recording = (await import("/dist/record/index.js")).record();
      const result = await (await import("/test/record/program.js")).work(navigator.gpu);
      await recording.settled();
      return result;
    })()`);
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download 5 cases").click()]);
    const archive = join(scratchFolder(), download.suggestedFilename());
    await download.saveAs(archive);
    await expectReplay(await findCases(archive), numbers);
  } finally {
    await browser.close();
  }
});

test("a wrong argument gets a message", () => {
  expect(() => record({})).toThrow("record() takes navigator.gpu");
  expect(() => record({ requestAdapter() {} }, { cuont: 1 })).toThrow('no option "cuont"');
  expect(() => record({ requestAdapter() {} }, { count: -1 })).toThrow('0 or more, for "count"');
});
