import fc from "fast-check";
import { expect, test } from "vitest";
import { CHILD_FIELDS, isExpression, nodesOf } from "../../../src/ir/walk.js";
import { parseProgram as parseOpenCl } from "../../../src/languages/opencl/read.js";
import { frontend } from "../../../src/languages/wgsl/frontend.js";
import { INVALID, shader, UNPORTABLE, VALID, VALUES } from "./shaders.js";

const TEXTS = [
  ...VALID,
  ...[...INVALID, ...UNPORTABLE].map(([text]) => text),
  ...VALUES.map(([text]) => `_ = ${text};`),
];
const PROGRAMS = TEXTS.map((text) => frontend.parse(shader(text)));
// Shared passes may make nodes that only OpenCL C has.
const FOREIGN = parseOpenCl(
  "void f(int *a) { do a = (int)(a ? +1 : (a++, 010l)); while (0); l: goto l; int b[] = {1}; }",
);
const DONORS = {};
for (const node of [...PROGRAMS, FOREIGN].flatMap(nodesOf)) {
  DONORS[sortOf(node)] ??= [];
  DONORS[sortOf(node)].push(node);
}

function sortOf(node) {
  if (isExpression(node)) return "expression";
  if (node.kind.endsWith("Type")) return "type";
  return ["Program", "Block", "Field", "Attribute", "Variable"].includes(node.kind) ? node.kind : "statement";
}

/** Puts another node of the same sort in the place of one, or deletes it from its list. */
function mutate(program, [position, choice]) {
  const slots = nodesOf(program).flatMap((node) =>
    CHILD_FIELDS[node.kind].flatMap((field) =>
      Array.isArray(node[field]) ? node[field].map((_, i) => [node[field], i]) : node[field] ? [[node, field]] : [],
    ),
  );
  if (slots.length === 0) return;
  const [holder, key] = slots[position % slots.length];
  const sort = sortOf(holder[key]);
  const donors = choice % 2 ? DONORS[sort] : nodesOf(program).filter((node) => sortOf(node) === sort);
  if (Array.isArray(holder) && choice % 5 === 0) holder.splice(key, 1);
  else holder[key] = structuredClone(donors[(choice >> 1) % donors.length]);
}

const dialect = frontend.dialectOf("");
const isValid = ({ problems }) => problems.every(({ severity }) => severity === "warning");

test("no tree makes the checker throw, and one that it accepts is typed and stays valid when printed", () => {
  const mutations = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat())), { minLength: 1, maxLength: 3 });
  let accepted = 0;
  fc.assert(
    fc.property(fc.constantFrom(...PROGRAMS), mutations, (original, steps) => {
      const program = structuredClone(original);
      for (const step of steps) mutate(program, step);
      const analysis = frontend.analyse(program, dialect);
      if (!isValid(analysis)) return;
      accepted++;
      const untyped = nodesOf(program).filter((node) => isExpression(node) && analysis.typeOf(node).kind === "unknown");
      // Words such as `read_write` and `a.b` in a diagnostic filter are no values.
      expect(untyped.filter(({ kind }) => kind !== "Name" && kind !== "Member")).toEqual([]);
      const text = frontend.print(program);
      expect(isValid(frontend.analyse(frontend.parse(text), dialect)), text).toBe(true);
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(accepted).toBeGreaterThan(50);
});

test("a chain of declarations too long for the stack is not understood", () => {
  const chain = Array.from({ length: 5000 }, (_, i) => `const a${i} = a${i + 1};`).join("");
  const { problems } = frontend.analyse(frontend.parse(`${chain} const a5000 = 1;`), dialect);
  expect(problems).toMatchObject([{ severity: "unknown", code: "too-deep" }]);
});

test("a value that doubles with each declaration is not evaluated", () => {
  const doublings = Array.from({ length: 28 }, (_, i) => `const a${i + 1} = array(a${i}, a${i});`).join("");
  const { problems } = frontend.analyse(frontend.parse(shader(`const a0 = 1; ${doublings} # let x = a28;`)), dialect);
  expect(problems.at(-1)).toMatchObject({ severity: "unknown", message: expect.stringContaining("too large") });
});
