// What a real driver gives under a float option must lie within the bounds.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openDevice } from "../../src/device/open.js";
import { interpret } from "../../src/reference/interpret.js";
import { boundOf, buffer, requestFor } from "./support.js";

const ITEMS = 200;
const VALUES = [
  ..."mad fma".split(" ").map((name) => `${name}(a.x, b.x, c.x)`),
  ..."fmax fmin maxmag minmag nextafter remainder".split(" ").map((name) => `${name}(a.x, b.x)`),
  ..."dot(a, b); cross(a, b).x; length(a); fast_length(a); distance(a, b); normalize(a).y".split("; "),
  "dot(a * 1.1f, b)",
  "a.x * b.x + c.x",
];
/** The exponents of `a`, `b` and `c`, at which an operand, a product or a square is about the least normal float. */
const EXPONENTS = [
  [-126, -126, -126],
  [-63, -63, -126],
  [-126, 0, -126],
];

test("near the denormals, PoCL's results with -cl-denorms-are-zero are within the bounds", async () => {
  const draws = fc.sample(fc.noBias(fc.integer({ min: -3000, max: 3000 })), { seed: 1, numRuns: 12 * ITEMS });
  const exponentAt = (at) => EXPONENTS[Math.floor(at / 12) % 3][(at >> 2) % 3];
  const inputs = Float32Array.from(draws, (draw, at) => (draw % 2 ? -1 : 1) * 2 ** (exponentAt(at) + draw / 1000));
  const source = `kernel void k(global float *out, global const float4 *in) {
    int id = get_global_id(0); float4 a = in[3 * id], b = in[3 * id + 1], c = in[3 * id + 2];
    ${VALUES.map((value, index) => `out[${index * ITEMS} + id] = ${value};`).join("\n")} }`;
  const args = [new Float32Array(VALUES.length * ITEMS), inputs].map(buffer);
  const launch = { source, file: "k.cl", kernel: "k", options: "-cl-denorms-are-zero", global: [ITEMS], args };
  const pocl = await openDevice({ device: "pocl" }, { jobs: 1 });
  onTestFinished(() => pocl.close());
  const actual = [...new Float32Array(Uint8Array.from((await pocl.run(launch)).buffers[0]).buffer)];
  const result = interpret(requestFor(launch, { skipSamples: true }));
  const bounded = actual
    .map((x, at) => ({ value: VALUES[Math.floor(at / ITEMS)], x, bound: boundOf(result, at) }))
    .filter(({ bound }) => bound);
  expect(bounded.filter(({ x, bound: [low, high] }) => !(low <= x && x <= high))).toEqual([]);
  expect(bounded.length / actual.length).toBeGreaterThan(0.9);
});
