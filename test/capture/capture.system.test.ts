import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { capture } from "../../src/capture/capture.js";
import { layerLibrary } from "../../src/capture/layer.js";
import { scratchFolder } from "../../src/device/scratch.js";
import { OCLGRIND, POCL } from "../report/programs.js";
import { compile, ints, record, recordScenario, replay, run } from "./support.js";

const names = ({ cases }) => cases.map(({ folder }) => basename(folder));

describe("the layer", () => {
  const sources = readdirSync("native", { recursive: true }).filter((name) => name.endsWith(".c"));

  test.each([
    ["gcc", "windows"],
    ["clang", "windows"],
    ["x86_64-w64-mingw32-gcc", "linux"],
  ])("has no warning under %s", (compiler, other) => {
    const own = sources.filter((name) => !name.startsWith(other));
    const options = ["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", '-DLOADER=""'];
    expect(execFileSync(compiler, [...options, ...own], { cwd: "native" })).toHaveLength(0);
  });

  test("has the slots and constants of OpenCL's own headers", () => {
    const header = readFileSync("native/opencl.h", "utf8");
    const facts = [
      ...[...header.matchAll(/X\((\d+), \w+, (\w+)/g)].map(
        ([, slot, name]) => `offsetof(cl_icd_dispatch, cl${name}) == ${slot} * sizeof(void *)`,
      ),
      ...[...header.matchAll(/(CL_\w+) = ([^,\n]+)/g)].map(([, name, value]) => `${name} == (${value})`),
    ];
    expect(facts.length).toBeGreaterThan(70);
    const input = `#include <CL/cl_layer.h>\n${facts.map((fact) => `_Static_assert(${fact}, "");`).join("\n")}`;
    execFileSync("cc", ["-DCL_TARGET_OPENCL_VERSION=300", "-fsyntax-only", "-xc", "-"], { input });
  });

  test("is built once, and a missing compiler is named", async () => {
    const library = await layerLibrary();
    vi.stubEnv("CC", "no-such-compiler");
    expect(await layerLibrary()).toBe(library);
    vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
    await expect(layerLibrary()).rejects.toThrow(/needs a C compiler.*CC/);
    vi.unstubAllEnvs();
  });

  test("stands in front of a loader that takes no layers", async () => {
    const folder = scratchFolder();
    const loader = execFileSync("cc", ["-print-file-name=libOpenCL.so.1"], { encoding: "utf8" }).trim();
    const withoutLayers = readFileSync(loader, "latin1").replaceAll("OPENCL_LAYERS", "OPENCL_NOTHIN");
    writeFileSync(join(folder, "libOpenCL.so.1"), withoutLayers, "latin1");
    const env = { ...process.env, LD_LIBRARY_PATH: folder, ...OCLGRIND };
    const game = [compile("examples/game/game.c"), "1", resolve("examples/physics")];
    expect(names(await record("oclgrind", game, { env, kernel: "applyWind" }))).toEqual(["0001-applyWind"]);
  });

  test("says so if it was never loaded", async () => {
    const result = await record("pocl", ["sh", "-c", "exit 5"]);
    expect(result).toMatchObject({ status: 5, loaded: false, cases: [] });
    expect(result.notes).toEqual([expect.stringMatching(/never loaded.*ocl-icd 2\.3\.0/)]);
  });
});

describe("a loader without layers (ocl-icd, with the variable renamed)", () => {
  const folder = scratchFolder();
  const installed = execFileSync("cc", ["-print-file-name=libOpenCL.so.1"], { encoding: "utf8" }).trim();
  const changed = readFileSync(installed, "latin1").replaceAll("OPENCL_LAYERS", "OPENCL_UNUSED");
  writeFileSync(join(folder, "libOpenCL.so.1"), changed, "latin1");
  const env = { ...process.env, ...POCL, LD_LIBRARY_PATH: folder };

  test("gives the same cases and output for a module that is linked against it", async () => {
    const plain = await recordScenario("pocl", "frames");
    const result = await recordScenario("pocl", "frames", { env });
    expect(result).toMatchObject({ status: 7, stdout: plain.stdout, stderr: plain.stderr, notes: [] });
    expect(names(result)).toEqual(names(plain));
    expect(await replay(result.launches[4])).toEqual(await replay(plain.launches[4]));
  });

  test.each(["libOpenCL.so", "libOpenCL.so.1"])("is reached by a program that opens %s itself", async (name) => {
    const script = `from ctypes import *
cl, platform, size = CDLL("${name}"), c_void_p(), c_size_t()
print(cl.clGetPlatformIDs(1, byref(platform), None), cl.clGetPlatformInfo(platform, 0x902, 0, None, byref(size)))`;
    const result = await record("pocl", ["/usr/bin/python3", "-c", script], { env });
    expect(result).toMatchObject({ loaded: true, stdout: "0 0\n", stderr: "" });
  });
});

describe("the choice of launches", () => {
  test("is the first three of each kernel, with equal data stored once and the application undisturbed", async () => {
    const result = await recordScenario("rusticl", "frames");
    expect(result).toMatchObject({
      status: 7,
      stdout: "3c0000003d0000003e0000003f000000\n",
      stderr: "bye\n",
      notes: [],
    });
    expect(names(result)).toEqual(["0001-add", "0002-idle", "0003-add", "0004-idle", "0005-add", "0006-idle"]);
    expect(ints(result.launches[4].args[0])).toEqual([20, 21, 22, 23]);
    expect(result.launches[0].bad).toEqual({ device: "rusticl", env: { RUSTICL_ENABLE: "llvmpipe" } });
    expect(readdirSync(join(result.output, "data"))).toHaveLength(1);
  });

  test("follows kernel, skip and count", async () => {
    const result = await recordScenario("rusticl", "frames", { kernel: ["add", "idel"], skip: 4, count: 1 });
    expect(result.launches.map(({ args }) => ints(args[0])[0])).toEqual([30]);
    expect(result.notes).toEqual(['No kernel named "idel" was launched. Did you mean "idle"?']);
  });

  test("leaves out what is over the size limit", async () => {
    const result = await recordScenario("rusticl", "frames", { kernel: "idle", maxBytes: 3999 });
    expect(result.cases).toEqual([]);
    expect(result.notes).toEqual([expect.stringMatching(/idle was left out.*3999 bytes.*--max-bytes/)]);
  });
});

describe("a case holds", () => {
  test("sub-buffers, aliases, hidden buffers, local memory, structs and null pointers", async () => {
    const { launches, stdout } = await recordScenario("pocl", "arguments");
    expect(launches[0]).toMatchObject({ global: [2], local: [2], offset: [4], bad: { device: "pocl" } });
    expect(launches[0].args).toMatchObject([
      { kind: "alias", of: 1, offset: 1024, bytes: 64 },
      { kind: "buffer", type: "int" },
      { kind: "alias", of: 1, offset: 0, bytes: 8192 },
      { kind: "buffer" },
      { kind: "local", bytes: 64 },
      { kind: "scalar" },
      { kind: "null" },
      { kind: "null" },
    ]);
    expect((await replay(launches[0]))[0]).toBe(stdout.trim());
    expect(stdout).toMatch(/^25000000/);

    const [high, low, apart] = launches[1].args;
    expect(high).toEqual({ kind: "alias", of: 1, offset: 1024, bytes: 2048 });
    expect([low.data.length, ints(low).at(-1), ints(apart)]).toEqual([3072, 1023, [1024, 1025]]);
    await replay(launches[1]);
  });

  test.each(["pocl", "rusticl"])(
    "1-D, buffer and array images, and one that is passed twice, on %s",
    async (driver) => {
      const [launch] = (await recordScenario(driver, "image_types")).launches;
      expect(launch.args).toMatchObject([
        { size: [2] },
        { size: [5], type: "1d_buffer" },
        { size: [2, 3], type: "1d_array" },
        { kind: "alias", of: 2 },
        { size: [2, 1, 4], type: "2d_array" },
      ]);
      const out = Buffer.from((await replay(launch)).at(-1), "hex");
      expect([7, 8, 15].map((lane) => out.readFloatLE(4 * lane))).toEqual([7, 24, 52]);
    },
  );

  test("images and samplers", async () => {
    const [launch] = (await recordScenario("pocl", "images")).launches;
    expect(launch.args).toMatchObject([
      { size: [3, 2], order: "RGBA", channel: "UNORM_INT8" },
      { normalized: true, addressing: "repeat", filter: "nearest" },
      { size: [3, 2], channel: "FLOAT" },
      { size: [2, 2, 4] },
    ]);
    expect([...launch.args[0].data.subarray(10, 14)]).toEqual([10, 11, 16, 17]);
    await replay(launch);
  });

  test("the memory as the kernel found it, behind user events and on other queues", async () => {
    const { launches, stdout } = await recordScenario("pocl", "events");
    expect(launches.map(({ args }) => ints(args[0])[0])).toEqual([100, 101, 121]);
    expect(stdout).toBe(`${"a5010000".repeat(4)}\n`);
  });

  test.each(["rusticl", "oclgrind"])("launches that a user event holds back on %s", async (driver) => {
    const { launches, stdout } = await recordScenario(driver, "held");
    expect(launches.map(({ args }) => ints(args[0])[0]).sort()).toEqual([0, 1]);
    expect([stdout, launches[0].bad.device]).toEqual(["02000000\n", driver]);
  });

  test("nothing of a launch that the application cancels, which runs on", async () => {
    expect(await recordScenario("pocl", "cancelled")).toMatchObject({ status: 0, stdout: "True\n", cases: [] });
  });

  test("the launches of threads and child processes", async () => {
    const { launches } = await recordScenario("rusticl", "crowd");
    const seen = launches.map(({ kernel, args }) => `${kernel} ${ints(args[1])}`);
    expect(seen.sort()).toEqual(["add0 0", "add1 1", "add2 2", "add9 9"]);
  });

  test("every header that the build could read, though the application deletes them", async () => {
    const { launches, stdout } = await recordScenario("pocl", "headers");
    const [launch] = launches;
    expect(await replay(launch)).toEqual([stdout.trim()]);
    expect(stdout).toBe("31d40000\n");
    expect(launch.source + launch.options).not.toMatch(/["I ]\//);
    expect(existsSync(join(launch.folder, "include/gen/src/other.h"))).toBe(true);
    expect(existsSync(join(launch.folder, "include/gen/src/unused.h"))).toBe(false);
  });

  test("a program that was compiled and linked in steps, as one source", async () => {
    const { launches, stdout, notes } = await recordScenario("pocl", "linked");
    expect(notes).toEqual([]);
    expect(await replay(launches[0])).toEqual([stdout.trim()]);
  });

  test("a cloned kernel's arguments, and a buffer that comes from OpenGL (planted)", async () => {
    const { launches, status } = await record("pocl", [compile("test/capture/own-loader.c", "-ldl")]);
    expect(status).toBe(0);
    expect(launches[0].source).toBe("kernel void add(global int *a, int n) { *a += n; }");
    expect(launches[0].args.map(ints)).toEqual([[40], [2]]);
    expect(await replay(launches[0])).toEqual(["2a000000"]);
  });
});

describe("when things go wrong", () => {
  test("a crash of the driver leaves a case that crashes it again", async () => {
    const path = resolve("examples/endless-loop-crash/kernel.cl");
    const result = await recordScenario("pocl", ["from_file", path, "-cl-opt-disable"]);
    expect(result.status).toBeGreaterThan(128);
    expect(result.launches).toHaveLength(1);
    expect(await run(result.launches[0])).toMatchObject({ status: "crash", signal: result.signal });
  });

  test("a crash in the build (planted by a pragma) leaves a case with made-up arguments", async () => {
    const path = join(scratchFolder(), "k.cl");
    writeFileSync(path, "#pragma clang __debug crash\nkernel void k(global int *a) { a[0] = 1; }");
    const result = await recordScenario("rusticl", ["from_file", path]);
    expect(result.cases).toMatchObject([{ kernel: "k", stage: "build" }]);
    expect(await run(result.launches[0])).toMatchObject({ status: "crash", stage: "build" });
  });

  test("a hung launch is on disk, and the signal ends the application", async () => {
    const folder = scratchFolder();
    const [path, output] = [join(folder, "k.cl"), join(folder, "out")];
    writeFileSync(path, "kernel void k(volatile global int *a) { while (a[1]) a[0]++; }");
    const controller = new AbortController();
    const running = recordScenario("pocl", ["from_file", path], { output, signal: controller.signal });
    const isLaunch = () => readFileSync(join(output, "0001-k/case.json"), "utf8").includes("[0, 1, 2, 3]");
    await vi.waitFor(() => expect(isLaunch()).toBe(true), { timeout: 60_000 }).finally(() => controller.abort());
    expect(await running).toMatchObject({ signal: "SIGTERM", cases: [{ stage: "launch" }] });
  });

  test("a program that is rightly refused leaves no case", async () => {
    const result = await recordScenario("rusticl", "broken");
    expect(result).toMatchObject({ stdout: "refused\n", cases: [], notes: ["The application launched no kernel."] });
  });

  test("a program from a binary has its source if a capture saw it built, and else gets advice", async () => {
    const words = ["binary", join(scratchFolder(), "cache.bin")];
    for (const _ of ["built in this run", "built in the last run"])
      expect((await recordScenario("pocl", words)).launches).toMatchObject([
        { source: expect.stringContaining("add") },
      ]);
    vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
    const result = await recordScenario("pocl", words).finally(vi.unstubAllEnvs);
    expect(result.cases).toEqual([]);
    expect(result.notes).toEqual([expect.stringMatching(/add comes from a binary.*kernel cache/)]);
  });

  test("bad input is refused before anything runs", async () => {
    const output = scratchFolder();
    await expect(capture([], { output })).rejects.toThrow(/no command/);
    await expect(capture(["true"], { output, count: 0 })).rejects.toThrow(/--count is 0/);
    await expect(capture(["./no-such-game"], { output })).rejects.toThrow(/no-such-game: there is no such program/);
    writeFileSync(join(output, "mine.txt"), "");
    await expect(capture(["true"], { output })).rejects.toThrow(/holds other files/);
  });
});
