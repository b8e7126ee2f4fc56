// A launch, as the report shows it.
import type { Argument } from "../../../case/case.js";
import { imageTypeOf } from "../../../case/images.js";
import { plural } from "../../../case/message-text.js";
import { numericName, sizeOf } from "../../../ir/types.js";
import { code, type DocumentBlock, type Inline, joined } from "../../../report/document.js";
import type { KernelParameter, ReproducerSpec } from "../../../report/reproducer-spec.js";
import { describeData, describeEnvironment } from "../../../report/sections/case.js";

export function describeLaunch({ launch, parameters, env }: ReproducerSpec): DocumentBlock[] {
  const size = (sizes: readonly number[]) => sizes.join(" x ");
  const list: Inline[] = [
    ["Kernel ", code(launch.kernel), ", built with ", launch.options ? code(launch.options) : "no options"],
    `Global size ${size(launch.global)}, local size ${launch.local ? size(launch.local) : "left to the driver"}` +
      (launch.offset ? `, offset ${launch.offset.join(", ")}` : ""),
    ...describeEnvironment(env),
  ];
  const rows = launch.args.map((argument, index) => [
    code(parameters[index].name),
    kindOf(argument, parameters, index),
    "data" in argument ? describeData(argument.data, parameters[index]) : "",
  ]);
  const table: DocumentBlock[] = rows.length > 0 ? [{ table: [["Argument", "Kind", "Input"], ...rows] }] : [];
  return [{ list }, ...table];
}

function kindOf(argument: Argument, parameters: readonly KernelParameter[], index: number): Inline {
  const { type } = parameters[index];
  const numeric = type?.kind === "numeric" ? type : undefined;
  switch (argument.kind) {
    case "buffer": {
      const { length } = argument.data;
      if (argument.svm) return `${plural(length, "byte")} of shared virtual memory, from byte ${argument.svm.offset}`;
      const isWhole = numeric && length % sizeOf(numeric) === 0;
      return isWhole
        ? [`buffer of ${length / sizeOf(numeric)} `, code(numericName(numeric))]
        : `buffer of ${plural(length, "byte")}`;
    }
    case "scalar":
      return numeric ? code(numericName(numeric)) : `${plural(argument.data.length, "byte")} by value`;
    case "alias":
      return [
        `${plural(argument.bytes, "byte")} of `,
        code(parameters[argument.of].name),
        ` from byte ${argument.offset}`,
      ];
    case "local":
      return `${plural(argument.bytes, "byte")} of local memory`;
    case "image": {
      const format = joined([code(`CL_${argument.order}`), code(`CL_${argument.channel}`)], " ");
      return [`${argument.size.join(" x ")} `, code(`image${imageTypeOf(argument)}_t`), ", ", format];
    }
    case "sampler":
      return `sampler: ${argument.normalized ? "" : "not "}normalized, ${argument.addressing}, ${argument.filter}`;
    case "null":
      return "null pointer";
  }
}
