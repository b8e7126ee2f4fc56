// Where each attribute may stand, and what its arguments may be.
import { plural } from "../../../case/message-text.js";
import type { Attribute, Expression, FunctionDeclaration, Node } from "../../../ir/tree.js";
import type { ShaderStage } from "../builtins/table.js";
import { commonType, concretise, isInteger } from "../types.js";
import { type Attributes, type AttributeValue, type Checker, CONST, OVERRIDE, type Phase } from "./checker.js";
import { checkFilter } from "./directives.js";
import { checkValue, expectPhase, isUnknown, materialise } from "./values.js";

export type Site =
  | "a structure member"
  | "a resource variable"
  | "this declaration"
  | "an override"
  | "a function"
  | "a compute entry point"
  | "an entry point's input or output"
  | "a statement";

interface Rule {
  readonly sites: readonly Site[];
  readonly counts: readonly number[];
  /** The rule for integer arguments. Without it, the arguments are words. */
  readonly integers?: readonly [isValid: (value: number) => boolean, description: string, latest?: Phase];
  readonly extension?: string;
}

const MEMBER: Site[] = ["a structure member"];
const IO: Site[] = ["a structure member", "an entry point's input or output"];
const COMPUTE: Site[] = ["a compute entry point"];
const FUNCTION: Site[] = ["a function", ...COMPUTE];
const NATURAL = [(value: number) => value >= 0, "0 or more"] as const;
const POSITIVE = [(value: number) => value > 0, "positive"] as const;
const POWER_OF_TWO = [(value: number) => value > 0 && (value & (value - 1)) === 0, "a power of 2"] as const;

const RULES: ReadonlyMap<string, Rule> = new Map(
  Object.entries<Rule>({
    align: { sites: MEMBER, counts: [1], integers: POWER_OF_TWO },
    size: { sites: MEMBER, counts: [1], integers: POSITIVE },
    group: { sites: ["a resource variable"], counts: [1], integers: NATURAL },
    binding: { sites: ["a resource variable"], counts: [1], integers: NATURAL },
    id: { sites: ["an override"], counts: [1], integers: [(id) => id >= 0 && id <= 65535, "from 0 to 65535"] },
    location: { sites: IO, counts: [1], integers: NATURAL },
    blend_src: {
      sites: MEMBER,
      counts: [1],
      integers: [(source) => source === 0 || source === 1, "0 or 1"],
      extension: "dual_source_blending",
    },
    builtin: { sites: IO, counts: [1, 2] },
    interpolate: { sites: IO, counts: [1, 2] },
    invariant: { sites: IO, counts: [0] },
    workgroup_size: { sites: COMPUTE, counts: [1, 2, 3], integers: [...POSITIVE, OVERRIDE] },
    subgroup_size: {
      sites: COMPUTE,
      counts: [1],
      integers: [...POWER_OF_TWO, OVERRIDE],
      extension: "subgroup_size_control",
    },
    compute: { sites: FUNCTION, counts: [0] },
    vertex: { sites: FUNCTION, counts: [0] },
    fragment: { sites: FUNCTION, counts: [0] },
    must_use: { sites: FUNCTION, counts: [0] },
    diagnostic: { sites: [...FUNCTION, "a statement"], counts: [2] },
  }),
);

export const NO_ATTRIBUTES: Attributes = new Map();

/** Checks the attributes of a node, and keeps their values for it. */
export function checkAttributes(
  c: Checker,
  owner: Node,
  list: readonly Attribute[] | undefined,
  site: Site,
): Attributes {
  if (!list?.length) return NO_ATTRIBUTES;
  const attributes = new Map<string, AttributeValue>();
  const filters = new Map<string, string>();
  for (const node of list) {
    const { name, args } = node;
    const rule = RULES.get(name);
    if (!rule?.counts.includes(args.length)) {
      c.resolveAll(node);
      c.error(
        node,
        "attribute",
        rule ? `@${name} cannot take ${plural(args.length, "argument")}` : `there is no attribute @${name}`,
      );
      continue;
    }
    if (!rule.sites.includes(site)) c.error(node, "attribute", `@${name} cannot stand on ${site}`);
    if (rule.extension) c.needs(node, rule.extension, `@${name}`);
    const numbers = rule.integers ? checkIntegers(c, node, rule.integers) : [];
    const words = rule.integers ? [] : args.map(wordIn);
    if (name === "diagnostic") {
      if (filters.has(words[1])) c.error(node, "diagnostic", `there are two filters for ${words[1]}`);
      else checkFilter(c, node, words[0], words[1], filters);
    } else if (attributes.has(name)) c.error(node, "attribute", `@${name} is given twice`);
    attributes.set(name, { node, numbers, words });
  }
  c.attributes.set(owner, attributes);
  return attributes;
}

/** A context-dependent name, which resolves to no declaration. Empty for any other expression. */
function wordIn(node: Expression): string {
  if (node.kind === "Member" && node.base.kind === "Name") return `${node.base.name}.${node.name}`;
  return node.kind === "Name" ? node.name : "";
}

function checkIntegers(c: Checker, node: Attribute, rule: NonNullable<Rule["integers"]>): (number | undefined)[] {
  const [isValid, description, latest = CONST] = rule;
  const what = `an argument of @${node.name}`;
  const args = node.args.map((arg) => expectPhase(c, arg, checkValue(c, arg), latest, what));
  const none = args.map(() => undefined);
  if (args.some(isUnknown)) return none;
  const type = commonType(args.map((arg) => arg.type));
  if (!type || !isInteger(type)) {
    c.error(node, "type", `@${node.name} takes ${args.length > 1 ? "only i32 or only u32" : "an i32 or a u32"}`);
    return none;
  }
  return args.map((arg, i) => {
    const { value, phase } = materialise(c, node.args[i], arg, concretise(type));
    if (value === undefined) return undefined;
    if (isValid(Number(value))) return Number(value);
    c.badValue(node, phase, `${what} must be ${description}, not ${value}`);
    return undefined;
  });
}

/** The shader stages that a function is marked with. An entry point has one. */
export function stagesOf({ specifiers, attributes }: FunctionDeclaration): ShaderStage[] {
  const names = [
    ...specifiers.map((name) => (name === "kernel" ? "compute" : "")),
    ...attributes.map(({ name }) => name),
  ];
  return names.filter((name) => name === "compute" || name === "vertex" || name === "fragment");
}
