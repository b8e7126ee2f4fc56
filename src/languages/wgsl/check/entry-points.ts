// The rules for all that an entry point statically accesses, and the errors of creating a pipeline from it.

import type { Problem, Resource } from "../../../ir/analysis.js";
import type { FunctionDeclaration, Variable } from "../../../ir/tree.js";
import type { ShaderStage } from "../builtins/table.js";
import { SPACES } from "../types.js";
import { stagesOf } from "./attributes.js";
import type { Checker, Global } from "./checker.js";
import { bytesIn, checkLimit } from "./limits.js";
import { isResource, overrideKey } from "./variables.js";

/** The entry point, and the declarations that it statically accesses. */
function accessedBy(c: Checker, entry: FunctionDeclaration): Set<Global> {
  const accessed = new Set<Global>([entry]);
  for (const node of accessed) for (const named of c.summaries.get(node)?.named ?? []) accessed.add(named);
  return accessed;
}

export function resourcesOf(c: Checker, entry: FunctionDeclaration): Resource[] {
  const accessed = accessedBy(c, entry);
  return c.program.body.flatMap((variable) => {
    if (variable.kind !== "Variable" || !isResource(c.infoOf(variable).storage)) return [];
    const [group, binding] = ["group", "binding"].map((name) => c.attribute(variable, name)?.numbers[0]);
    return group === undefined || binding === undefined
      ? []
      : { variable, group, binding, used: accessed.has(variable) };
  });
}

export function groupSizeOf(c: Checker, entry: FunctionDeclaration): number[] | undefined {
  const sizes = c.attribute(entry, "workgroup_size")?.numbers;
  return sizes?.every((size) => size !== undefined) ? [0, 1, 2].map((i) => sizes[i] ?? 1) : undefined;
}

export function pipelineErrorsOf(c: Checker, entry: FunctionDeclaration): Problem[] {
  return [...accessedBy(c, entry)].flatMap((node) => c.summaries.get(node)?.pipelineErrors ?? []);
}

export function checkEntryPoints(c: Checker): void {
  checkOverrideKeys(c);
  let common: Problem[] | undefined;
  for (const entry of c.program.body) {
    const [stage] = entry.kind === "Function" ? stagesOf(entry) : [];
    if (entry.kind !== "Function" || !stage) continue;
    checkAccessed(c, entry, stage);
    if (stage !== "compute") continue;
    const own = pipelineErrorsOf(c, entry);
    common = common?.filter((error) => own.includes(error)) ?? own;
  }
  // Which entry point will be launched is not known here, so only an error that all of them have is certain.
  c.problems.push(...(common ?? []));
}

function checkAccessed(c: Checker, entry: FunctionDeclaration, stage: ShaderStage): void {
  const accessed = [...accessedBy(c, entry)];
  for (const declaration of accessed) {
    for (const { node, what, stages } of c.summaries.get(declaration)?.restrictions ?? [])
      if (!stages.includes(stage)) c.error(node, "stage", `the ${stage} entry point ${entry.name} cannot use ${what}`);
  }
  const variables = accessed.filter((node) => node.kind === "Variable");
  checkLimit(c, entry, bytesIn(c, SPACES.private, variables), "bytes of private variables");

  const immediates = variables.filter((node) => c.infoOf(node).storage === SPACES.immediate).map(({ name }) => name);
  if (immediates.length > 1)
    c.error(entry, "entry-point", `${entry.name} uses more than one immediate variable: ${immediates.join(", ")}`);
  const bound = new Map<string, Variable>();
  for (const { variable, group, binding } of resourcesOf(c, entry).filter(({ used }) => used)) {
    const point = `@group(${group}) @binding(${binding})`;
    const other = bound.get(point);
    if (other) c.error(variable, "binding", `${entry.name} uses both ${other.name} and ${variable.name} at ${point}`);
    bound.set(point, variable);
  }
}

function checkOverrideKeys(c: Checker): void {
  const keys = new Set<string>();
  for (const node of c.program.body) {
    if (node.kind !== "Variable" || node.keyword !== "override") continue;
    const key = overrideKey(c, node);
    if (keys.has(key) && key !== node.name) c.error(node, "attribute", `@id(${key}) is used twice`);
    keys.add(key);
  }
  for (const key of Object.keys(c.dialect.overrides ?? {}))
    if (!keys.has(key)) c.error(c.program, "pipeline", `a value is given for ${key}, which names no override`);
}
