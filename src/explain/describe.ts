// Puts causes and changes into sentences, with code in backticks.
import { isShader } from "../case/source-name.js";
import type { Place } from "../ir/tree.js";
import type { AgreeingChange } from "../oracle/legal-difference-types.js";
import type { ErrorKind, ErrorSource } from "../reference/error-source.js";

const SHOWN_LINES = 6;

const WHAT_HAPPENS: Readonly<Record<ErrorKind, (where: string, product: string, file: string) => string>> = {
  fusing: (where) => `A product and a sum are fused ${where}`,
  "fusing-across-statements": (where, product) => `The product of ${product} is fused across statements ${where}`,
  accuracy: (where) => `The result ${where} varies within the accuracy that the specification requires`,
  unbounded: (where) => `The result ${where} has an accuracy that the specification leaves to the driver`,
  relaxed: (where, _, file) =>
    `${isShader(file) ? "WGSL lets" : "The build options let"} a driver regroup, fuse or approximate ${where}`,
  denormal: (where) => `A denormal is flushed to zero ${where}`,
  order: (where) => `The order of the work-items is left to the driver ${where}`,
};

/** `output` names the value that it changes. The bound says only that a test can flip, unless `didFlip`. */
export function describeCause(source: ErrorSource, output?: string, didFlip = false): string {
  const { kind, at, expression, product = at, flips } = source;
  const line = ({ file, line }: Place) => (file === at.file ? `line ${line}` : `${file}:${line}`);
  const start = WHAT_HAPPENS[kind](`at ${line(at)} (${quoted(expression)})`, line(product), at.file);
  const verb = didFlip ? "flips" : "can flip";
  const flip = flips && `${verb} the ${flips.kind} at ${line(flips.at)} (${quoted(flips.expression)})`;
  const steps = [flip, output && `changes ${output}`].filter(Boolean).join(" and so ");
  return `${start}${steps && `, which ${steps}`}.`;
}

function quoted(expression: string): string {
  return expression.startsWith("`") ? expression : `\`${expression}\``;
}

export function describeFix({ change, places, patch }: AgreeingChange): string {
  const lines = [...new Set(places.map(({ line }) => line))];
  const isFew = lines.length > 0 && lines.length <= SHOWN_LINES && places.every(({ file }) => file === places[0].file);
  return patch && isFew ? `${change} (for line${lines.length > 1 ? "s" : ""} ${lines.join(", ")}).` : `${change}.`;
}
