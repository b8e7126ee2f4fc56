// The checker takes OpenCL C 1.2 for granted. This finds what a compiler for 1.0 or 1.1 may refuse all the same.
import type { Analysis } from "../../../ir/analysis.js";
import type { Node } from "../../../ir/tree.js";
import { nodesOf } from "../../../ir/walk.js";
import { wordsOf } from "./optional-features.js";

/** The names that each version brought. Before 1.2, doubles need their pragma. */
const NEW_WORDS = {
  "1.1":
    /^(\w*(char|short|int|long|float|double|half)3(_\w+)?|v(load|store)3|atomic_\w+|get_global_offset|shuffle2?|m(in|ax)mag|async_work_group_strided_copy|CLK_ADDRESS_MIRRORED_REPEAT)$/,
  "1.2": /^(static|extern|popcount|printf|image(1d\w*|2d_array)_t|get_image_array_size)$/,
};
const DOUBLE = /^(convert_|as_)?double(\d+)?(_rt.)?$/;

function isReadWithoutSampler(node: Node): boolean {
  return node.kind === "Call" && /^read_image(f|i|ui|h)$/.test(node.callee) && node.args.length === 2;
}

/** Something in the program that OpenCL C `version` lacks, as a clause. */
export function newerConstruct(analysis: Analysis, version = "1.2"): string | undefined {
  if (version >= "1.2") return undefined;
  const nodes = nodesOf(analysis.program);
  const words = nodes.flatMap((node) => [...wordsOf(node, analysis), ...("specifiers" in node ? node.specifiers : [])]);
  const patterns = Object.entries(NEW_WORDS).flatMap(([since, pattern]) => (since > version ? [pattern] : []));
  const word = words.find((one) => patterns.some((pattern) => pattern.test(one)));
  if (word) return `OpenCL C ${version} has no \`${word}\``;
  if (nodes.some(isReadWithoutSampler)) return `OpenCL C ${version} reads no image without a sampler`;
  const enablesDoubles = nodes.some((node) => node.kind === "Pragma" && /_fp64\s*:\s*enable/.test(node.text));
  if (enablesDoubles || !words.some((one) => DOUBLE.test(one))) return undefined;
  return `OpenCL C ${version} has doubles only with #pragma OPENCL EXTENSION cl_khr_fp64 : enable`;
}
