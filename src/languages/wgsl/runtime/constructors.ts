// Value constructors, which also convert.

import type { Overload } from "../../../ir/analysis.js";
import type { Call } from "../../../ir/tree.js";
import type { Numeric } from "../../../ir/types.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { argumentsOf } from "../../../reference/compile/calls.js";
import { conversionOf } from "../../../reference/compile/conversions.js";
import { joined } from "../../../reference/compile/swizzles.js";
import type { Evaluate } from "../../../reference/runtime/frame.js";
import { type Cell, type Numbers, splat } from "../../../reference/runtime/values.js";
import { isMatrix } from "../types.js";
import { fromCells } from "./arithmetic.js";
import { assemblerOf, type CompositeCall, columnReaderOf } from "./composites.js";

export function numericConstructor(b: Builder, node: Call, { params }: Overload, to: Numeric): Evaluate {
  const args = argumentsOf(b, node.args, params) as Evaluate<Numbers>[];
  if (args.length !== 1) return args.length === 0 ? () => splat(0, to.lanes) : joined(args, to.lanes);
  const [[value], from] = [args, params[0] as Numeric];
  if (from.lanes < to.lanes) return (frame) => splat(value(frame) as Cell, to.lanes);
  const convert = conversionOf(b, node, from, to);
  return convert ? (frame) => convert(value(frame), frame.run) : value;
}

/** A matrix is made from its columns, from its elements, or from another matrix. */
export function compositeConstructor(b: Builder, node: Call, { params, result }: Overload): CompositeCall {
  const [assemble, first] = [assemblerOf(b, node, result), params.at(0)];
  if (!isMatrix(result) || !first || params.length === result.length) return assemble;
  if (isMatrix(first)) {
    const [read, convert] = [columnReaderOf(b, node, first), conversionOf(b, node, first.of, result.of)];
    return (frame, [matrix]) =>
      assemble(
        frame,
        read(frame.run, matrix).map((column) => convert?.(column, frame.run) ?? column),
      );
  }
  const rows = result.of.lanes;
  const starts = Array.from({ length: result.length }, (_, column) => column * rows);
  return (frame, elements) =>
    assemble(
      frame,
      starts.map((start) => fromCells(elements.slice(start, start + rows) as Cell[])),
    );
}
