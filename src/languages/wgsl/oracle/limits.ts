// What a dispatch needs beyond the limits that its device reports.
import { type Argument, bindingOf, workgroupsOf } from "../../../case/case.js";
import { product } from "../../../ir/product.js";
import { sizeOf } from "../../../ir/types.js";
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
    maxTextureArrayLayers: most(
      args.flatMap((one) => (one.kind === "image" && one.type === "2d_array" ? one.size[2] : [])),
    ),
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
