// Turns a candidate into the Case that the user gets.

import type { Argument, Case, Launch } from "../../case/case.js";
import { parametersOf } from "../../case/kernel-parameters.js";
import { lanesOf, tailOf } from "../../case/layout.js";
import { sourceNameOf } from "../../case/source-name.js";
import type { Place, Program } from "../../ir/tree.js";
import { numericName, type ScalarName, type Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import type { Difference } from "../../oracle/comparison-types.js";
import type { ParsedLaunch } from "../../oracle/verdict-types.js";

/** Each argument's data is written in the type of its parameter, so that it reads as the kernel reads it. */
export function resultCase(
  launch: Launch,
  parsed: ParsedLaunch | undefined,
  { bad, good, expect }: Pick<Case, "bad" | "good" | "expect">,
  differences: readonly Difference[] = [],
): Case {
  const params = parsed ? parametersOf(parsed.analysis, launch) : [];
  const args = launch.args.map((argument, index): Argument => {
    const param = params.at(index);
    if (!parsed || !param || (argument.kind !== "buffer" && argument.kind !== "scalar")) return argument;
    const declared = parsed.analysis.typeOf(param);
    const wrong = differences.find((difference) => difference.argument === index && difference.significant)?.type;
    const type = nameFor(declared.kind === "pointer" ? declared.to : declared, wrong) ?? argument.type;
    // A shader's data is written as scalars, which every WebGPU program can load.
    return {
      ...argument,
      type: type === "bool" ? "uchar" : parsed.analysis.resourcesOf ? type.replace(/\d+$/, "") : type,
    };
  });
  const { source, kernel, options, global, local, offset, earlier } = launch;
  const optional = Object.entries({ local, offset, earlier, bad, good, expect }).filter(
    ([, value]) => value !== undefined,
  );
  return { source, file: sourceNameOf(launch.file), kernel, options, global, args, ...Object.fromEntries(optional) };
}

/** A struct of mixed fields is written in the type of the field that goes wrong. */
function nameFor(type: Type, wrong?: ScalarName): string | undefined {
  if (type.kind === "numeric") return numericName(type);
  if (type.kind === "array") return nameFor(type.of, wrong);
  const tail = tailOf(type);
  const lanes = [...lanesOf(type), ...(tail ? lanesOf(tail.of) : [])];
  const elements = new Set(lanes.map(({ element }) => element));
  return elements.size === 1 ? [...elements][0] : wrong;
}

export function survivingLines(program?: Program): Place[] {
  const places = new Map<string, Place>();
  for (const { at } of program?.body.flatMap(nodesOf) ?? []) if (at) places.set(`${at.line} ${at.file}`, at);
  return [...places.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
