import { overridesOf } from "../../../case/shader/overrides.js";
import type { Attribute, Node, Typedef, Variable } from "../../../ir/tree.js";
import type { Value } from "../../../ir/types.js";
import { nodesOf } from "../../../ir/walk.js";
import type { Edit, NodeChange, Pass } from "../../../reduce/edits/edit.js";
import { isConstructor } from "../../../reduce/edits/expression-context.js";
import { call } from "../../../reduce/edits/node-builders.js";
import type { PassContext } from "../../../reduce/edits/pass-context.js";
import { typeSyntaxOf } from "../type-names.js";
import { construct, literal, zero } from "./literals.js";
import { inSpace, noType } from "./node-builders.js";

const NEEDED_ATTRIBUTES = new Set(["group", "binding", "builtin", "workgroup_size"]);
/** For an edit that changes only how something is written. */
const SPELLING_RISK = 0.02;

/** Leaves out what WGSL infers, and writes each type in its shortest way. */
export const shortenDeclarations: Pass = {
  title: "declarations",
  *propose(context) {
    for (const variable of context.all("Variable")) yield* shorterVariables(context, variable);
    for (const alias of context.all("Typedef")) yield withoutAlias(context, alias);
    for (const node of context.nodes) {
      const shorter = shorterType(context, node);
      if (shorter && nodesOf(shorter).length < context.size(node))
        yield { on: node, variant: "short", changes: [[node, shorter]], gain: 2, risk: SPELLING_RISK };
      const type = context.typeOf(node);
      if (node.kind === "Call" && node.callee === "array" && type.kind === "array" && node.args.length !== 1) {
        const single = call("array", node.args.at(0) ?? zero(type.of));
        yield { on: node, variant: "one element", changes: [[node, single]], gain: context.size(node) - 2, risk: 0.7 };
      }
      if (node.kind === "Call" && node.template && node.args.length > 0 && isConstructor(context, node))
        yield {
          on: node,
          variant: "inferred",
          changes: [[node, { ...node, template: undefined }]],
          gain: 2,
          risk: SPELLING_RISK,
        };
    }
  },
};

export const removeAttributes: Pass = {
  title: "attributes",
  *propose(context) {
    const isOptional = (each: Attribute) => !NEEDED_ATTRIBUTES.has(each.name);
    for (const each of context.all("Attribute").filter(isOptional))
      yield { on: each, changes: [[each, []]], gain: 3, risk: 0.3 };
    for (const node of context.nodes) {
      if ("filters" in node && node.filters?.length)
        yield { on: node, changes: [[node, { ...node, filters: undefined }]], gain: 4, risk: SPELLING_RISK };
    }
  },
};

/** An override becomes a constant with the value that it had. */
export const inlineOverrides: Pass = {
  title: "overrides",
  *propose(context) {
    for (const variable of overridesOf(context.analysis).values()) {
      const [type, value] = [context.typeOf(variable), context.analysis.foldedOf?.(variable)];
      if (type.kind !== "numeric" || value === undefined) continue;
      const constant = {
        ...variable,
        keyword: "const",
        attributes: [],
        type: noType(),
        init: literal(value as Value, type),
      } as const;
      yield { on: variable, changes: [[variable, constant]], gain: 3, risk: 0.1 };
    }
  },
};

function* shorterVariables(context: PassContext, variable: Variable): Generator<Edit> {
  const edit = (variant: string, to: Variable, gain: number, risk: number): Edit => ({
    on: variable.type,
    variant,
    changes: [[variable, to]],
    gain,
    risk,
  });
  const { init, keyword } = variable;
  const type = context.typeOf(variable);
  const isInferred = context.print(variable.type) === "";
  const words = (variable.template ?? []).map((word) => context.print(word));
  if (words[0] === "function") yield edit("space", inSpace(variable), 2, SPELLING_RISK);
  if (words[1] === "read") yield edit("access", inSpace(variable, words[0]), 1, SPELLING_RISK);
  if (init && !isInferred)
    yield edit("inferred", { ...variable, type: noType() }, context.size(variable.type) + 1, SPELLING_RISK);
  if (keyword || context.parent(variable).kind === "Function") return;
  if (init && context.size(init) > 1)
    yield {
      ...edit("zeroed", { ...variable, type: typeSyntaxOf(type), init: undefined }, context.weight(init), 0.3),
      on: init,
    };
  if (!init && !variable.template && type.kind === "array" && type.length === 1 && type.of.kind === "numeric")
    yield edit("listed", { ...variable, type: noType(), init: call("array", zero(type.of)) }, 1, 0.1);
}

function shorterType(context: PassContext, node: Node): Node | undefined {
  if (!("template" in node) || !node.template) return undefined;
  if (node.kind === "NamedType")
    return context.typeOf(node).kind === "handle" ? undefined : typeSyntaxOf(context.typeOf(node));
  return node.kind === "Call" && isConstructor(context, node) ? construct(context.typeOf(node), node.args) : undefined;
}

function withoutAlias(context: PassContext, alias: Typedef): Edit {
  const changes = context
    .uses(alias)
    .map((use): NodeChange => [use, use.kind === "Call" ? construct(context.typeOf(alias), use.args) : alias.type]);
  return { on: alias, changes: [[alias, []], ...changes], gain: 4, risk: SPELLING_RISK };
}
