import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { unzipSync } from "fflate";
import { chromium } from "playwright-core";
import { beforeAll, describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { start } from "../cli/support.js";
import { build, OCLGRIND, run, runPython } from "../report/programs.js";

const LAYER = join(scratchFolder(), "planted.so");
const CACHE = scratchFolder();
const ON_RUSTICL = ["--bad", "rusticl", "--good", "pocl"];

beforeAll(() => {
  execFileSync("cc", ["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "test/hunt/planted-layer.c", "-o", LAYER]);
});

function application(scenario, platform = "Portable") {
  return ["--", "/usr/bin/python3", resolve("test/hunt/application.py"), platform, ...scenario.split(" ")];
}

/** It builds in a twentieth of PoCL's time, so it serves where the driver does not matter. */
function onOclgrind(scenario) {
  return application(scenario, "Oclgrind").toSpliced(1, 0, "env", `OCL_ICD_VENDORS=${OCLGRIND.OCL_ICD_VENDORS}`);
}

function clshrink(cwd, words, env = {}) {
  return start(cwd, words, { RUSTICL_ENABLE: "llvmpipe", XDG_CACHE_HOME: CACHE, ...env }).ended;
}

async function hunt(words, env) {
  const cwd = scratchFolder();
  const ended = await clshrink(cwd, ["hunt", "-o", "out", "--json", "--no-oclgrind", "--jobs", "1", ...words], env);
  return { cwd, out: join(cwd, "out"), status: ended.status, stderr: ended.stderr, ...ended.json };
}

const verdictsOf = ({ cases }) => Object.fromEntries(cases.map(({ name, verdict }) => [name, verdict]));

describe("a late miscompilation that hands another kernel a bad index", () => {
  const program = application("shelves", "rusticl");
  const patch = "out/0040-place/workaround.patch";
  let found = {};

  test("is traced to its launch, and the other kernel is not blamed", async () => {
    found = await hunt([...ON_RUSTICL, ...program]);
    expect(verdictsOf(found)).toEqual({
      "0001-place": "agree",
      "0040-place": "driver-bug",
      "0041-fetch": "consequence",
    });
    expect(found.firstWrong).toEqual({ launch: 40, kernel: "place", case: "0040-place" });
    expect(found.cases[2].consequenceOf).toBe("0040-place");
    expect(found.watch).toMatchObject({ launches: 41, compared: 41, hostMistakes: [] });
    expect(found.watch.kept[1].spread).toEqual({
      kernels: [{ kernel: "fetch", launches: 1, first: 41, last: 41 }],
      readBy: "clEnqueueReadBuffer",
    });
    expect(found.status).toBe(0);
  });

  test("is gone from the application once the workaround is swapped in", async () => {
    expect((await clshrink(found.cwd, ["exec", "--patch", patch, ...program])).stdout).toBe("[0, 5, 10]\n");
    const again = await clshrink(found.cwd, ["hunt", "-o", "again", ...ON_RUSTICL, "--patch", patch, ...program]);
    expect(again.stdout).toContain("With the change: Compared all 41 launches of 2 kernels: none differs.");
    expect(again.status).toBe(1);
  });

  test("is still wrong in a retest, fixed on another driver, and then newly wrong", async () => {
    const retest = (...words) => clshrink(found.cwd, ["retest", "out/0040-place", "--json", "--runs", "1", ...words]);
    const same = await retest("--junit", "junit/results.xml");
    expect([same.status, same.json.cases[0].status]).toEqual([1, "still-wrong"]);
    const parse =
      "import sys, xml.etree.ElementTree as T; print(T.parse(sys.argv[1]).find('.//failure').get('message'))";
    expect(`${execFileSync("python3", ["-c", parse, join(found.cwd, "junit/results.xml")])}`).toBe("still-wrong\n");
    const other = await retest("--device", "pocl");
    expect([other.status, other.json.cases[0].status]).toEqual([0, "fixed"]);
    writeFileSync(join(found.cwd, "last.json"), other.stdout);
    expect((await retest("--baseline", "last.json")).json.cases[0].status).toBe("newly-wrong");
  });
});

describe("a fault planted in the build of a kernel that writes an image", () => {
  const planted = { OPENCL_LAYERS: LAYER, PLANT_KERNEL: "shade", PLANT_FROM: "fmin", PLANT_TO: "fmax" };
  let found = {};

  test("is found in the launch that shows it", async () => {
    found = await hunt(onOclgrind("picture"), { ...planted, OCLGRIND_PRIVATE_NOTE: "/srv/secret" });
    expect(verdictsOf(found)).toEqual({ "0001-shade": "agree", "0003-shade": "driver-bug" });
  });

  test("has an archive with only the variable that it needs, and no private path", () => {
    const archive = unzipSync(readFileSync(join(found.out, "0003-shade/repro.zip")));
    const { bad, good } = JSON.parse(Buffer.from(archive["case.json"]));
    expect([bad.env, good.env]).toEqual([{ OPENCL_LAYERS: "/path/to/planted.so" }, undefined]);
    expect(`${Buffer.concat(Object.values(archive))}`).not.toMatch(/secret|PRIVATE_NOTE|\/tmp\//);
  });

  test("has a page with the launches and the three pictures", async () => {
    const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
    try {
      const page = await browser.newPage();
      const requests = [];
      page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
      await page.goto(pathToFileURL(join(found.out, "hunt.html")).href);
      expect(requests).toHaveLength(1);
      expect(await page.locator("h1").textContent()).toBe("Launch 3 of shade is wrong");
      const classes = await page.locator("svg rect").evaluateAll((cells) => cells.map((cell) => cell.classList[0]));
      expect(classes).toEqual(["agrees", "agrees", "wrong"]);
      expect(await page.locator("figcaption").allTextContents()).toEqual(["Expected", "Actual", "Difference"]);
      const reds = await page.locator("figure img").evaluateAll((images) =>
        images.map((image) => {
          const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
          canvas.drawImage(image, 0, 0);
          return [16, 30].map((x) => canvas.getImageData(x, 20, 1, 1).data[0]);
        }),
      );
      expect(reds).toEqual([
        [128, 64],
        [128, 229],
        [0, 255],
      ]);
      await page.locator("a").click();
      expect(await page.locator("h1").textContent()).toMatch(/computes wrong floats/);
    } finally {
      await browser.close();
    }
  });

  test("is gone with that kernel unoptimized", async () => {
    const { watch, status } = await hunt(["--unoptimized", "shade", ...onOclgrind("picture")], planted);
    expect([watch.compared, watch.differing, status]).toEqual([3, 0, 1]);
  });
});

describe("a bug that needs two launches (planted)", () => {
  test("in what the driver holds over reduces to two, and the reproducers replay them", async () => {
    const planted = { OPENCL_LAYERS: LAYER, PLANT_AFTER: "scale", PLANT_TWICE: "bump" };
    const found = await hunt(onOclgrind("sequence"), planted);
    expect(found.firstWrong).toMatchObject({ launch: 5, kernel: "bump" });
    expect((await loadCase(join(found.out, "captured/0005-bump"))).earlier).toHaveLength(4);
    const result = join(found.out, "0005-bump");
    expect(await loadCase(result)).toMatchObject({ kernel: "bump", earlier: [{ kernel: "scale" }] });
    const [program, script] = [
      await build(readFileSync(join(result, "repro.c"))),
      readFileSync(join(result, "repro.py")),
    ];
    for (const [variables, status] of [
      [{ ...OCLGRIND, ...planted }, 1],
      [OCLGRIND, 0],
    ]) {
      expect(await run(program, [], variables)).toMatchObject({ status });
      expect(await runPython(script, [], variables)).toMatchObject({ status });
    }
  });

  test("in a program-scope variable reduces to the launch that stores it and the one that reads it", async () => {
    const planted = { OPENCL_LAYERS: LAYER, PLANT_KERNEL: "set", PLANT_FROM: "max", PLANT_TO: "min" };
    const found = await hunt(["--no-report", ...onOclgrind("variables")], planted);
    // Oclgrind runs such variables, but does not promise to.
    expect(verdictsOf(found)).toEqual({ "0001-set": "agree", "0002-idle": "agree", "0003-get": "undecided" });
    expect(await loadCase(join(found.out, "0003-get"))).toMatchObject({ kernel: "get", earlier: [{ kernel: "set" }] });
  });
});

describe("a kernel that needs what an earlier launch left in a variable", () => {
  test("is not blamed where the options leave that launch out", async () => {
    const found = await hunt(["--runs", "1", "--kernel", "get", ...onOclgrind("variables")]);
    expect([verdictsOf(found), found.watch.differing]).toEqual([{ "0003-get": "agree" }, 0]);
  });

  test("is not blamed where that launch is too long ago", async () => {
    const found = await hunt(["--runs", "1", "--kernel", "get", ...onOclgrind("variables 260")]);
    expect(found.cases).toMatchObject([{ verdict: "undecided", reason: expect.stringContaining("lacks earlier") }]);
  });
});

test("a patch applies whatever its line endings and the source's last newline", async () => {
  const cwd = scratchFolder();
  const line = (step) => `kernel void bump(global int *a) { a[get_global_id(0)] += ${step}; }`;
  const marker = "\\ No newline at end of file";
  const patch = ["--- a/k.cl", "+++ b/k.cl", "@@ -3 +3 @@", `-${line(1)}`, marker, `+${line(7)}`, marker, ""];
  writeFileSync(join(cwd, "fix.patch"), patch.join("\r\n"));
  expect((await clshrink(cwd, ["exec", "--patch", "fix.patch", ...onOclgrind("many 1")])).stdout).toBe(
    "[7, 8, 9, 10]\n",
  );
});

test("legal differences are ranked by what they add, and explained", async () => {
  const found = await hunt(["--runs", "1", "--good", "rusticl", ...application("drift")]);
  expect(found.drift.map(({ kernel }) => kernel)).toEqual(["coarse", "fine"]);
  expect(found.drift[0]).toMatchObject({ reachesHost: true, explanation: { causes: [{ at: { line: 1 } }] } });
  expect(found.drift[0].share).toBeGreaterThan(0.9);
  expect([found.firstWrong, found.status]).toEqual([undefined, 1]);
});

describe("mistakes of the host", () => {
  test("are each named with their call", async () => {
    const { watch } = await hunt(["--runs", "1", ...onOclgrind("mistakes")]);
    expect(watch.hostMistakes.map(({ kind, call, launch }) => [kind, call, launch])).toEqual([
      ["unwritten-read", "clEnqueueNDRangeKernel", 1],
      ["unwritten-read", "clEnqueueReadBuffer", 1],
      ["read-only-write", "clEnqueueNDRangeKernel", 3],
      ["overlapping-arguments", "clEnqueueNDRangeKernel", 4],
      ["unordered-launches", "clEnqueueNDRangeKernel", 6],
    ]);
  });

  test("are not seen in the same calls made rightly", async () => {
    const { watch } = await hunt(["--runs", "1", ...onOclgrind("careful")]);
    expect(watch).toMatchObject({ compared: 9, differing: 0, hostMistakes: [] });
  });
});

test("shared virtual memory with offsets is captured and compared", async () => {
  const found = await hunt(["--runs", "1", ...application("shared_memory")]);
  expect(found.watch).toMatchObject({ compared: 1, differing: 0, hostMistakes: [] });
  expect(verdictsOf(found)).toEqual({ "0001-copy": "agree" });
  expect((await loadCase(join(found.out, "captured/0001-copy"))).args).toMatchObject([
    { kind: "buffer", svm: { offset: 8 } },
    { kind: "alias", of: 0, offset: 36 },
  ]);
});

test.each([
  [[], 200],
  [["--budget", "10%"], 20],
  [["--launches", "150-159"], 10],
])("with %j, %i of 200 launches are compared, and one is kept", async (words, compared) => {
  const found = await hunt(["--runs", "1", ...words, ...onOclgrind("many 200")]);
  expect(found.watch).toMatchObject({ launches: 200, compared, differing: 0 });
  expect(readdirSync(join(found.out, "captured")).filter((name) => name.endsWith("bump"))).toHaveLength(1);
});

test("an edited source is swapped in, and a change that fits nothing is an error", async () => {
  const cwd = scratchFolder();
  const edited = "kernel void copy(global int *o, global int *i) {}\nkernel void bump(global int *a) { a[0] = 77; }\n";
  writeFileSync(join(cwd, "edited.cl"), edited);
  writeFileSync(join(cwd, "other.cl"), "kernel void other() {}");
  const exec = (...words) => clshrink(cwd, ["exec", ...words, ...onOclgrind("many 1")]);
  expect(await exec("--source", "edited.cl")).toMatchObject({ status: 0, stdout: "[77, 1, 2, 3]\n" });
  expect(await exec("--source", "other.cl")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("replaced nothing"),
  });
  expect((await exec("--unoptimized", "bumb")).stderr).toContain('Did you mean "bump"?');
});
