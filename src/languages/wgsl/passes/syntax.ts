import { joinOptions, splitOptions } from "../../../case/build-options.js";
import type { Node, Program, Statement } from "../../../ir/tree.js";
import type { LanguageSyntax } from "../../../reduce/edits/language-syntax.js";
import { frontend } from "../frontend.js";
import { buffers } from "./buffers.js";
import { construct, literal, zero } from "./literals.js";
import { noType, phony } from "./node-builders.js";

export const syntax: LanguageSyntax = {
  convertsScalars: false,
  literal,
  zero,
  conversion: (type, operand) => construct(type, [operand]),
  noResult: noType,
  local: (param, init) => ({ ...param, keyword: "let", init }),
  normalize,
  fitOptions,
  buffers,
  isBarrier: (callee) => callee.endsWith("Barrier"),
  isDriverDefined: () => false,
  isLaunchQuery: () => false,
  convertsArguments: () => false,
};

function normalize(node: Node): Node {
  switch (node.kind) {
    case "Member":
    case "Index":
      return node.base.kind === "Unary" && node.base.operator === "&" ? { ...node, base: node.base.operand } : node;
    case "ExpressionStatement": {
      const { expression } = node;
      // The result of such a built-in must be used.
      return expression.kind === "Call" && frontend.isPureBuiltin(expression.callee) ? phony(expression) : node;
    }
    case "Block":
      return node.body.some(isEmptyContinuing)
        ? { ...node, body: node.body.filter((each) => !isEmptyContinuing(each)) }
        : node;
    default:
      return node;
  }
}

function isEmptyContinuing(node: Statement): boolean {
  return node.kind === "Continuing" && !node.breakIf && node.body.body.length === 0;
}

/** WebGPU refuses a value for an override that is gone. */
function fitOptions(options: string, { body }: Program): string {
  if (!options.includes("-D")) return options;
  const keys = body.flatMap((node) => {
    if (node.kind !== "Variable" || node.keyword !== "override") return [];
    const id = node.attributes.find(({ name }) => name === "id")?.args.at(0);
    return !id ? [node.name] : id.kind === "Number" ? [`${Number(id.text.replace(/[iu]$/, ""))}`] : [ANY_ID];
  });
  const isWanted = (word: string): boolean => {
    const key = /^-D([^=]+)/.exec(word)?.[1];
    return key === undefined || keys.includes(key) || (keys.includes(ANY_ID) && /^\d+$/.test(key));
  };
  return joinOptions(splitOptions(options).filter(isWanted));
}

/** For an `@id` that is no literal. */
const ANY_ID = "@id";
