// Value constructors, which also convert.
import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import type { Numeric, Type } from "../../../ir/types.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { argumentsOf, evaluateAll } from "../../../reference/compile/calls.js";
import { conversionOf } from "../../../reference/compile/conversions.js";
import { joined } from "../../../reference/compile/swizzles.js";
import type { Evaluate } from "../../../reference/runtime/frame.js";
import { type Cell, type Numbers, type RuntimeValue, splat } from "../../../reference/runtime/values.js";
import { assemblerOf, columnReaderOf, isMatrix, type Matrix } from "./composites.js";

export function constructorFor(b: Builder, node: Call, { params, result }: Overload): Evaluate {
  const args = argumentsOf(b, node.args, params);
  const [first] = params;
  if (result.kind === "numeric") {
    if (args.length === 1) return conversion(b, node, args[0], first as Numeric, result);
    return args.length === 0 ? () => splat(0, result.lanes) : joined(args as Evaluate<Numbers>[], result.lanes);
  }
  const assemble = assemblerOf(b, node, result);
  const parts = isMatrix(result) && first ? columnsOf(b, node, args, first, result) : evaluateAll(args);
  return (frame) => assemble(frame, parts(frame));
}

function conversion(b: Builder, node: Call, value: Evaluate, from: Numeric, to: Numeric): Evaluate {
  if (from.lanes < to.lanes) return (frame) => splat(value(frame) as Cell, to.lanes);
  const convert = conversionOf(b, node, from, to);
  return convert ? (frame) => convert(value(frame), frame.run) : value;
}

/** The arguments are another matrix, or columns, or elements. */
function columnsOf(b: Builder, node: Call, args: readonly Evaluate[], first: Type, { of, length }: Matrix) {
  if (isMatrix(first)) {
    const [read, convert] = [columnReaderOf(b, node, first), conversionOf(b, node, first.of, of)];
    const columns: Evaluate<RuntimeValue[]> = (frame) =>
      read(frame.run, args[0](frame)).map((column) => convert?.(column, frame.run) ?? column);
    return columns;
  }
  const each = args.length / length;
  const argsOf = (column: number) => args.slice(column * each, (column + 1) * each) as Evaluate<Numbers>[];
  return evaluateAll(Array.from({ length }, (_, column) => joined(argsOf(column), of.lanes)));
}
