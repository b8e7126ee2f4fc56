// Finds a launch's kernel in the tree, the code that it reaches, and the types of its output buffers.

import { type BufferArgument, type ImageArgument, isMemory } from "../case/case.js";
import { parametersOf } from "../case/kernel-parameters.js";
import { boundElementOf } from "../case/layout.js";
import { shaderTypeText } from "../case/shader/type-names.js";
import type { FunctionDeclaration, Node } from "../ir/tree.js";
import { numeric, numericNamed, type ScalarName, sizeOf, type Type } from "../ir/types.js";
import { findKernel, nodesOf } from "../ir/walk.js";
import type { Layout } from "./comparison-types.js";
import type { ParsedLaunch } from "./verdict-types.js";

const CHANNEL_TYPES = new Map<string, ScalarName>([
  ["FLOAT", "float"],
  ["HALF_FLOAT", "half"],
  ["SNORM_INT8", "char"],
  ["SNORM_INT16", "short"],
  ["UNORM_INT16", "ushort"],
  ["SIGNED_INT8", "char"],
  ["SIGNED_INT16", "short"],
  ["SIGNED_INT32", "int"],
  ["UNSIGNED_INT16", "ushort"],
  ["UNSIGNED_INT32", "uint"],
]);

/** Undefined if the parser did not understand the kernel. */
export function kernelDefinitionOf({ launch, analysis }: ParsedLaunch): FunctionDeclaration | undefined {
  return findKernel(analysis.program, launch.kernel);
}

/** The nodes of the launched kernels, and of all that they call or name. */
export function reachableNodes(parsed: ParsedLaunch): Node[] {
  const { analysis } = parsed;
  const launches = [parsed.launch, ...(parsed.launch.earlier ?? [])];
  const nodes = new Set(
    launches.flatMap(({ kernel }) => nodesOf(findKernel(analysis.program, kernel) ?? analysis.program)),
  );
  for (const node of nodes) {
    const declaration = analysis.declarationOf(node);
    if (declaration && !nodes.has(declaration)) for (const inner of nodesOf(declaration)) nodes.add(inner);
  }
  return [...nodes];
}

/** How to read each buffer that the launch gives back: as its parameter says, else as the case does. */
export function layoutsOf({ launch, analysis }: Pick<ParsedLaunch, "launch"> & Partial<ParsedLaunch>): Layout[] {
  const params = analysis ? parametersOf(analysis, launch) : [];
  return launch.args.flatMap((given, argument) => {
    if (!isMemory(given)) return [];
    const param = params.at(argument);
    const name = param?.name || `argument${argument}`;
    const type = param && analysis?.typeOf(param);
    return [
      { argument, name, ...elementOf(given, type), ...(given.binding && type && { declared: shaderTypeText(type) }) },
    ];
  });
}

function elementOf(given: BufferArgument | ImageArgument, declared?: Type): Pick<Layout, "type" | "normalized"> {
  if (given.kind === "image") {
    return { type: numeric(CHANNEL_TYPES.get(given.channel) ?? "uchar"), normalized: given.channel.includes("NORM") };
  }
  if (declared?.kind === "pointer" && sizeOf(declared.to) > 0) return { type: declared.to };
  if (given.binding && declared && declared.kind !== "unknown")
    return { type: boundElementOf(declared, given.data.length) };
  return { type: numericNamed(given.type) ?? numeric("uchar") };
}
