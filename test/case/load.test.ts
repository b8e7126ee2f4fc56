import { truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadCase } from "../../src/case/load.js";
import { caseFiles } from "../../src/case/save.js";
import { TYPE_NAMES } from "../../src/case/schema.js";
import { bytesOf, caseText, folderWith, hexOf, KERNEL, loadText, refusal } from "./support.js";

const argument = async (entry, files) => (await loadText(caseText(entry), files)).args.at(-1);

function npy(header, body, version = 1) {
  const length = version === 1 ? Uint16Array.of(header.length) : Uint32Array.of(header.length);
  return Buffer.concat([
    Buffer.from(`\x93NUMPY`, "latin1"),
    Uint8Array.of(version, 0),
    bytesOf(length),
    Buffer.from(header),
    Buffer.from(body, "hex"),
  ]);
}

describe("data", () => {
  test.each([
    ['{"buffer": "short3", "count": 1, "fill": -2}', "fefffefffefffeff"],
    ['{"buffer": "uchar3", "values": [[1, 2, 3], [4, 5, 6, 7]]}', "0102030004050607"],
    ['{"buffer": "uchar2", "count": "2", "fill": [1, 2]}', "01020102"],
    ['{"buffer": " UInt ", "values": ["0xFFu", 0x10, "+7", 1e2, "3.0"]}', "ff00000010000000070000006400000003000000"],
    ['{"buffer": "unsigned char", "count": 3, "ramp": {"start": 9, "step": -2}}', "090705"],
    ['{"buffer": "float", "values": ["0x1p-3", 1.5f, "-0.0", -Infinity]}', "0000003e0000c03f00000080000080ff"],
    ['{"buffer": "half", "values": [NaN, "-nan", 65504, .5]}', "007e00feff7b0038"],
    ['{"scalar": "double", "value": "0x0.0000000000001p-1022"}', "0100000000000000"],
    ['{"scalar": "ulong", "value": 18446744073709551615}', "ffffffffffffffff"],
    ['{"scalar": "long", "value": 9007199254740993}', "0100000000002000"],
    ['{"scalar": "long", "value": 9.007199254740993e15}', "0100000000002000"],
    ['{"scalar": "long", "value": "-9223372036854775808"}', "0000000000000080"],
    ['{"buffer": "ulong", "count": 2, "ramp": {"start": 9007199254740992}}', "00000000000020000100000000002000"],
    ['{"scalar": "cl_char3", "value": [1, 2, 3]}', "01020300"],
    ['{"image": [2, 1], "order": "cl_rg", "channel": "unorm_int8", "ramp": {}}', "00010203"],
  ])("%s", async (entry, hex) => expect(hexOf(await argument(entry))).toBe(hex));

  test("random data follows its seed and keeps to its range", async () => {
    const random = (seed) =>
      argument(`{"buffer": "char", "count": 99, "random": {"min": -1, "max": 1, "seed": ${seed}}}`);
    const [a, again, b] = await Promise.all([1, 1, 2].map(random));
    expect(new Set(new Int8Array(a.data.buffer))).toEqual(new Set([-1, 0, 1]));
    expect(a).toEqual(again);
    expect(a).not.toEqual(b);
  });

  test.each([
    ["short", "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }", "01000200", "01000200", 1],
    ["short2", "{'descr': '>i2', 'fortran_order': False, 'shape': (2,), }", "00010002", "01000200", 2],
    ["uchar", "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "010402050306", "010203040506", 1],
    ["uchar", "{'descr': [('a', '<i2'), ('b', '|u1')], 'fortran_order': False, 'shape': (), }", "010002", "010002", 1],
    ["char3", "{'descr': '|i1', 'fortran_order': False, 'shape': (2, 3), }", "010203040506", "0102030004050600", 1],
    ["char3", "{'descr': '|i1', 'fortran_order': True, 'shape': (2, 3), }", "010402050306", "0102030004050600", 1],
    ["char3", "{'descr': '|i1', 'fortran_order': False, 'shape': (1, 4), }", "01020304", "01020304", 1],
    ["char3", "{'descr': '|i1', 'fortran_order': False, 'shape': (6,), }", "010203040506", "0102030004050600", 1],
    ["char3", "{'descr': [('x', '|i1'), ('y', '|i1'), ('z', '|i1')], 'shape': (1,), }", "010203", "01020300", 1],
    ["char4", "{'descr': '|i1', 'fortran_order': False, 'shape': (1, 2, 2), }", "01020304", "01020304", 1],
    ["char", '{"descr": "i1", "fortran_order": False, "shape": (2,)}', "0102934e554d", "0102", 3],
  ])("a .npy file of %s: %s", async (type, header, body, hex, version) => {
    const files = { "a.npy": npy(header, body, version) };
    expect(hexOf(await argument(`{"buffer": "${type}", "file": "a.npy"}`, files))).toBe(hex);
  });

  test("a .npy file of another type, or cut short, is refused", async () => {
    const files = { "a.npy": npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2,), }", "00".repeat(8)) };
    expect(await refusal(argument('{"buffer": "float", "file": "a.npy"}', files))).toMatch(/holds double, not float/);
    expect(await refusal(argument('{"buffer": "double", "file": "a.npy"}', files))).toMatch(/do not fit its shape/);
  });

  const chars = (shape) => ({
    "a.npy": npy(`{'descr': '|i1', 'fortran_order': False, 'shape': (${shape}), }`, "01".repeat(24)),
  });

  test.each([
    ["char4", "4, 3", /shape \(4, 3\) is no list of char4\. Give it the shape \(N, 4\)/],
    ["char3", "3, 8", /shape \(3, 8\) is no list of char3/],
    ["char3", "12,", /may be 4 char3, or 3 with a fourth lane each\. Add "count"/],
  ])("a .npy file is not shifted to fit %s from (%s)", async (type, shape, pattern) => {
    expect(await refusal(argument(`{"buffer": "${type}", "file": "a.npy"}`, chars(shape)))).toMatch(pattern);
  });

  test("the count says what a flat .npy file of 3-vectors holds", async () => {
    const counted = (count) => argument(`{"buffer": "char3", "count": ${count}, "file": "a.npy"}`, chars("12,"));
    expect([hexOf(await counted(4)), hexOf(await counted(3))]).toEqual(["01010100".repeat(4), "01".repeat(12)]);
  });

  test("a .npz file is not taken for raw bytes", async () => {
    expect(await refusal(argument('{"buffer": "char", "file": "a.npz"}', { "a.npz": "PK" }))).toMatch(/numpy\.save/);
  });

  test("aliases, null pointers and samplers", async () => {
    const entries =
      '{"alias": 1, "offset": 8}, {"buffer": "int", "count": 8}, null, {"sampler": {"filter": "CLK_FILTER_LINEAR"}}';
    expect((await loadText(caseText(entries))).args).toMatchObject([
      { kind: "alias", of: 1, offset: 8, bytes: 24 },
      { kind: "buffer" },
      { kind: "null" },
      { kind: "sampler", normalized: false, addressing: "clamp", filter: "linear" },
    ]);
  });
});

