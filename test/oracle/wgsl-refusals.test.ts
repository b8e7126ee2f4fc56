import { expect, test } from "vitest";
import { wgsl } from "../../src/languages/wgsl/language.js";
import { checks } from "../../src/languages/wgsl/oracle/index.js";
import { check } from "../../src/triage/check.js";
import { OUT, shaderOf } from "../device/webgpu/shaders.js";

const INFO = {
  type: "cpu",
  version: "WebGPU",
  extensions: [],
  limits: { maxComputeWorkgroupsPerDimension: 65535, maxComputeWorkgroupStorageSize: 16384 },
};
const REFUSED = { status: "refused", stage: "build", error: "GPUValidationError", log: "error: no" };

function reasonFor(launch, outcome = REFUSED, info = INFO) {
  const analysis = wgsl.analyse(wgsl.parse(launch.source), wgsl.dialectOf(""));
  return checks.allowedFailure(outcome, { launch, analysis }, info);
}

const POINTER = shaderOf("var v = vec2i(); let p = &v; _ = p.x;");
const HALF = shaderOf("", {}, "enable f16;");

test.each([
  [shaderOf("out[0] = 1.5;"), /not valid/],
  [shaderOf("_ = 1 / N;", {}, "override N = 0; @compute @workgroup_size(1) fn other() {}"), /not valid/],
  [HALF, /shader-f16/],
  [POINTER, /pointer_composite_access/],
  [shaderOf("", { global: [70_000] }), /maxComputeWorkgroupsPerDimension is 65535, and the dispatch needs 70000/],
  [shaderOf("w[0] = 1;", {}, "var<workgroup> w: array<i32, 5000>;"), /maxComputeWorkgroupStorageSize/],
  [shaderOf("var large: array<i32, 5000>;"), /8192/],
])("a refusal is allowed: %#", (launch, reason) => {
  expect(reasonFor(launch)).toMatch(reason);
});

test("a refusal of a valid shader within what the device reports is not", () => {
  const offering = { ...INFO, extensions: ["shader-f16", "pointer_composite_access"] };
  expect([shaderOf(""), HALF, POINTER].map((launch) => reasonFor(launch, REFUSED, offering))).toEqual(
    Array(3).fill(undefined),
  );
});

const texture = (channel, rest) => ({ kind: "image", size: [1, 1], order: "RGBA", channel, ...rest });
const LINEAR = { kind: "sampler", filter: "linear" };
const FILTERING = "the texture is used with a sampler that's SamplerBindingType::Filtering";

test.each([
  [[texture("UNSIGNED_INT8"), LINEAR], FILTERING, "a linear sampler cannot filter its rgba8uint textures"],
  [[texture("FLOAT"), LINEAR], FILTERING, "a linear sampler cannot filter its rgba32float textures"],
  [[texture("UNORM_INT8"), LINEAR], FILTERING, undefined],
  [[texture("UNSIGNED_INT8"), LINEAR], "error: no", undefined],
  [[texture("UNORM_INT8")], "it does not support storage access", "it lacks a feature that the dispatch needs"],
  [
    [texture("UNORM_INT8", { type: "2d_array", size: [1, 1, 300] })],
    "error: no",
    "its maxTextureArrayLayers is 256, and the dispatch needs 300",
  ],
])("a refusal of textures: %#", (args, log, reason) => {
  const info = { ...INFO, limits: { maxTextureArrayLayers: 256 } };
  expect(reasonFor(shaderOf("", { args }), { ...REFUSED, log }, info)).toBe(reason);
});

test("a shader that is not valid needs no good side to crash a compiler, and its refusal is bad input", async () => {
  const checkWith = (outcome) =>
    check(shaderOf("out[0] = 1.5;"), { device: { name: "planted", run: async () => outcome } });
  expect(await checkWith({ status: "crash", stage: "build", signal: "SIGABRT", log: "" })).toMatchObject({
    verdict: "driver-bug",
    wrong: "bad",
    notes: [expect.stringMatching(/^The shader is unchecked: shader\.wgsl:2/)],
  });
  await expect(checkWith(REFUSED)).rejects.toThrow(/^shader\.wgsl:2: neither side builds the shader.*not valid/);
});

test("a device that does not describe itself need offer no feature", () => {
  const parsed = { launch: HALF, analysis: wgsl.analyse(wgsl.parse(HALF.source), wgsl.dialectOf("")) };
  expect(checks.allowedFailure(REFUSED, parsed)).toMatch(/shader-f16/);
});

test("a case has no immediate data, so a shader that needs some may be refused", () => {
  const launch = shaderOf("_ = given;", {}, "var<immediate> given: i32;");
  expect(reasonFor(launch, REFUSED, { ...INFO, extensions: ["immediate_address_space"] })).toMatch(/immediate data/);
});

test("a missing language extension excuses no crash and no wrong value", () => {
  expect(reasonFor(POINTER, { status: "crash", stage: "build", signal: "SIGABRT", log: "" })).toBeUndefined();
  expect(reasonFor(POINTER, { status: "ok", buffers: [], stdout: "" })).toBeUndefined();
});

test("a lost device is excused only on a GPU that ran for long", () => {
  const lost = (run) => ({
    status: "refused",
    stage: "run",
    error: "GPUDeviceLost",
    log: "",
    seconds: { build: 0, run },
  });
  const gpu = { ...INFO, type: "gpu" };
  expect(reasonFor(shaderOf(""), lost(3), gpu)).toEqual(expect.any(String));
  expect([reasonFor(shaderOf(""), lost(0.1), gpu), reasonFor(shaderOf(""), lost(3))]).toEqual([undefined, undefined]);
});

test("naga's refusals are the same if their causes are, wherever they stand", () => {
  const messageOf = (where, cause) =>
    checks.refusalMessage(`Shader validation error: ${where} is invalid\n  ┌─ :3:1\n  = ${cause}\n`);
  const returns = (type) => `The \`return\` expression None does not match the declared return type Some([${type}])`;
  expect(messageOf("Function [0] 'f'", returns(0))).toBe(messageOf("Entry point m at Compute", returns(4)));
  expect(messageOf("Function [0] 'f'", returns(0))).not.toBe(
    messageOf("Function [0] 'f'", "Expression [3] is invalid"),
  );
});

test("where the reference has no values, the verdict asks for a real good side", async () => {
  const launch = shaderOf("out[0] = subgroupAdd(1);", {}, `enable subgroups; ${OUT}`);
  const run = async () => ({ status: "ok", buffers: [new Uint8Array([1, 0, 0, 0])], stdout: "" });
  const { verdict, notes } = await check(launch, { device: { name: "planted", run } });
  expect([verdict, notes.join(" ")]).toEqual(["undecided", expect.stringContaining("name a real good side")]);
});
