// The numeric built-ins that take a matrix or give a struct.
import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { converted } from "../../../reference/compile/conversions.js";
import type { Evaluate } from "../../../reference/runtime/frame.js";
import { Arithmetic } from "./arithmetic.js";
import type { BasicFunction } from "./basic-functions.js";
import { assemblerOf, columnReaderOf, isMatrix, transposed } from "./composites.js";
import { determinant } from "./formulas.js";
import { laneByLane } from "./numeric-calls.js";

const MEMBERS = new Map<string, readonly BasicFunction[]>([
  ["frexp", ["frexpFraction", "frexpExponent"]],
  ["modf", ["modf", "trunc"]],
]);

export function compositeCall(
  b: Builder,
  node: Call,
  { name, params: [param], result }: Overload,
): Evaluate | undefined {
  const members = MEMBERS.get(name);
  if (members && param.kind === "numeric") {
    const [value, assemble] = [converted(b, node.args[0], param), assemblerOf(b, node, result)];
    const math = new Arithmetic(b.site.bind(b, node), param.element);
    return (frame) => {
      const args = [value(frame)];
      return assemble(
        frame,
        members.map((member) => laneByLane(math.in(frame.run), (m, x) => m.call(member, x), args, param.lanes)),
      );
    };
  }
  if ((name !== "transpose" && name !== "determinant") || !isMatrix(param)) return undefined;
  const [value, read] = [converted(b, node.args[0], param), columnReaderOf(b, node, param)];
  if (name === "transpose") {
    const assemble = assemblerOf(b, node, result);
    return (frame) => assemble(frame, transposed(read(frame.run, value(frame))));
  }
  const math = new Arithmetic(b.site.bind(b, node), param.of.element);
  return (frame) => {
    const columns = read(frame.run, value(frame));
    return math.in(frame.run).call("unbounded", determinant(math, columns));
  };
}
