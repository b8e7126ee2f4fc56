// Does ten times the input cost more than ten times the time? Both inputs hold the bug of examples/struct-by-value.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { measureReduce, printHeading, printRow } from "./measure.js";

const SIDES = { bad: { device: "rusticl" }, good: { device: "pocl" } };
const SALE = `typedef struct { uint stock; uint price; } Item;
uint value_after_sale(Item item, uint sold) {
  item.stock -= sold;
  return item.stock * item.price;
}
`;
const WORDS_PER_ITEM = 32;
const GROUP = 64;

/** A library of many stages, of which the kernel calls one in ten, as kernels with large headers do. */
function longKernel(bytes) {
  const stages = [];
  for (let length = 0; length < bytes; length += stages.at(-1).length) {
    const n = stages.length;
    stages.push(`uint stage${n}(uint state, global const uint *table) {
  uint mixed = state * ${2 * n + 3}u + table[${n % 4}];
  mixed ^= mixed >> ${(n % 13) + 3};
  mixed += rotate(state, ${(n % 29) + 1}u) & 0x${(n * 7919).toString(16)}u;
  mixed = max(mixed, table[${(n + 1) % 4}]) - (state >> ${(n % 7) + 1});
  return mixed ^ (state << ${(n % 5) + 1});
}
`);
  }
  const calls = stages.flatMap((_, n) => (n % 10 === 0 ? [`  state = stage${n}(state, in);\n`] : []));
  calls.splice(calls.length >> 1, 0, "  state += value_after_sale(item, in[me]);\n  state += item.stock;\n");
  const source = `${SALE}${stages.join("")}kernel void k(global uint *out, global const uint *in) {
  uint me = get_global_id(0), state = me;
  Item item = {10, 3};
${calls.join("")}  out[me] = state;
}
`;
  const args = [
    { buffer: "uint", count: 4, fill: 0 },
    { buffer: "uint", values: [1, 2, 3, 4] },
  ];
  return { files: { "kernel.cl": source }, launch: { global: [4], local: [4], args } };
}

/** Only one work-group sells anything, so only that one goes wrong. */
function wideLaunch(items) {
  const source = `${SALE}kernel void k(global uint *out, global const uint *in) {
  size_t row = get_global_id(0) * ${WORDS_PER_ITEM};
  for (int column = 0; column < ${WORDS_PER_ITEM}; column++) {
    Item item = {10, 3};
    uint value = value_after_sale(item, in[row + column]);
    out[row + column] = value + item.stock;
  }
}
`;
  const sold = new Uint32Array(items * WORDS_PER_ITEM);
  const start = Math.floor((items / GROUP) * 0.7) * GROUP * WORDS_PER_ITEM;
  sold.fill(2, start, start + GROUP * WORDS_PER_ITEM);
  const args = [
    { buffer: "uint", count: sold.length, fill: 0 },
    { buffer: "uint", file: "sold.bin" },
  ];
  return { files: { "kernel.cl": source, "sold.bin": sold }, launch: { global: [items], local: [GROUP], args } };
}

const INPUTS = [
  ["100 KB of source", "1 MB of source", (scale) => longKernel(scale * 100_000)],
  ["104,832 work-items, 26 MB", "1,048,576 work-items, 256 MB", (scale) => wideLaunch(scale === 1 ? 104_832 : 1 << 20)],
];

const scratch = mkdtempSync(join(tmpdir(), "clshrink-bench-"));
try {
  printHeading(["Input", "Seconds", "Against a tenth", "Driver runs", "Tokens left", "Main process, peak MB"]);
  for (const [small, large, make] of INPUTS) {
    let tenth;
    for (const [name, scale] of [
      [small, 1],
      [large, 10],
    ]) {
      const folder = join(scratch, name);
      const { files, launch } = make(scale);
      files["case.json"] = JSON.stringify({ source: "kernel.cl", kernel: "k", ...launch, ...SIDES });
      mkdirSync(folder);
      for (const [file, content] of Object.entries(files)) writeFileSync(join(folder, file), content);
      const run = await measureReduce(join(folder, "case.json"), join(folder, "out"), availableParallelism());
      if (!run) break;
      tenth ??= run.seconds;
      const ratio = `${(run.seconds / tenth).toFixed(1)}×`;
      printRow([name, run.seconds.toFixed(1), ratio, run.driverRuns, run.tokensAfter, Math.round(run.mainMegabytes)]);
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
