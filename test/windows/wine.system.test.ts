// Windows' Node under Wine. docs/platforms.md says what that shows and what it cannot.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, test, vi } from "vitest";
import { NODE, setUpWine } from "../../scripts/wine.js";
import { loadCase } from "../../src/case/load.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { reproC } from "../../src/languages/opencl/report/reproducers/c.js";
import {
  buildPlantedDriver,
  clshrink,
  folderWith,
  jsonOf,
  mingw,
  OCLGRIND,
  onWindows,
  PLANTED_OBJECT,
  POCL,
  RUSTICL,
  start,
} from "./support.js";

/** The numbers of planted-driver.c. */
const [ACCESS_VIOLATION, HANG, EXIT, KILLED_ONCE, GPU_RESET, PRINT] = [9001, 9002, 9003, 9004, 9005, 9006];
const LONG_WAIT = { timeout: 150_000, interval: 200 };
const C99 = ["-std=c99", "-pedantic"];

const application = join(scratchFolder(), "application.exe");
let planted = {};

vi.setConfig({ maxConcurrency: 2 });

beforeAll(async () => {
  setUpWine();
  const [driver] = await Promise.all([buildPlantedDriver(), mingw(application, "test/windows/application.c")]);
  planted = { ...OCLGRIND, CLSHRINK_OPENCL: onWindows(driver), PLANTED_CHILD: `${onWindows(application)} wait` };
});

function caseOf(source, headers = {}) {
  const args = [{ buffer: "int", count: 1, fill: 0 }];
  const text = JSON.stringify({ source: "kernel.cl", kernel: "k", global: [1], args, bad: { device: "oclgrind" } });
  return folderWith({ "kernel.cl": source, "case.json": text, ...headers });
}

const leavesNothing = (expect, run) => vi.waitFor(() => expect(run.running()).toEqual([]), LONG_WAIT);

