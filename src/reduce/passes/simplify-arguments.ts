import type { Argument } from "../../case/case.js";
import { lanesOf } from "../../case/layout.js";
import { pixelOf } from "../../case/pixels.js";
import { LANES, viewOf } from "../../ir/lanes.js";
import { type Lane, numeric, SCALARS } from "../../ir/types.js";
import type { Edit, NodeChange, Pass } from "../edits/edit.js";
import { elementSize } from "../edits/fit-arguments.js";
import { elementOf, pack } from "../edits/lay-out-data.js";
import { number } from "../edits/node-builders.js";
import type { PassContext } from "../edits/pass-context.js";

/** Cuts buffers and local memory down to the part that is used. */
export const trimBufferEnds: Pass = {
  title: "buffer sizes",
  *propose(context) {
    // With no trace, nothing would notice an access beyond the new end.
    if (!context.trace) return;
    const { args } = context.launch;
    for (const [index, argument] of args.entries()) {
      if (argument.kind !== "buffer" && argument.kind !== "local") continue;
      if (args.some((other) => other.kind === "alias" && other.of === index)) continue;
      const size = elementSize(context, index);
      const had = argument.kind === "local" ? argument.bytes : argument.data.length;
      const used = context.trace.touched[index]?.end ?? 0;
      const bytes = Math.max(1, Math.ceil(used / size)) * size;
      if (bytes >= had) continue;
      const cut =
        argument.kind === "local"
          ? { ...argument, bytes }
          : { ...argument, data: new Uint8Array(argument.data.subarray(0, bytes)) };
      yield { ...replacing(context, index, cut), variant: `${index} ${bytes}`, gain: 1, risk: 0.001 };
    }
  },
};

/** Where a buffer is only indexed by constants, drops the elements before the first of them. */
export const trimBufferStarts: Pass = {
  title: "buffer starts",
  *propose(context) {
    const { args } = context.launch;
    for (const [index, param] of context.parameters.entries()) {
      const argument = args[index];
      if (argument.kind !== "buffer" || args.some((other) => other.kind === "alias" && other.of === index)) continue;
      const indexes = context.uses(param).map((use) => context.parent(use));
      if (!indexes.every((node) => node.kind === "Index")) continue;
      const values = indexes.map((node) => Number(context.analysis.constantOf(node.index)));
      const first = values.reduce((least, value) => Math.min(least, value), Infinity);
      if (!(first > 0 && first * elementSize(context, index) < argument.data.length)) continue;
      const data = new Uint8Array(argument.data.subarray(first * elementSize(context, index)));
      const changes = indexes.map((node, at): NodeChange => [node.index, number(values[at] - first)]);
      yield { ...replacing(context, index, { ...argument, data }), changes, gain: 2, risk: 0.03 };
    }
  },
};

/** Replaces data by zeros, ones or a count. */
export const simplifyData: Pass = {
  title: "simplify data",
  *propose(context) {
    for (const [index, argument] of context.launch.args.entries()) {
      if (!("data" in argument) || argument.data.every((byte) => byte === 0)) continue;
      const unread = context.trace?.touched[index]?.read === false;
      for (const [variant, data] of simplerData(context, index)) {
        const gain = variant === "zeros" ? 0.6 : 0.3;
        yield { ...replacing(context, index, { ...argument, data }), variant, gain, risk: unread ? 0.05 : 0.6 };
      }
    }
  },
};

function replacing(context: PassContext, index: number, argument: Argument): Edit {
  return { on: context.parameters[index] ?? context.nodes[0], args: new Map([[index, argument]]) };
}

function* simplerData(context: PassContext, index: number): Generator<[string, Uint8Array]> {
  const argument = context.launch.args[index];
  if (!("data" in argument)) return;
  const { data } = argument;
  yield ["zeros", new Uint8Array(data.length)];
  const param = context.parameters.at(index);
  const declared =
    argument.kind === "image" ? numeric(pixelOf(argument).element) : param && elementOf(context.typeOf(param));
  const type = declared && context.analysis.resourcesOf ? numeric(lanesOf(declared)[0]?.element ?? "uint") : declared;
  if (type?.kind !== "numeric" || data.length > 1 << 16) return;
  const { element } = type;
  const count = Math.floor(data.length / SCALARS[element].bytes);
  const lanes = [...Array(count).keys()];
  const filled = (value: (lane: number) => Lane): Uint8Array => pack(lanes.map(value), element, data.length);
  yield ["ones", filled(() => 1)];
  yield count > 1 ? ["count", filled((lane) => lane)] : ["two", filled(() => 2)];
  if (SCALARS[element].class !== "float") return;
  const read = (lane: number): Lane => LANES[element].read(viewOf(data), lane * SCALARS[element].bytes);
  yield ["rounded", filled((lane) => Math.round(Number(read(lane))))];
}
