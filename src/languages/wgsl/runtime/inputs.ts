// The built-in input values, which an entry point takes as parameters or as the members of one.
import type { Field, FunctionDeclaration, Variable } from "../../../ir/tree.js";
import type { Composite, Numeric } from "../../../ir/types.js";
import type { CompiledUnit } from "../../../reference/compile/unit.js";
import { taintedValue } from "../../../reference/compile/unknown-values.js";
import type { Site } from "../../../reference/runtime/faults.js";
import { LaneAccess } from "../../../reference/runtime/memory.js";
import type { Run } from "../../../reference/runtime/run.js";
import { cellsOf, type Numbers, type RuntimeValue, TAINT } from "../../../reference/runtime/values.js";
import { vectorOf } from "../../../reference/vectors.js";

type Input<Value = Numbers> = (run: Run) => Value;

function globalId({ grid, group, item }: Run): number[] {
  const along = (axis: number): number => group.id[axis] * grid.local[axis] + item.localId[axis];
  return vectorOf(along(0), along(1), along(2));
}

const INPUTS = new Map<string, Input>([
  ["local_invocation_id", ({ item }) => vectorOf(...item.localId)],
  ["local_invocation_index", ({ item }) => item.index],
  ["global_invocation_id", globalId],
  [
    "global_invocation_index",
    (run) => globalId(run).reduceRight((index, id, axis) => index * run.grid.global[axis] + id, 0) >>> 0,
  ],
  ["workgroup_id", ({ group }) => vectorOf(...group.id)],
  ["workgroup_index", ({ group }) => group.index],
  ["num_workgroups", ({ grid }) => vectorOf(...grid.groups)],
]);

export function inputsOf(unit: CompiledUnit, { params }: FunctionDeclaration): Input<readonly RuntimeValue[]> {
  const inputs = params.map((param) => {
    const type = unit.analysis.typeOf(param);
    const site = unit.site(param, param.at ?? { file: "shader.wgsl", line: 1 }, param, {});
    return type.kind === "record" ? structOf(type, site) : inputOf(param, type as Numeric, site);
  });
  return (run) => inputs.map((input) => input(run));
}

function inputOf({ attributes }: Variable | Field, type: Numeric, site: Site): Input {
  const [word] = attributes.find(({ name }) => name === "builtin")?.args ?? [];
  const unknown: Input = (run) => {
    run.unknownConstruct ??= site;
    return taintedValue(type, TAINT.unknown) as Numbers;
  };
  return (word?.kind === "Name" && INPUTS.get(word.name)) || unknown;
}

function structOf({ fields, bytes, alignment }: Composite, site: Site): Input<RuntimeValue> {
  const members = fields.map(({ declaration, type }) => inputOf(declaration, type as Numeric, site));
  const lanes = new LaneAccess("uint");
  return (run) => {
    const block = run.allocate({ name: "the inputs", space: "private", size: bytes, alignment });
    block.zero();
    for (const [index, { offset }] of fields.entries())
      lanes.writeVector(run, block.pointer.plus(offset), cellsOf(members[index](run)), site);
    return block.pointer;
  };
}