describe.concurrent("on Windows", () => {
  test("a hunt takes the example game to a report, whose repro.c shows the bug", async ({ expect }) => {
    const folder = folderWith();
    cpSync("examples/physics", join(folder, "physics"), { recursive: true });
    await mingw(join(folder, "game.exe"), "examples/game/game.c");
    const before = readdirSync(folder);
    const output = join(folderWith(), "out");
    const limits = ["--kernel", "stepBodies", "--max-time", "1", "--jobs", "1", "--runs", "1"];
    const run = clshrink(
      ["hunt", "--json", "-o", onWindows(output), ...limits, "--", "game", "1", "physics"],
      folder,
      POCL,
    );
    expect(await jsonOf(run)).toMatchObject({ exit: 0, firstWrong: { launch: 2, kernel: "stepBodies" } });
    expect(readdirSync(folder)).toEqual(before);
    const repro = await mingw(join(folder, "repro.exe"), ...C99, join(output, "0002-stepBodies/repro.c"));
    expect(await start([repro], folder, POCL).ended).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("FAIL: the results are wrong"),
    });
    await leavesNothing(expect, run);
  });

  test.for([
    ["crash", EXIT, [], { signal: "exit code 1" }],
    ["hang", HANG, ["--timeout", "2"], { limit: "time" }],
  ])("a planted %s reduces, and leaves no process", async ([kind, number, flags, symptom], { expect }) => {
    const folder = caseOf(`kernel void k(global int *out) {\n  int unused = 1;\n  out[0] = ${number};\n}\n`);
    const words = ["reduce", "--json", onWindows(folder), "-o", "out", "--jobs", "1", "--no-report"];
    const run = clshrink([...words, ...flags], folder, planted);
    const result = await jsonOf(run);
    expect(result).toMatchObject({ exit: 0, confirmed: true, symptom: { kind, ...symptom } });
    expect(readFileSync(join(folder, "out/kernel.cl"), "utf8")).not.toContain("unused");
    await leavesNothing(expect, run);
  });

  test("the library finds headers, tells how a driver has failed, and locks a folder", async ({ expect }) => {
    const folder = caseOf('#include "my headers\\value.h"\nkernel void k(global int *out) { *out = VALUE; }', {
      "my headers/value.h": '#include "../number.h"\n#define VALUE NUMBER\n',
      "number.h": "#define NUMBER 42\n",
    });
    const marks = scratchFolder();
    const env = { ...planted, PLANTED_MARK: onWindows(join(marks, "killed")) };
    const numbers = [PRINT, KILLED_ONCE, ACCESS_VIOLATION, `${GPU_RESET}:gpu`].map(String);
    expect(await jsonOf(start([NODE, onWindows("test/windows/library.js"), ...numbers], folder, env))).toMatchObject({
      values: [42, 0, 0, 0],
      outcomes: [
        { status: "ok", stdout: "printed\n" },
        { status: "ok" },
        { status: "crash", signal: "0xC0000005" },
        { status: "timeout", stage: "run", watchdogSeconds: 2 },
      ],
      locks: [true, false],
      headers: [expect.stringMatching(/^include\/C\/.*other\.h$/), expect.stringMatching(/^include\/Z\/.*number\.h$/)],
    });
    expect(readdirSync(marks)).toEqual(["killed"]);
  });

  test("Ctrl-C ends a .cmd test with its children, and the same command resumes", async ({ expect }) => {
    const folder = folderWith({
      "k.cl": "kernel void k(global int *out) {\n  out[0] = 42;\n}\n",
      "test.cmd": `@if exist "%~dp0ran" if not exist "%~dp0go" ${onWindows(application)} wait\r\n@echo > "%~dp0ran"\r\n`,
    });
    const words = ["reduce", "--json", "k.cl", "--test", "test.cmd", "-o", "out", "--jobs", "1"];
    const first = clshrink(words, folder);
    await vi.waitFor(() => expect(first.running().join()).toContain("application.exe"), LONG_WAIT);
    first.child.kill("SIGINT");
    expect(await jsonOf(first)).toMatchObject({ exit: 130, stopped: "aborted" });
    await leavesNothing(expect, first);
    cpSync(join(folder, "ran"), join(folder, "go"));
    expect(await jsonOf(clshrink(words, folder))).toMatchObject({ exit: 0, tokensAfter: 0 });
  });

  test("capture follows a batch file into a program that finds OpenCL at run time, and changes its build", async ({
    expect,
  }) => {
    const folder = folderWith({ "play.cmd": `@${onWindows(application)} %*\r\n`, "two.h": "#define TWO 2\n" });
    const words = ["a b", "&", ""];
    const ended = await clshrink(
      ["capture", "-o", "out", "--unoptimized", "twice", "--", "play", ...words],
      folder,
      OCLGRIND,
    ).ended;
    expect(ended).toMatchObject({ status: 7, stdout: "[a b][&][]" });
    const captured = await loadCase(join(folder, "out/0001-twice"));
    expect([captured.bad, ...captured.args[0].data]).toEqual([{ device: "oclgrind" }, 21, 0, 0, 0]);
  });

  test.for([
    ["crash", `${ACCESS_VIOLATION};`, {}, "FAIL: the driver crashed with 0xC0000005"],
    ["hang", "volatile int spin = 1; while (spin);", { hangSeconds: 1 }, "FAIL: the driver hangs: the time limit"],
    ["hang", `${GPU_RESET};`, {}, "FAIL: the driver hangs: Windows has reset the GPU"],
    ["wrong-printf", 'printf("a%%\\n");', { printed: { text: "a%\n", tolerance: 0, sharesLines: false } }, "FAIL"],
    ["wrong-printf", 'printf("a\\n");', { printed: { text: "a\n", tolerance: 0, sharesLines: false } }, "PASS"],
  ])("repro.c for a %s runs: %s", async ([kind, body, rest, ending], { expect }) => {
    const launch = { source: `kernel void k() { ${body} }`, kernel: "k", options: "", global: [1], args: [] };
    const spec = { title: "", launch, parameters: [], env: { A: "b" }, checks: [], hangSeconds: 100, ...rest };
    const folder = folderWith({ "repro.c": reproC({ ...spec, symptom: { kind, stage: "run" } }) });
    const repro = await mingw(join(folder, "repro.exe"), ...C99, join(folder, "repro.c"), PLANTED_OBJECT);
    const { status, stdout } = await start([repro], folder, rest.printed ? RUSTICL : OCLGRIND).ended;
    expect([status, stdout]).toEqual([ending === "PASS" ? 0 : 1, expect.stringContaining(ending)]);
  });
});
