import { join, relative, sep } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findCases } from "../../src/case/find-cases.js";
import { loadCase } from "../../src/case/load.js";
import { InputError } from "../../src/errors.js";
import { bytesOf, caseText, folderWith, hexOf, KERNEL, refusal } from "./support.js";

const SIM = {
  "blend.cl":
    "kernel void blend(global float2 *in, global uint *out, local int *t, float f, global char *c, global int *p) {}",
  "run.sim": `# a comment
tests/blend.cl
blend
8 1 1
4 1 1
<size=8 range=0.5:0.5:1>   # input
<size=8 fill=ff hex dump>
<size=16>
<size=4 uint hex> 3f800000
<size=3 ro>
1 -2
3
<null>`,
};

const handle = (number) => bytesOf(BigUint64Array.of(BigInt(number)));
const PRE = "Pre/Enqueue_0007_Kernel_k_Arg_9__Arg";
const DUMP = {
  "kernel.cl": `kernel void k_Arg_9_(global int *a, global int *same, long n, local int *t, global int *none,
    global int *stale, image2d_t in, sampler_t s) {}\n\0`,
  "kernelName.txt": "k_Arg_9_",
  "buildOptions.txt": "-DN=1\r\n",
  "worksizes.txt": "640 480 \r\n0 0 \r\n0 2 \r\n",
  "Argument0.bin": handle(0x1000),
  "SVM_Arg_Offset_0.txt": "0\n",
  [`${PRE}_0_Buffer_0003.bin`]: "abcd",
  "Argument1.bin": handle(0x1000),
  [`${PRE}_1_Buffer_0003.bin`]: "abcd",
  "Argument2.bin": handle(0),
  "Local3.txt": "256",
  "Local4.txt": "8",
  "Argument5.bin": handle(0),
  [`${PRE}_5_Buffer_0004.bin`]: "old!",
  "Argument6.bin": handle(0x2000),
  "Image_MetaData_6.txt": "2\n1\n1\n4\n64\n0\n4306\n4277\n4337",
  [`${PRE}_6_Image_0005_2x1x1_32bpp.raw`]: "12345678",
  "Argument7.bin": handle(0x3000),
  "Sampler7.txt": "CL_SAMPLER_FILTER_MODE = CL_FILTER_LINEAR, CL_SAMPLER_ADDRESSING_MODE = CL_ADDRESS_REPEAT",
};

describe("an Oclgrind .sim file", () => {
  const loadSim = (from = "", to = "") =>
    loadCase(folderWith({ ...SIM, "run.sim": SIM["run.sim"].replaceAll(from, to) }));

  test("gives its launch", async () => {
    const c = await loadSim();
    expect(c).toMatchObject({ file: "blend.cl", kernel: "blend", global: [8, 1, 1], local: [4, 1, 1] });
    expect(c.args.map((a) => (a.data ? `${a.kind} ${a.type} ${hexOf(a)}` : a))).toEqual([
      "buffer float2 0000003f0000803f",
      "buffer uint ff000000ff000000",
      { kind: "local", bytes: 16 },
      "scalar float 0000803f",
      "buffer char 01fe03",
      { kind: "null" },
    ]);
    expect((await loadSim("\n", "\r\n")).args).toEqual(c.args);
  });

  test.each([
    ["fill=", "fil=", /run\.sim:7: "fil" is not known\. Did you mean "fill"/],
    ["0.5:1>", "0.5:2>", /:6: range=0.5:0.5:2 does not give 2 elements/],
    ["\n3\n", "\n300\n", /:12: 300 does not fit char/],
    ["\n3\n", "\n", /:10: size=3 takes 3 values, but there are 2/],
    ["size=8 fill", "size=7 fill", /:7: size=7 is no multiple/],
    ["size=8 fill", "size=8000000000000 fill", /:7: .*over the limit/],
    ["<null>", "", /ends too soon.*parameter "p"/],
    ["<null>", "<null> <null>", /:13: blend takes 6 arguments/],
    ["4 1 1", "3 1 1", /:5: local: .*does not divide/],
  ])("with %j as %j", async (from, to, pattern) => expect(await refusal(loadSim(from, to))).toMatch(pattern));
});

