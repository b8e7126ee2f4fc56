// The inputs and outputs of entry points.
import type { FunctionDeclaration, Node } from "../../../ir/tree.js";
import { type Composite, isFloat, type Type } from "../../../ir/types.js";
import type { ShaderStage } from "../builtins/table.js";
import { BUILTIN_VALUES, type Direction } from "../builtins/values.js";
import { typeName } from "../type-names.js";
import { identical } from "../types.js";
import type { AttributeValue, Checker } from "./checker.js";

const SAMPLINGS: ReadonlyMap<string, readonly string[]> = new Map([
  ["perspective", ["center", "centroid", "sample"]],
  ["linear", ["center", "centroid", "sample"]],
  ["flat", ["first", "either"]],
]);

/** The rules for the IO attributes of a member, a parameter or a result that hold in every shader stage. */
export function checkIoAttributes(c: Checker, node: Node, type: Type): void {
  const attributes = c.attributes.get(node);
  if (!attributes || type.kind === "unknown") return;
  const builtin = attributes.get("builtin");
  if (builtin) checkBuiltinValue(c, builtin, type);
  if (attributes.has("invariant") && builtin?.words[0] !== "position")
    c.error(node, "attribute", "@invariant needs @builtin(position)");
  if (!attributes.has("location")) {
    for (const name of ["interpolate", "blend_src"])
      if (attributes.has(name)) c.error(node, "attribute", `@${name} needs @location`);
  } else if (type.kind !== "numeric" || type.element === "bool" || type.atomic)
    c.error(node, "attribute", `@location needs a numeric scalar or vector, not ${typeName(type)}`);
  const [interpolation, sampling] = attributes.get("interpolate")?.words ?? [];
  if (interpolation === undefined) return;
  const samplings = SAMPLINGS.get(interpolation);
  if (!samplings) c.error(node, "attribute", "an interpolation type is perspective, linear or flat");
  else if (sampling !== undefined && !samplings.includes(sampling))
    c.error(node, "attribute", `the sampling of ${interpolation} interpolation is one of ${samplings.join(", ")}`);
}

function checkBuiltinValue(c: Checker, { node, words: [name, depthMode] }: AttributeValue, type: Type): void {
  const value = BUILTIN_VALUES.get(name);
  if (!value) {
    c.error(node, "attribute", `there is no built-in value \`${name}\``);
    return;
  }
  for (const extension of value.extensions) c.needs(node, extension, name);
  if (!value.type.test(typeName(type)) || type.kind === "record")
    c.error(node, "type", `${name} must be ${value.typeName}, not ${typeName(type)}`);
  if (depthMode === undefined) return;
  if (name === "frag_depth" && ["less", "greater"].includes(depthMode)) c.needs(node, "fragment_depth", "a depth mode");
  else c.error(node, "attribute", "only frag_depth takes a second argument, which is less or greater");
}

/** For every structure, whether or not an entry point uses it. */
export function checkMemberLocations(c: Checker, node: Node, { fields }: Composite): void {
  const located = fields.filter(({ declaration }) => c.attribute(declaration, "location"));
  const numbers = (name: string) => located.map(({ declaration }) => c.attribute(declaration, name)?.numbers[0]);
  if (!located.some(({ declaration }) => c.attribute(declaration, "blend_src"))) {
    checkDistinct(c, node, numbers("location"), (location) => `@location(${location})`);
  } else if (
    `${numbers("location")} ${numbers("blend_src").sort()}` !== "0,0 0,1" ||
    !identical(located[0].type, located[1].type)
  ) {
    c.error(node, "attribute", "@blend_src needs just two members with @location(0), of one type: sources 0 and 1");
  }
}

function checkDistinct<Key>(
  c: Checker,
  node: Node,
  keys: readonly (Key | undefined)[],
  describe: (key: Key) => string,
) {
  const repeated = keys.find((key, i) => key !== undefined && keys.indexOf(key) < i);
  if (repeated !== undefined) c.error(node, "attribute", `${describe(repeated)} is used twice`);
}

/** One input or output: the node that has its attributes. */
interface Datum {
  readonly node: Node;
  readonly type: Type;
}

export function checkInterface(c: Checker, entry: FunctionDeclaration, stage: ShaderStage): void {
  const dataOf = (node: Node): Datum[] => {
    const { type } = c.infoOf(node);
    if (type.kind === "record") return type.fields.map(({ declaration, type }) => ({ node: declaration, type }));
    return type.kind === "void" ? [] : [{ node, type }];
  };
  const builtinOf = ({ node }: Datum) => c.attribute(node, "builtin")?.words[0];
  const [inputs, outputs] = [entry.params.flatMap(dataOf), dataOf(entry.result)];
  for (const datum of inputs) checkDatum(c, datum, stage, "input");
  for (const datum of outputs) checkDatum(c, datum, stage, "output");
  for (const data of [inputs, outputs]) checkDistinct(c, entry, data.map(builtinOf), (name) => `@builtin(${name})`);
  const locations = inputs.map(({ node }) => c.attribute(node, "location")?.numbers[0]);
  checkDistinct(c, entry, locations, (location) => `@location(${location})`);
  if (stage === "vertex" && !outputs.some((datum) => builtinOf(datum) === "position" || datum.type.kind === "unknown"))
    c.error(entry, "entry-point", "a vertex shader must return @builtin(position)");
}

function checkDatum(c: Checker, { node, type }: Datum, stage: ShaderStage, direction: Direction): void {
  if (type.kind === "unknown") return;
  const use = `${stage} ${direction}` as const;
  const builtin = c.attribute(node, "builtin")?.words[0];
  const fault = (message: string) => c.error(node, "entry-point", message);
  if ((builtin === undefined) === !c.attribute(node, "location")) fault(`a ${use} needs either @builtin or @location`);
  else if (builtin !== undefined) {
    if (BUILTIN_VALUES.get(builtin)?.uses.includes(use) === false) fault(`${builtin} is not a ${use}`);
  } else if (stage === "compute") fault(`a ${use} cannot have @location`);
  else if (c.attribute(node, "blend_src") && use !== "fragment output") fault(`a ${use} cannot have @blend_src`);
  else if (use === "vertex output" || use === "fragment input") {
    const isFlat = c.attribute(node, "interpolate")?.words[0] === "flat";
    if (!isFloat(type) && !isFlat) fault(`an integer ${use} needs @interpolate(flat)`);
  }
}
