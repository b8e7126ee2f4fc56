import fc from "fast-check";
import { expect, test } from "vitest";
import { PAGE_BYTES, PageTable } from "../../src/reference/runtime/page-table.js";

test("a page table finds each page by any of its bytes, and lists them in order", () => {
  const property = fc.property(fc.integer({ min: 1, max: 2 ** 31 }), fc.array(fc.nat()), (size, numbers) => {
    const table = new PageTable(size);
    const offsets = numbers.map((number) => number % size);
    const startOf = (offset) => offset - (offset % PAGE_BYTES);
    for (const offset of offsets) table.add(offset, { start: startOf(offset) });
    for (const start of offsets.map(startOf))
      expect([table.at(start), table.at(start + PAGE_BYTES - 1)]).toEqual([{ start }, { start }]);
    const starts = [...new Set(offsets.map(startOf))].sort((a, b) => a - b);
    expect(table.all()).toEqual(starts.map((start) => ({ page: { start }, offset: start })));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
