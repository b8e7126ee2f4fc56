// Each file in verdicts/ lists one-line sources under the verdict that they must get. A ¶ stands for a line break.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { analysed, clangComplaints } from "./clang.js";

const inKernel = (statements) => `
  struct S { int a, b; };
  constant int table[2] = {1, 2};
  int twice(int n) { return 2 * n; }
  kernel void k(global int *out, global const int *ro, int i, uint u, float f, int4 v, float4 f4, struct S s) {
    ${statements}
  }`;

function read(name, wrap) {
  const sections = readFileSync(new URL(`verdicts/${name}.txt`, import.meta.url), "utf8").split(/^== /m);
  return sections.slice(1).flatMap((section) => {
    const [heading, ...lines] = section.trim().split(/\r?\n/);
    const [verdict, exception] = heading.split(", ");
    const clangObjects = verdict !== "clean" && !exception;
    return lines.map((line) => ({ line, source: wrap(line.replaceAll(" ¶ ", "\n")), verdict, clangObjects }));
  });
}

describe.each([
  ["statements", "CL1.2", inKernel],
  ["programs", "CL1.2", String],
  ["programs-2.0", "CL2.0", String],
])("%s", (name, standard, wrap) => {
  const cases = read(name, wrap);

  test.each(cases)("$verdict: $line", ({ source, verdict }) => {
    const { problems } = analysed(source, standard);
    const worst = problems.find(({ severity }) => severity === "error") ?? problems[0];
    expect(worst ? `${worst.severity} ${worst.code}` : "clean").toBe(verdict);
  });

  test("clang objects to the same ones", () => {
    const complaints = clangComplaints(
      cases.map(({ source }) => source),
      standard,
    );
    expect(cases.filter(({ clangObjects }, i) => clangObjects !== Boolean(complaints[i]))).toEqual([]);
  }, 120_000);
});