describe("an Intercept Layer folder", () => {
  const without = (pattern) => Object.fromEntries(Object.entries(DUMP).filter(([name]) => !pattern.test(name)));

  test("gives its launch", async () => {
    const c = await loadCase(folderWith(DUMP));
    expect(c).toMatchObject({ kernel: "k_Arg_9_", options: "-DN=1", global: [640, 480], offset: [0, 2] });
    expect([c.local, c.source.at(-1)]).toEqual([undefined, "\n"]);
    expect(c.args).toEqual([
      { kind: "buffer", type: "int", data: new Uint8Array(Buffer.from("abcd")) },
      { kind: "alias", of: 0, offset: 0, bytes: 4 },
      { kind: "scalar", type: "long", data: handle(0) },
      { kind: "local", bytes: 256 },
      { kind: "null" },
      { kind: "null" },
      {
        kind: "image",
        size: [2, 1],
        order: "RGBA",
        channel: "UNORM_INT8",
        data: new Uint8Array(Buffer.from("12345678")),
      },
      { kind: "sampler", normalized: true, addressing: "repeat", filter: "linear" },
    ]);
  });

  test("takes an image's type from its parameter, and sees one that is passed twice", async () => {
    const files = {
      ...DUMP,
      "kernel.cl": DUMP["kernel.cl"].replace(
        "image2d_t in, sampler_t s",
        "image1d_buffer_t in, image1d_buffer_t again",
      ),
      [`${PRE}_7_Image_0005_2x1x1_32bpp.raw`]: "12345678",
    };
    expect((await loadCase(folderWith(files))).args.slice(6)).toMatchObject([
      { size: [2], type: "1d_buffer" },
      { kind: "alias", of: 6 },
    ]);
  });

  test.each([
    [{ ...DUMP, "kernel.cl": "\0" }, /no source.*kernel cache/],
    [without(/kernel\.cl/), /no source.*kernel cache/],
    [without(/^Pre/), /argument 0 is missing/],
    [{ "knlName.txt": "k" }, /older than February 2024/],
    [{ ...DUMP, "worksizes.txt": "64 x" }, /worksizes\.txt:1: "x" cannot be used/],
  ])("is refused, %#", async (files, pattern) => expect(await refusal(loadCase(folderWith(files)))).toMatch(pattern));
});

test("findCases finds each form once, in the order of their numbers", async () => {
  const folder = folderWith({
    "Replay/Enqueue_10_k/kernelName.txt": "k",
    "Replay/Enqueue_10_k/kernel.cl": KERNEL,
    "Replay/Enqueue_9_k/kernelName.txt": "k",
    "a/case.json": "broken",
    "a/include/more.cl": KERNEL,
    "a/.clshrink/case.json": "",
    "night/one.json": caseText(""),
    "night/kernel.cl": KERNEL,
    "night/settings.json": "{}",
    "night/seed1.cl": `#include "common.cl"\n${KERNEL}`,
    "night/common.cl": KERNEL,
    ...SIM,
  });
  expect((await findCases(folder)).map((path) => relative(folder, path).replaceAll(sep, "/"))).toEqual([
    "a/case.json",
    "night/one.json",
    "night/seed1.cl",
    "Replay/Enqueue_9_k",
    "Replay/Enqueue_10_k",
    "run.sim",
  ]);
  expect(await refusal(loadCase(join(folder, "Replay")))).toMatch(/2 cases in this folder.*triage/);
});

describe("damaged files are read or refused, and nothing else", () => {
  const entries = `{"buffer": "float3", "count": 2, "random": {"min": 0, "max": 1, "seed": 1}}, {"alias": 0, "offset": 4},
    {"scalar": "long2", "value": [1, "0x2"]}, {"image": [2, 2], "ramp": {"step": 2}}, {"sampler": {"normalized": true}},
    {"buffer": "short", "file": "a.npy"}`;
  const header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2), }";
  const caseFolder = {
    "case.json": caseText(entries, '"version": 1, "local": [4], "bad": {"device": "pocl", "env": {"A": "b"}}'),
    "kernel.cl": KERNEL,
    "a.npy": Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}aabbccdd`, "latin1"),
  };
  const pieces = [
    "",
    "0",
    "-1",
    "1e999",
    "9".repeat(20),
    "null",
    "[]",
    "{}",
    '""',
    "nan",
    "\0",
    "\n",
    "<",
    "=",
    ":",
    "__proto__",
  ];

  test.each([
    ["a case file", caseFolder, /json|npy/],
    ["a .sim file", SIM, /sim/],
    ["an Intercept Layer folder", DUMP, /txt|Argument/],
  ])("%s", async (_, files, pattern) => {
    const names = Object.keys(files).filter((name) => pattern.test(name));
    const edits = fc.array(fc.tuple(fc.nat(999), fc.constantFrom(...pieces)), { minLength: 1, maxLength: 2 });
    const property = fc.asyncProperty(fc.constantFrom(...names), edits, async (name, changes) => {
      const words = Buffer.from(files[name])
        .toString("latin1")
        .match(/"[^"]*"|[\w.]+|[^\w.]/g);
      for (const [position, piece] of changes) words[position % words.length] = piece;
      const folder = folderWith({ ...files, [name]: Buffer.from(words.join(""), "latin1") });
      await loadCase(folder).catch((error) => expect(error).toBeInstanceOf(InputError));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
