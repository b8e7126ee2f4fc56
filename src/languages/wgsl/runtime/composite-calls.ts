// The built-ins that take or give an array, a matrix or a struct.

import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { isMatrix } from "../types.js";
import { Arithmetic } from "./arithmetic.js";
import { compareExchange } from "./atomics.js";
import type { BasicFunction } from "./basic-functions.js";
import { assemblerOf, type CompositeCall, columnReaderOf, transposed } from "./composites.js";
import { compositeConstructor } from "./constructors.js";
import { determinant } from "./formulas.js";
import { laneByLane } from "./numeric-calls.js";

const MEMBERS = new Map<string, readonly BasicFunction[]>([
  ["frexp", ["frexpFraction", "frexpExponent"]],
  ["modf", ["modf", "trunc"]],
]);

export function compositeCall(b: Builder, node: Call, overload: Overload): CompositeCall | undefined {
  const { name, params, result } = overload;
  const [param] = params;
  if (name === "construct") return result.kind === "numeric" ? undefined : compositeConstructor(b, node, overload);
  if (name === "atomicCompareExchangeWeak") return compareExchange(b, node, overload);
  const members = MEMBERS.get(name);
  if (members && param.kind === "numeric") {
    const [math, assemble] = [new Arithmetic(b.site.bind(b, node), param.element), assemblerOf(b, node, result)];
    return (frame, args) =>
      assemble(
        frame,
        members.map((member) => laneByLane(math.in(frame.run), (m, x) => m.call(member, x), args, param.lanes)),
      );
  }
  if ((name !== "transpose" && name !== "determinant") || !isMatrix(param)) return undefined;
  const read = columnReaderOf(b, node, param);
  if (name === "transpose") {
    const assemble = assemblerOf(b, node, result);
    return (frame, [matrix]) => assemble(frame, transposed(read(frame.run, matrix)));
  }
  const math = new Arithmetic(b.site.bind(b, node), param.of.element);
  return ({ run }, [matrix]) => math.in(run).call("unbounded", determinant(math, read(run, matrix)));
}
