import { describe, expect, test } from "vitest";
import { queryImage, samplerFromBits } from "../../src/languages/opencl/runtime/images.js";
import { ImageFault, readImage, writeImage } from "../../src/reference/builtins/image.js";
import { errorModelOf, imageOf, overloadOf, READ, samplerOf } from "./support.js";

const WRITE = overloadOf("int write_imagef(image2d_t, int2, float4)");

const ramp = imageOf([4, 2], "R", "FLOAT", Float32Array.of(1, 2, 3, 4, 5, 6, 7, 8));

test.each([
  [samplerOf("none"), [1.9, 1], 6, true],
  [samplerOf("clamp_to_edge"), [9, -1], 4, true],
  [samplerOf("clamp"), [-0.1, 0], 0, true],
  [samplerOf("repeat", "nearest", true), [-0.125, 2.75], 8, true],
  [samplerOf("mirrored_repeat", "nearest", true), [1.375, -0.25], 3, true],
  [samplerOf("none", "linear"), [1, 1], 3.5, false],
  [samplerOf("clamp", "linear"), [4, 0.5], 2, false],
  [samplerOf("repeat", "linear", true), [0, 0.25], 2.5, false],
])("%o at %o", (sampler, coordinate, red, bounded) => {
  const model = errorModelOf();
  expect(readImage(READ, ramp, sampler, coordinate, model)).toEqual([red, 0, 0, 1]);
  expect(model.seen).toEqual({ allowances: [], unspecified: [], unbounded: bounded ? [] : [0, 1, 2, 3] });
});

describe("a nearest read near the edge of a pixel", () => {
  const openLanes = (sampler, coordinate, errors, image = ramp) => {
    const model = errorModelOf();
    readImage(READ, image, sampler, coordinate, model, undefined, errors);
    return model.seen.unbounded;
  };
  const normalized = (addressing) => samplerOf(addressing, "nearest", true);

  test.each([
    [normalized("clamp_to_edge"), [0.25, 0.25], undefined, [0]],
    [normalized("clamp_to_edge"), [0.3, 0.25], undefined, []],
    [normalized("clamp_to_edge"), [0.375, 0.49], undefined, [0]],
    [normalized("clamp_to_edge"), [1, 0], undefined, []],
    [normalized("clamp_to_edge"), [1e9, -1e9], undefined, []],
    [normalized("mirrored_repeat"), [1, 0], undefined, []],
    [normalized("clamp"), [1, 0.25], undefined, [0]],
    [normalized("repeat"), [0, 0.25], undefined, [0]],
    [normalized("repeat"), [1e6 + 0.375, 0.25], undefined, [0, 1, 2, 3]],
    [samplerOf("clamp"), [1, 1], undefined, []],
    [samplerOf("clamp"), [1, 0.5], [1e-7, 0], [0]],
    [samplerOf("clamp"), [1.5, 1], [1e-7, 0], []],
  ])("with %o at %o, off by %o, leaves lanes %o open", (sampler, coordinate, errors, lanes) => {
    expect(openLanes(sampler, coordinate, errors)).toEqual(lanes);
  });

  test("is exact if the pixels are equal", () => {
    const flat = imageOf([2, 1], "R", "FLOAT", Float32Array.of(3, 3));
    expect(openLanes(normalized("repeat"), [0.5, 0], undefined, flat)).toEqual([]);
  });

  test("may give the other pixel", () => {
    const reds = [0, 1].map(
      (bias) => readImage(READ, ramp, normalized("repeat"), [0.25, 0.25], errorModelOf({ bias }))[0],
    );
    expect(reds).toEqual([2, 1]);
  });
});

