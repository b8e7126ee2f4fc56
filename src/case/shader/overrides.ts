// A shader's override declarations, and the values that a launch gives them.
import type { Analysis } from "../../ir/analysis.js";
import { errorAt } from "../../ir/limits.js";
import type { FunctionDeclaration, Node, Variable } from "../../ir/tree.js";
import type { Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { quote, suggest } from "../message-text.js";
import { rangeOf } from "../numbers.js";
import { shaderTypeName } from "./type-names.js";

const LARGEST = { float: 3.4028235677973362e38, half: 65519.99999999999 };

/** The overrides by the key that a pipeline has for each: its `@id`, or without one its name. */
export function overridesOf(analysis: Analysis): Map<string, Variable> {
  const variables = analysis.program.body.filter((node) => node.kind === "Variable");
  const keyOf = ({ name, attributes }: Variable) => {
    const id = attributes.find((attribute) => attribute.name === "id")?.args.at(0);
    return `${(id && analysis.constantOf(id)) ?? name}`;
  };
  return new Map(variables.filter(({ keyword }) => keyword === "override").map((one) => [keyOf(one), one]));
}

/** The entry point, and the declarations that it names, directly or through others. */
export function reachedFrom(entry: FunctionDeclaration, analysis: Analysis): Set<Node> {
  const topLevel = new Set<Node>(analysis.program.body);
  const reached = new Set<Node>([entry]);
  for (const user of reached) {
    for (const node of nodesOf(user)) {
      const declaration = analysis.declarationOf(node);
      if (declaration && topLevel.has(declaration)) reached.add(declaration);
    }
  }
  return reached;
}

/** The overrides that the entry point cannot run without. */
export function requiredOverrides(entry: FunctionDeclaration, analysis: Analysis): [string, Variable][] {
  const open = [...overridesOf(analysis)].filter(([, variable]) => !variable.init);
  const reached = open.length > 0 ? reachedFrom(entry, analysis) : undefined;
  return open.filter(([, variable]) => reached?.has(variable));
}

function fits(value: number, type: Type): boolean {
  if (type.kind !== "numeric" || type.element === "bool") return Number.isFinite(value);
  if (type.element === "float" || type.element === "half") return Math.abs(value) <= LARGEST[type.element];
  const [min, max] = rangeOf(type.element);
  return Number.isInteger(value) && value >= min && value <= max;
}

export function checkConstants(
  constants: Readonly<Record<string, number>>,
  entry: FunctionDeclaration,
  analysis: Analysis,
): void {
  const overrides = overridesOf(analysis);
  for (const [key, value] of Object.entries(constants)) {
    const variable = overrides.get(key);
    if (!variable) {
      const [id, named] = [...overrides].find(([, { name }]) => name === key) ?? [];
      if (named) throw errorAt(named.at, `constants: override ${key} has @id(${id}), so WebGPU knows it as "${id}".`);
      const remedy = overrides.size > 0 ? suggest(key, [...overrides.keys()]) : "It has none, so remove this one.";
      throw errorAt(entry.at, `constants: the shader has no override ${quote(key)}. ${remedy}`);
    }
    const type = analysis.typeOf(variable);
    if (fits(value, type)) continue;
    const wanted = (type.kind === "numeric" && shaderTypeName(type.element)) || "bool";
    const given = Number.isNaN(value) ? "no number" : value;
    throw errorAt(variable.at, `constants: override ${variable.name} is ${wanted}, but gets ${given}. Correct it.`);
  }
  const [key, missing] = requiredOverrides(entry, analysis).find(([name]) => !Object.hasOwn(constants, name)) ?? [];
  if (missing) throw errorAt(missing.at, `override ${missing.name} has no value. Add "constants": {"${key}": 1}.`);
}
