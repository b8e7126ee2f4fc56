// A dispatch and a side, as the report shows them.
import { withoutPreprocessorOptions } from "../../../case/build-options.js";
import { type Argument, bindingOf, workgroupsOf } from "../../../case/case.js";
import { plural } from "../../../case/message-text.js";
import { constantsOf } from "../../../case/shader/constants.js";
import { textureFormatOf } from "../../../case/texture-formats.js";
import type { OpenSide } from "../../../oracle/verdict-types.js";
import { code, type DocumentBlock, type Inline, joined } from "../../../report/document.js";
import type { SystemRow } from "../../../report/language-reports.js";
import type { ReproducerSpec } from "../../../report/reproducer-spec.js";
import { describeData, describeEnvironment } from "../../../report/sections/case.js";
import { compilerOf, partsOf } from "./sides.js";

function kindOf(argument: Argument): string {
  if (argument.kind === "buffer")
    return `${argument.binding?.type ?? "storage"}, ${plural(argument.data.length, "byte")}`;
  if (argument.kind === "image") return `${argument.size.join(" x ")}, ${textureFormatOf(argument)}`;
  return argument.kind === "sampler" ? `${argument.addressing.replaceAll("_", "-")}, ${argument.filter}` : "";
}

export function describeDispatch({ launch, parameters, env }: ReproducerSpec): DocumentBlock[] {
  const constants = Object.entries(constantsOf(launch.options)).map(([name, value]) => code(`${name} = ${value}`));
  const flags = withoutPreprocessorOptions(launch.options);
  const list: Inline[] = [
    ["Entry point ", code(launch.kernel), ", with ", code(`dispatchWorkgroups(${workgroupsOf(launch).join(", ")})`)],
    ...(constants.length > 0 ? [["Overrides: ", joined(constants)]] : []),
    ...(flags ? [["Flags: ", code(flags)]] : []),
    ...describeEnvironment(env),
  ];
  const rows = launch.args.map((argument, index) => {
    const { name, declared } = parameters[index];
    return [
      `${bindingOf(argument)?.group}, ${bindingOf(argument)?.binding}`,
      code(declared ? `${name}: ${declared}` : name),
      kindOf(argument),
      "data" in argument ? describeData(argument.data, parameters[index]) : "",
    ];
  });
  return [
    { list },
    ...(rows.length > 0 ? [{ table: [["Group, binding", "Variable", "Resource", "Input"], ...rows] }] : []),
  ];
}

export function describeSystem({ info, side }: OpenSide, host: readonly SystemRow[]): SystemRow[] {
  const parts = partsOf(side);
  return [
    ["Implementation", info?.platform],
    ["WGSL compiler", parts && `${compilerOf(parts)}, as released with the implementation`],
    ["Adapter", info && `${info.device} (${info.type})`],
    ["Driver", info?.driverVersion],
    ["API", info?.version],
    ...host,
    ["Features", info && info.extensions.length > 0 && joined(info.extensions.map(code))],
  ];
}