test.each([
  ["BGRA", "UNORM_INT8", Uint8Array.of(255, 0, 51, 0), [Math.fround(0.2), 0, 1, 0]],
  ["ARGB", "SNORM_INT8", Int8Array.of(127, -127, 0, 0), [-1, 0, 0, 1]],
  ["RA", "HALF_FLOAT", Uint16Array.of(0x3c00, 0xc000), [1, 0, 0, -2]],
  ["A", "UNORM_INT16", Uint16Array.of(65535), [0, 0, 0, 1]],
  ["INTENSITY", "FLOAT", Float32Array.of(3), [3, 3, 3, 3]],
  ["LUMINANCE", "FLOAT", Float32Array.of(3), [3, 3, 3, 1]],
  ["RGB", "UNORM_SHORT_565", Uint16Array.of(0x07ff), [0, 1, 1, 1]],
  ["RGB", "UNORM_INT_101010", Uint32Array.of(0x3ff00000), [1, 0, 0, 1]],
  ["sRGBA", "UNORM_INT8", Uint8Array.of(255, 10, 0, 51), [1, Math.fround(10 / 255 / 12.92), 0, Math.fround(0.2)]],
])("a pixel of %s %s is read, and written back", (order, channel, pixel, colour) => {
  const image = imageOf([1, 1], order, channel, pixel);
  expect(readImage(READ, image, samplerOf("none"), [0, 0], errorModelOf())).toEqual(colour);
  const copy = { ...image, data: new Uint8Array(image.data.length) };
  expect(writeImage(WRITE, copy, [0, 0], colour, errorModelOf())).toEqual({ offset: 0, bytes: image.data.length });
  expect(copy.data).toEqual(image.data);
});

test("integer pixels of a 3-D image saturate", () => {
  const image = imageOf([2, 1, 2], "RG", "SIGNED_INT8", new Int8Array(8));
  const write = overloadOf("int write_imagei(image3d_t, int4, int4)");
  expect(writeImage(write, image, [1, 0, 1, 9], [300, -300, 5, 5], errorModelOf())).toEqual({ offset: 6, bytes: 2 });
  const read = overloadOf("int4 read_imagei(image3d_t, int4)");
  expect(readImage(read, image, undefined, [1, 0, 1, 0], errorModelOf())).toEqual([127, -128, 0, 1]);
  expect(queryImage(overloadOf("int4 get_image_dim(image3d_t)"), image)).toEqual([2, 1, 2, 0]);
});

test("a normalized value near a tie may be written either way", () => {
  const written = (value) =>
    [0, 1].map((bias) => {
      const image = imageOf([1, 1], "R", "UNORM_INT8", new Uint8Array(1));
      writeImage(WRITE, image, [0, 0], [value / 255, 0, 0, 0], errorModelOf({ bias }));
      return image.data[0];
    });
  expect([7.45, 7.3, NaN].map(written)).toEqual([
    [7, 8],
    [7, 7],
    [0, 0],
  ]);
});

test("an access outside is a fault unless the sampler says what it gives", () => {
  const fault = new ImageFault("read_imagef at (4, 0) is outside the 4 x 2 image");
  expect(readImage(READ, ramp, samplerOf("none"), [4, 0], errorModelOf())).toEqual(fault);
  expect(readImage(READ, ramp, undefined, [4, 0], errorModelOf())).toEqual(fault);
  expect(readImage(READ, ramp, samplerOf("clamp"), [NaN, 0], errorModelOf())).toBeInstanceOf(ImageFault);
  expect(writeImage(WRITE, ramp, [0, -1], [0, 0, 0, 0], errorModelOf())).toBeInstanceOf(ImageFault);
});

test.each([
  ["int4 read_imagei(image2d_t, sampler_t, int2)", samplerOf("clamp"), "an image of type FLOAT"],
  ["float4 read_imagef(image2d_t, sampler_t, int2)", samplerOf("clamp", "linear"), "integer coordinates"],
  ["float4 read_imagef(image2d_t, sampler_t, float2)", samplerOf("repeat"), "not normalized"],
  ["float4 read_imagef(image2d_t, sampler_t, int2)", samplerFromBits(2), "one CLK_FILTER_"],
  ["float4 read_imagef(image2d_t, sampler_t, int2)", samplerFromBits(0x30 | 2), "one CLK_FILTER_"],
  ["float4 read_imagef(image2d_t, sampler_t, int2)", samplerFromBits(0x10 | 12), "one CLK_ADDRESS_"],
])("%s with %o is unspecified", (declaration, sampler, cause) => {
  const model = errorModelOf();
  readImage(overloadOf(declaration), ramp, sampler, [0, 0], model);
  expect(model.seen.unspecified).toHaveLength(4);
  expect(model.seen.unspecified[0].message).toContain(cause);
});

test("samplers are read from their bits", () => {
  expect(samplerFromBits(0x20 | 8 | 1)).toEqual(samplerOf("mirrored_repeat", "linear", true));
  expect(samplerFromBits(0x10 | 2)).toEqual(samplerOf("clamp_to_edge"));
});
