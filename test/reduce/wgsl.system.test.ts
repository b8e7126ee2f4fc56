// Real bugs of naga, each of another kind.
import { expect, test } from "vitest";
import { reduce } from "../../src/index.js";
import { bytes } from "../device/helpers.js";
import { bound } from "../device/webgpu/shaders.js";

function caseOf(bad, declarations, statement) {
  const source = `struct Account { balance: i32, history: array<i32, 4> }
    @group(1) @binding(2) var<storage, read_write> accounts: array<Account>;
    @group(0) @binding(0) var<uniform> fee: i32;
    ${declarations}
    @compute @workgroup_size(2) fn settle(@builtin(global_invocation_id) id: vec3u) {
      var account = accounts[id.x];
      for (var day = 0; day < 4; day++) {
        account.balance += account.history[day] - fee;
        ${statement}
      }
      accounts[id.x] = account;
    }`;
  const args = [bound(bytes(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 1, 2), bound(bytes(3), 0, 0, "uniform")];
  return { source, file: "bank.wgsl", kernel: "settle", options: "", global: [1], args, bad: { device: bad } };
}

test("a wrong value ends with one invocation and one resource, and keeps the author's names", async () => {
  const interest = "fn interest(a: ptr<function, Account>) -> i32 { (*a).balance -= fee; return (*a).balance / 4; }";
  const result = await reduce(caseOf("wgpu-28/lavapipe-26", interest, "account.balance += interest(&account);"));
  expect(result).toMatchObject({
    verdict: "driver-bug",
    case: { file: "shader.wgsl", global: [1], good: { device: "reference" } },
  });
  expect(result.case.source).toMatch(/\+= interest\(/);
  expect(result.case.args).toHaveLength(1);
  expect(result.tokensAfter).toBeLessThanOrEqual(75);
});

test("a refusal keeps its cause", async () => {
  const result = await reduce(
    caseOf("wgpu-0.20/lavapipe-26", "const RATES = array(1, 2, 3, 4);", "account.balance *= RATES[day];"),
  );
  expect(result.symptom).toMatchObject({ kind: "refusal", message: expect.stringContaining("indexed by a constant") });
  expect(result.case.args).toEqual([]);
  expect(result.tokensAfter).toBeLessThanOrEqual(36);
});

test("a panic keeps its place in the compiler", async () => {
  const result = await reduce(
    caseOf("wgpu-28/lavapipe-26", "fn clear(p: ptr<function, i32>) { *p = 0; }", "clear(&account.history[day]);"),
  );
  expect(result.symptom).toMatchObject({ kind: "crash", signal: expect.stringContaining("a panic at naga-28") });
  expect(result.tokensAfter).toBeLessThanOrEqual(50);
});
