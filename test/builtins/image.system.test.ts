import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { pixelOf } from "../../src/case/pixels.js";
import { openDevice } from "../../src/device/open.js";
import { readImage } from "../../src/reference/builtins/image.js";
import { bytesOf, errorModelOf, imageOf, READ, samplerOf } from "./support.js";

describe("PoCL samples as we do", async () => {
  const device = await openDevice({ device: "pocl" });
  afterAll(() => device.close());
  const seeded = (max, numRuns) => fc.sample(fc.noBias(fc.nat(max)), { seed: 1, numRuns });
  const samplers = ["nearest", "linear"].flatMap((filter) => [
    ...["clamp", "clamp_to_edge"].map((addressing) => samplerOf(addressing, filter)),
    ...["clamp", "repeat", "mirrored_repeat"].map((addressing) => samplerOf(addressing, filter, true)),
  ]);

  test.each([
    [[5, 3], "RGBA", "UNORM_INT8", ".xy"],
    [[5, 3], "BGRA", "SNORM_INT8", ".xy"],
    [[3, 4, 2], "RGBA", "UNORM_INT16", ""],
  ])("%o %s %s", async (size, order, channel, swizzle) => {
    const bytes = size.reduce((a, b) => a * b, pixelOf({ order, channel }).bytes);
    const image = imageOf(size, order, channel, Uint8Array.from(seeded(255, bytes)));
    const reads = samplers.map((_, s) => `p[${s}] = read_imagef(image, s${s}, p[${s}]${swizzle});`);
    const params = [`read_only image${size.length}d_t image`, ...samplers.map((_, s) => `sampler_t s${s}`)];
    const source = `kernel void k(global float4 *p, ${params}) { p += ${reads.length} * get_global_id(0); ${reads.join(" ")} }`;
    const samplerAt = (point) => samplers[point % samplers.length];
    const scaled = (x, lane) => (x / 4e5 - 0.7) * (samplerAt(lane >> 2).normalized ? 1 : 3);
    const points = Float32Array.from(seeded(1e6, 400 * samplers.length), scaled);
    const args = [{ kind: "buffer", type: "float4", data: bytesOf(points) }, image, ...samplers];
    const { buffers } = await device.run({ source, file: "k.cl", kernel: "k", options: "", global: [100], args });
    const ours = Array.from({ length: points.length / 4 }, (_, point) =>
      readImage(READ, image, samplerAt(point), [...points.subarray(4 * point, 4 * point + 4)], errorModelOf()),
    ).flat();
    const errors = new Float32Array(Uint8Array.from(buffers[0]).buffer).map((x, lane) => Math.abs(x - ours[lane]));
    expect(Math.max(...errors)).toBeLessThan(1e-4);
  });
});