describe("files as people save them", () => {
  const clean = caseText('{"buffer": "int", "file": "in/a.bin"}', '"options": "-Iin/h", "bad": {"device": "pocl"}');
  const files = { "in/a.bin": "abcd" };
  test.each([
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["a byte-order mark", `\ufeff${clean}`],
    ["UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["a Latin-1 comment", Buffer.from(`// caf\xe9, 5" wide\n${clean}/* NaN */`, "latin1")],
    ["a trailing NUL", `${clean}\n\0`],
    ["tabs and trailing commas", clean.replace('"}]', '",\t},]')],
    ["backslashes", clean.replaceAll("/", "\\\\")],
    ["a bare size", clean.replace("[8]", '"8"')],
    ["a bare side", clean.replace('{"device": "pocl"}', '"pocl"')],
    ["a version and a schema", clean.replace("{", '{"version": 1, "$schema": "x", "local": null,')],
  ])("%s", async (_, text) => {
    const expected = await loadText(clean, files);
    expect(await loadText(text, files)).toEqual({ ...expected, folder: expect.any(String) });
  });

  test("spaces round a device's name", async () => {
    expect((await loadText(caseText("null", '"good": " reference "'))).good).toEqual({ device: "reference" });
  });

  test("a kernel in UTF-16 with a trailing NUL", async () => {
    const c = await loadText(caseText(""), { "kernel.cl": Buffer.from(`\ufeff${KERNEL}\0`, "utf16le") });
    expect(c.source).toBe(KERNEL);
  });
});

describe("bad input", () => {
  test.each([
    ['{"bufer": "int", "count": 1}', /args\[0\]\.bufer: unknown key\. Did you mean "buffer"\?/],
    ['{"buffer": "int", "cuont": 1}', /args\[0\]\.cuont: .*Did you mean "count"\?/],
    ['{"buffer": "flaot4", "count": 1}', /args\[0\]\.buffer: .*Did you mean "float4"\?/],
    ['{"buffer": "constructor", "count": 1}', /is no type/],
    ['{"buffer": "int", "count": 1, "__proto__": 1}', /__proto__: unknown key/],
    ['{"buffer": "int"}', /size is missing/],
    ['{"buffer": "int", "count": 0}', /count: 0 cannot be used/],
    ['{"buffer": "int", "values": []}', /no data/],
    ['{"buffer": "int", "count": 3, "values": [1]}', /4 bytes of data, for 3 elements/],
    ['{"buffer": "int", "fill": 1, "values": [1]}', /Remove one of the two/],
    ['{"buffer": "int", "values": [1, 1.5]}', /values\[1\]: 1.5 is not an integer/],
    ['{"buffer": "int", "values": [1, true]}', /values\[1\]: true cannot be used/],
    ['{"buffer": "uchar", "values": [256]}', /256 does not fit uchar.*0 to 255/],
    ['{"buffer": "uchar", "count": 257, "ramp": {}}', /ramp: 256 does not fit uchar/],
    ['{"buffer": "float3", "values": [1, 2, 3]}', /room of four lanes/],
    ['{"buffer": "int", "file": "gone.bin"}', /args\[0\]\.file: cannot read .*gone\.bin/],
    ['{"buffer": "int", "file": "data\\bodies.bin"}', /single backslash/],
    ['{"buffer": "int", "file": "data\\in.bin"}', /use \/ in paths/],
    ['{"buffer": "int", "count": 1, "count": 2}', /"count" is given twice/],
    ['{"scalar": "ulong", "value": 18446744073709551616}', /does not fit ulong/],
    ['{"scalar": "uint", "value": -1}', /does not fit uint/],
    ['{"scalar": "float", "value": 1e39}', /does not fit float/],
    ['{"scalar": "float", "value": "1,5"}', /"1,5" is not a number/],
    ['{"scalar": "float4", "value": 1}', /1 value for 4 lanes/],
    ['{"scalar": "int"}', /either "value" or "file"/],
    ['{"alias": 0}', /args\[0\] is not a buffer/],
    ['{"buffer": "int", "count": 1}, {"alias": 0, "bytes": 8}', /args\[1\]: this ends past the 4 bytes/],
    ['{"image": [2, 2], "channel": "FLAOT"}', /Did you mean "FLOAT"/],
    ['{"image": [2, 2, 2, 2]}', /one to three sizes/],
    ['{"image": [2, 2], "type": "2d_array"}', /image: the type is 2d_array, so give \[width, height, layers\]/],
    ['{"image": 2, "type": "1d_bufer"}', /Did you mean "1d_buffer"/],
    ['{"image": [2, 2]}, {"alias": 0, "offset": 16}', /args\[0\] is an image, which is only passed whole/],
    ["7", /7 has no kind/],
    ['{"local": 4} {"local": 4}', /Put a comma/],
  ])("%s", async (entry, pattern) => {
    const message = await refusal(argument(entry));
    expect(message).toMatch(/case\.json:5: /);
    expect(message).toMatch(pattern);
  });

  test.each([
    ['"locl": [4]', /:6: locl: unknown key\. Did you mean "local"\?/],
    ['"local": [3]', /:6: local: the local size 3 does not divide the global size 8/],
    ['"local": [2, 2]', /:6: local: 2 dimensions, but global has 1/],
    ['"bad": {"devcie": "pocl"}', /:6: bad\.devcie: .*Did you mean "device"/],
    ['"good": {}', /:6: good\.device: this key is missing/],
    ['"expect": "crahs"', /:6: expect: .*Did you mean "crash"/],
    ['"version": 2, "future": 1', /:6: version: .*Update clshrink/],
  ])("%s", async (more, pattern) => expect(await refusal(loadText(caseText("", more)))).toMatch(pattern));

  test("an empty file, and no file", async () => {
    expect(await refusal(loadText(""))).toMatch(/case\.json:1: not valid JSON at the end of the file/);
    expect(await refusal(loadCase("gone.json"))).toMatch(/^cannot read gone\.json: there is no such file/);
  });

  test("uneven groups are allowed from OpenCL 2.0", async () => {
    expect((await loadText(caseText("", '"local": 3, "options": "-cl-std=CL2.0"'))).local).toEqual([3]);
  });

  test.each([
    [caseText('{"buffer": "float4", "count": 1e15}'), /buffers take .* limit of 2000 MiB/],
    [
      caseText(Array(3).fill('{"buffer": "char", "count": 1e9, "random": {}}').join()),
      /args\[2\]: .*limit of 2000 MiB/,
    ],
    [caseText('{"image": [1e6, 1e6]}'), /limit of 2000 MiB/],
    [caseText('{"local": 1e9}'), /local memory .* limit of 16 MiB/],
    [caseText("", "", "[65536, 65536, 2]"), /work-items are over the limit of 4294967296/],
    [caseText(Array(1025).fill("null").join()), /arguments are over the limit of 1024/],
    ["[".repeat(100_000), /nesting is over the limit of 32/],
  ])("limit %#", async (text, pattern) => expect(await refusal(loadText(text))).toMatch(pattern));

  test("a text file over the limit is not read", async () => {
    const folder = folderWith({ "case.json": "" });
    truncateSync(join(folder, "case.json"), 2 ** 32);
    expect(await refusal(loadCase(folder))).toMatch(/over the limit of 32 MiB/);
  });
});

describe("caseFiles", () => {
  const launch = { source: KERNEL, file: "kernel.cl", kernel: "k", options: "", global: [1] };

  test("writes short data in the file, as a person would", () => {
    const args = [
      { kind: "buffer", type: "float3", data: bytesOf(new Float32Array(8).fill(0.1)) },
      { kind: "buffer", type: "float", data: bytesOf(Float32Array.of(-0, Number.NaN, -1 / 0, 1 / 3)) },
      { kind: "scalar", type: "ulong", data: bytesOf(BigUint64Array.of(2n ** 64n - 1n)) },
      { kind: "scalar", type: "float", data: bytesOf(Uint32Array.of(0x7fc00001)) },
    ];
    expect(caseFiles({ ...launch, args, bad: { device: "PoCL", env: { A: "$B" } } }).get("case.json")).toBe(`{
  "source": "kernel.cl",
  "kernel": "k",
  "global": [1],
  "args": [
    {"buffer": "float3", "count": 2, "fill": 0.1},
    {"buffer": "float", "values": ["-0.0", "nan", "-inf", 0.33333334]},
    {"scalar": "ulong", "value": "18446744073709551615"},
    {"scalar": "float", "file": "arg3.bin"}
  ],
  "bad": {"device": "PoCL", "env": {"A": "$B"}}
}
`);
  });

  test("loading what it writes gives the same bytes", async () => {
    const word = fc.oneof(
      fc.uint8Array({ minLength: 1, maxLength: 8 }),
      fc.float().map((value) => bytesOf(Float32Array.of(value))),
      fc.double().map((value) => bytesOf(Float64Array.of(value))),
    );
    const data = fc
      .tuple(fc.array(word, { minLength: 1, maxLength: 8 }), fc.constantFrom(1, 4, 16, 300))
      .map(([words, times]) => new Uint8Array(Buffer.concat(Array(times).fill(words).flat())));
    const argument = fc.record({
      kind: fc.constantFrom("buffer", "scalar"),
      type: fc.constantFrom(...TYPE_NAMES),
      data,
    });
    const property = fc.asyncProperty(fc.array(argument), fc.string({ unit: "grapheme" }), async (args, value) => {
      const bad = { device: "pocl", options: value, env: { A: value } };
      const loaded = await loadCase(folderWith(caseFiles({ ...launch, args, bad })));
      expect(loaded.args.map(hexOf)).toEqual(args.map(hexOf));
      expect(loaded.bad).toEqual(bad);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("images, samplers, aliases and the rest come back too", async () => {
    const entries = `{"image": [2, 2, 2], "random": {}}, {"sampler": {"normalized": true}}, null, {"local": 4},
      {"buffer": "int", "count": 999, "ramp": {}}, {"alias": 4, "offset": 128}, {"alias": 0}, {"image": 3},
      {"image": [3], "type": "image1d_buffer_t"}, {"image": [2, 1, 2], "type": "CL_MEM_OBJECT_IMAGE2D_ARRAY"}`;
    const c = await loadText(caseText(entries, '"offset": 3, "local": 2, "expect": "Hang", "good": "pocl"'));
    expect(await loadCase(folderWith(caseFiles(c)))).toEqual({ ...c, folder: expect.any(String) });
  });
});
