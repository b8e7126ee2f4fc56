import { expect } from "vitest";
import type { Argument } from "../../src/case/case.js";
import { runtime } from "../../src/languages/wgsl/runtime/index.js";
import { interpret } from "../../src/reference/interpret.js";
import { runIn } from "./tiers.js";

export const bound = (binding, array, type = "storage"): Argument => ({
  kind: "buffer",
  type: "int",
  data: new Uint8Array(array.buffer),
  binding: { group: 0, binding, type },
});

/**
 * `code` is an entry point's body, after any declarations and a `#`. It has `words` words of `type` in `out`,
 * `n[i] == i`, 16 floats in `f`, and its global id in `id`. One invocation runs unless `size` or `groups` say otherwise.
 * `extra` holds further arguments.
 */
export function run(
  code,
  { type = "i32", words = 16, size = 1, groups = 1, options = "", floats, extra = [], kernel = "main", ...rest } = {},
) {
  const [body, before = ""] = code.split("#").reverse();
  const source = `enable f16; ${before}
    @group(0) @binding(0) var<storage, read_write> out: array<${type}>;
    @group(0) @binding(1) var<storage> n: array<i32, 16>;
    @group(0) @binding(2) var<storage> f: array<f32>;
    @compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) gid: vec3u) { let id = i32(gid.x);
    ${body} }`;
  const ramp = Array.from({ length: 16 }, (_, i) => i);
  const args = [
    bound(0, new Int32Array(words)),
    bound(1, Int32Array.from(ramp), "read-only-storage"),
    bound(2, Float32Array.from(floats ?? ramp.map((i) => i / 10)), "read-only-storage"),
    ...extra,
  ];
  const { program } = runtime.read({ source, file: "s.wgsl", options });
  const launch = { kernel, global: [groups], args, options };
  return interpret({ program, dialect: runtime.dialectOf(options), launch, maxSteps: 2_000_000, ...rest }, runtime);
}

/** Expects generated code to give the closures' result. */
export function inBothTiers(code, setup) {
  const [expected, generated] = ["closures", "generated"].map((tier) => runIn(tier, () => run(code, setup)));
  expect(generated.result).toEqual(expected.result);
  return generated;
}
