import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import type { Device } from "../../../src/device/device.js";
import { openDevice } from "../../../src/device/open.js";
import {
  bytes,
  commandOf,
  descendantsOf,
  ints,
  isAlive,
  LONG_WAIT,
  launchOf,
  ok,
  open,
  workersOf,
} from "../helpers.js";
import { bound, OUT, shaderOf } from "./shaders.js";

const SPIN = shaderOf(
  "while (atomicLoad(&out) == 0) {}",
  {},
  "@group(0) @binding(0) var<storage, read_write> out: atomic<i32>;",
);

describe.each(["dawn/lavapipe-26", "dawn/opengles", "wgpu-28/lavapipe-22", "chromium/swiftshader"])("%s", (name) => {
  let device: Required<Device>;
  beforeAll(async () => {
    device = await openDevice({ device: name }, { jobs: 1 });
  });
  afterAll(() => device.close());

  test("describes itself", async () => {
    const info = await device.describe();
    expect(info).toMatchObject({ name, language: "wgsl", type: "cpu" });
    expect(info.platform.toLowerCase()).toMatch(new RegExp(`^${name.match(/[a-z]+/)} .*\\d`));
    expect(info.driverVersion).toMatch(/\d+\.\d+\.\d+/);
    expect(info.maxWorkGroupSize).toBeGreaterThanOrEqual(256);
    expect(info.limits.maxComputeWorkgroupsPerDimension).toBeGreaterThanOrEqual(65535);
  });

  test("binds each kind of buffer, across a gap in the groups and beside an unused one", async () => {
    const declarations = `override SCALE: i32; @id(7) override NEGATE = false;
      @group(2) @binding(5) var<storage, read_write> out: array<i32>;
      @group(0) @binding(1) var<storage> input: array<i32>;
      @group(0) @binding(0) var<uniform> base: i32;`;
    const args = [
      bound(bytes(1, 2, 3), 0, 1, "read-only-storage"),
      bound(bytes(9), 0, 3),
      bound(bytes(0, 0, 0, 0, 0, 0, 8), 2, 5),
      bound(bytes(100), 0, 0, "uniform"),
    ];
    const body = "out[id.y * 3 + id.x] = base + input[id.x] * select(SCALE, -SCALE, NEGATE) + i32(id.y);";
    const launch = { args, options: "-DSCALE=10 -D7=true", global: [12, 2], local: [4, 1] };
    const outcome = await device.run(shaderOf(body, launch, declarations));
    expect(args.map((_, index) => ints(outcome, index))).toEqual([[1, 2, 3], [9], [90, 80, 70, 91, 81, 71, 8], [100]]);
  });

  test("gives back every byte of a large buffer", async () => {
    const data = new Uint8Array(randomBytes(2 ** 19));
    const body = "out[0] = ~out[0]; out[131071] = ~out[131071];";
    const [after] = ok(await device.run(shaderOf(body, { args: [bound(data, 0, 0)] }))).buffers;
    const expected = data.map((byte, index) => (index < 4 || index >= data.length - 4 ? ~byte : byte));
    expect(Buffer.compare(after, expected)).toBe(0);
  });

  test("runs earlier launches on memory of their own, and a shader with no arguments", async () => {
    const earlier = [{ kernel: "main", global: [1], args: [bound(bytes(50), 0, 0)] }];
    expect(ints(await device.run(shaderOf("out[0]++;", { earlier })))).toEqual([1]);
    expect(ok(await device.run(shaderOf("", { args: [] }, ""))).buffers).toEqual([]);
  });

  test("samples a texture, and writes one whose rows need padding", async () => {
    const declarations = `@group(0) @binding(0) var linear: sampler;
      @group(0) @binding(1) var input: texture_2d<f32>;
      @group(0) @binding(2) var layers: texture_2d_array<u32>;
      @group(0) @binding(3) var output: texture_storage_2d<r32sint, write>;`;
    const at = (binding) => ({ binding: { group: 0, binding } });
    const image = (binding, size, order, channel, data) => ({
      kind: "image",
      size,
      order,
      channel,
      data,
      ...at(binding),
    });
    const args = [
      { kind: "sampler", normalized: true, addressing: "repeat", filter: "linear", ...at(0) },
      image(1, [2, 1], "R", "UNORM_INT8", Uint8Array.of(0, 200)),
      { ...image(2, [1, 1, 2], "R", "UNSIGNED_INT8", Uint8Array.of(3, 4)), type: "2d_array" },
      { ...image(3, [3, 2], "R", "SIGNED_INT32", bytes(1, 1, 1, 1, 1, 1)), access: "write_only" },
    ];
    const body = `let between = textureSampleLevel(input, linear, vec2f(1, 0.5), 0).x;
      textureStore(output, vec2(2, 0), vec4(i32(round(between * 25.5))));
      textureStore(output, vec2(0, 1), vec4i(textureLoad(layers, vec2(0), 1, 0)));`;
    const outcome = await device.run(shaderOf(body, { args }, declarations));
    expect(ok(outcome).buffers).toHaveLength(3);
    expect(ints(outcome, 2)).toEqual([1, 1, 10, 4, 1, 1]);
  });

  test("refuses a bad module and a bad pipeline in the build, and keeps its worker", async () => {
    const before = workersOf();
    const refused = { status: "refused", stage: "build", error: "GPUValidationError" };
    expect(await device.run(shaderOf("missing();"))).toMatchObject({
      ...refused,
      log: expect.stringContaining("missing"),
    });
    expect(await device.run(shaderOf("out[0] = 1;", { args: [bound(bytes(0), 0, 1)] }))).toMatchObject(refused);
    expect(ok(await device.run({ ...SPIN, args: [] }, { buildOnly: true })).buffers).toEqual([]);
    expect(ints(await device.run(shaderOf("out[0] = 5;")))).toEqual([5]);
    expect(workersOf()).toEqual(before);
  });

  test("says why it cannot take a launch", async () => {
    await expect(device.run(launchOf(""))).rejects.toThrow(/WebGPU device, which runs only \.wgsl/);
    await expect(device.run(shaderOf("", { options: "-cl-opt-disable" }))).rejects.toThrow(/no option "-cl-opt/);
  });
});

test("too many workgroups are refused in the run", async () => {
  const device = await open("wgpu/swiftshader");
  expect(await device.run(shaderOf("", { global: [70000] }))).toMatchObject({ status: "refused", stage: "run" });
});

test("Dawn's toggles differ from launch to launch on one worker", async () => {
  const device = await open("dawn/swiftshader");
  const before = workersOf();
  // Robustness keeps a stray index inside the array.
  const body = "let stray = out[0]; out[1] = pair.a[stray];";
  const declarations = `${OUT} struct Pair { a: array<i32, 1>, b: i32 } @group(0) @binding(1) var<storage> pair: Pair;`;
  const args = [bound(bytes(1, 0), 0, 0), bound(bytes(5, 6), 0, 1, "read-only-storage")];
  const read = async (options) => ints(await device.run(shaderOf(body, { args, options }, declarations)))[1];
  expect([await read(""), await read("enable-dawn-features=disable_robustness"), await read("")]).toEqual([5, 6, 5]);
  expect(workersOf()).toEqual(before);
});

test("a panic in naga is a crash that is named by its place, and wgpu takes no flags", async () => {
  const device = await open("wgpu-28/lavapipe-26");
  const declarations = `${OUT} fn clear(cell: ptr<function, i32>) { *cell = 0; }`;
  const outcome = await device.run(shaderOf("var cells: array<i32, 2>; clear(&cells[out[0]]);", {}, declarations));
  expect(outcome).toMatchObject({ status: "crash", stage: "build" });
  expect(outcome.signal).toMatch(/^a panic at naga-28\.0\.0\/src\/back\/spv\/\w+\.rs:\d+$/);
  expect(outcome.log).toMatch(/^panicked at naga.*\n.*not cached/);
  expect(ints(await device.run(shaderOf("out[0] = 2;")))).toEqual([2]);
  const flagged = shaderOf("", { options: "enable-dawn-features=dump_shaders" });
  await expect(device.run(flagged)).rejects.toThrow(/flag of Dawn/);
});

test.each(["dawn", "wgpu", "chromium"])(
  "an endless loop on %s is a timeout, and leaves no process",
  async (compiler) => {
    const device = await open(`${compiler}/swiftshader`);
    const processes = workersOf().flatMap((pid) => [pid, ...descendantsOf(pid)]);
    const outcome = await device.run(SPIN, { timeout: { build: 60, run: 0.3 } });
    expect(outcome).toMatchObject({ status: "timeout", stage: "run", limit: "time" });
    await vi.waitFor(() => expect(processes.filter(isAlive).map(commandOf)).toEqual([]), LONG_WAIT);
  },
);

test("the end of a browser's GPU process is a crash", async () => {
  const device = await open("chromium");
  const gpu = descendantsOf(workersOf()[0]).filter((pid) => commandOf(pid).includes("--type=gpu-process"));
  const onBuild = () => setTimeout(() => gpu.map((pid) => process.kill(pid, "SIGKILL")), 300);
  expect(await device.run(SPIN, { onBuild })).toMatchObject({ status: "crash", signal: "the end of its GPU process" });
});

test("an OpenCL device says that it takes no WGSL", async () => {
  await expect((await open("oclgrind")).run(shaderOf(""))).rejects.toThrow(/OpenCL device, and shader.wgsl is WGSL/);
});

test("a long output with newlines in it comes back whole from Deno 2.1", async () => {
  const source = shaderOf("out[id.x] = select(1, 10, id.x == 3);", {
    global: [30_000],
    args: [bound(new Uint8Array(120_000), 0, 0)],
  });
  const outcome = await (await open("wgpu-0.20/lavapipe")).run(source, { signal: AbortSignal.timeout(30_000) });
  expect(ints(outcome)).toEqual(Array(30_000).fill(1).with(3, 10));
});
