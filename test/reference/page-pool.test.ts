import { expect, test } from "vitest";
import { PagePool } from "../../src/reference/runtime/page-pool.js";

test("a page is lent again, as zeros, only once it has been taken back", () => {
  const pool = new PagePool();
  const lent = [8, 8, 16].map((bytes) => pool.take(bytes));
  for (const memory of lent) new Uint8Array(memory).fill(7);
  expect(new Set(lent).size).toBe(3);
  pool.takeBackAll();
  const again = [16, 8, 8, 8].map((bytes) => pool.take(bytes));
  expect(again.map((memory) => lent.indexOf(memory))).toEqual([2, 1, 0, -1]);
  expect(again.map((memory) => [...new Uint8Array(memory)])).toEqual([16, 8, 8, 8].map((n) => Array(n).fill(0)));
});
