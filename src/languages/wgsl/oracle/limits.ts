// What a shader or its dispatch needs beyond what an implementation must give.
import { type Argument, bindingOf, workgroupsOf } from "../../../case/case.js";
import { product } from "../../../ir/product.js";
import type { Node } from "../../../ir/tree.js";
import { sizeOf, type Type } from "../../../ir/types.js";
import { childrenOf, nodesOf } from "../../../ir/walk.js";
import { reachableNodes } from "../../../oracle/inspect-kernel.js";
import type { ParsedLaunch } from "../../../oracle/verdict-types.js";

const most = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), 0);
const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function exceededDeviceLimit(
  parsed: ParsedLaunch,
  limits: Readonly<Record<string, number>>,
): string | undefined {
  const { launch, analysis } = parsed;
  const { args, local = [] } = launch;
  const bindings = args.flatMap((argument) => bindingOf(argument) ?? []);
  const count = (test: (argument: Argument) => boolean): number => args.filter(test).length;
  const sizes = (isUniform: boolean): number[] =>
    args.flatMap((one) =>
      one.kind === "buffer" && (one.binding?.type === "uniform") === isUniform ? one.data.length : [],
    );
  const shared = reachableNodes(parsed).filter(
    (node) => node.kind === "Variable" && analysis.storageOf(node)?.space === "local",
  );
  const extents = (dimensions: number): number[] =>
    args.flatMap((one) =>
      one.kind === "image" && (one.type ?? `${one.size.length}d`).startsWith(`${dimensions}d`)
        ? one.size.slice(0, dimensions)
        : [],
    );
  const needs = {
    maxBindGroups: most(bindings.map(({ group }) => group + 1)),
    maxBindingsPerBindGroup: most(bindings.map(({ binding }) => binding + 1)),
    maxStorageBuffersPerShaderStage: sizes(false).length,
    maxUniformBuffersPerShaderStage: sizes(true).length,
    maxStorageTexturesPerShaderStage: count((one) => one.kind === "image" && one.access !== undefined),
    maxSampledTexturesPerShaderStage: count((one) => one.kind === "image" && one.access === undefined),
    maxSamplersPerShaderStage: count((one) => one.kind === "sampler"),
    maxStorageBufferBindingSize: most(sizes(false)),
    maxUniformBufferBindingSize: most(sizes(true)),
    maxBufferSize: most(sizes(false)),
    maxTextureDimension1D: most(extents(1)),
    maxTextureDimension2D: most(extents(2)),
    maxTextureDimension3D: most(extents(3)),
    maxComputeWorkgroupStorageSize: sum(
      shared.map((variable) => Math.ceil(sizeOf(analysis.typeOf(variable)) / 16) * 16),
    ),
    maxComputeInvocationsPerWorkgroup: product(local),
    maxComputeWorkgroupSizeX: local[0] ?? 1,
    maxComputeWorkgroupSizeY: local[1] ?? 1,
    maxComputeWorkgroupSizeZ: local[2] ?? 1,
    maxComputeWorkgroupsPerDimension: most(workgroupsOf(launch)),
  };
  const [name, needed] = Object.entries(needs).find(([limit, amount]) => amount > (limits[limit] ?? Infinity)) ?? [];
  return name && `its ${name} is ${limits[name]}, and the dispatch needs ${needed}`;
}

/** The limits of section 2.4 of the specification. An implementation may refuse a shader beyond them. */
export function exceededLanguageLimit({ analysis }: ParsedLaunch): string | undefined {
  const { program } = analysis;
  const nodes = nodesOf(program);
  const privateBytes = (within: readonly Node[]): number =>
    sum(
      within.map((node) =>
        node.kind === "Variable" && !node.keyword && analysis.storageOf(node)?.space === "private"
          ? sizeOf(analysis.typeOf(node))
          : 0,
      ),
    );
  const each = (measure: (node: Node) => number): number => most(nodes.map(measure));
  const measures: readonly (readonly [what: string, amount: number, limit: number])[] = [
    ["members in a struct", each((node) => (node.kind === "RecordType" ? (node.fields?.length ?? 0) : 0)), 1023],
    ["levels of a composite type", each((node) => depthOf(analysis.typeOf(node))), 15],
    ["levels of braces", bracesIn(program), 127],
    ["parameters in a function", each((node) => (node.kind === "Function" ? node.params.length : 0)), 255],
    [
      "selectors in a switch",
      each((node) =>
        node.kind === "Switch"
          ? sum(
              node.body.body.map((one) => (one.kind === "CaseClause" ? one.values.length + Number(one.isDefault) : 0)),
            )
          : 0,
      ),
      1023,
    ],
    ["bytes of private variables", privateBytes(program.body), 8192],
    [
      "bytes of variables in a function",
      each((node) => (node.kind === "Function" ? privateBytes(nodesOf(node)) : 0)),
      8192,
    ],
    [
      "elements in an array's constructor",
      each((node) => {
        const type = analysis.typeOf(node);
        return node.kind === "Call" && type.kind === "array" ? type.length : 0;
      }),
      2047,
    ],
  ];
  const [what, amount, limit] = measures.find(([, found, allowed]) => found > allowed) ?? [];
  return what && `the shader has ${amount} ${what}, and WGSL promises only ${limit}`;
}

function depthOf(type: Type): number {
  if (type.kind === "array") return 1 + depthOf(type.of);
  if (type.kind === "record") return 1 + most(type.fields.map((field) => depthOf(field.type)));
  return type.kind === "numeric" && type.lanes > 1 ? 1 : 0;
}

function bracesIn(node: Node): number {
  return Number(node.kind === "Block") + most(childrenOf(node).map(bracesIn));
}
