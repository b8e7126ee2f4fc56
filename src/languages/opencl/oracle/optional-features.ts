// Compares what a kernel uses with the extensions and optional features that a device reports.
import { splitOptions } from "../../../case/build-options.js";
import type { Launch } from "../../../case/case.js";
import { imageTypeOf } from "../../../case/images.js";
import type { DeviceInfo, KernelInfo } from "../../../device/device.js";
import type { Analysis } from "../../../ir/analysis.js";
import type { Node } from "../../../ir/tree.js";
import { someWithin, type Type } from "../../../ir/types.js";
import { isExpression } from "../../../ir/walk.js";
import { analyse } from "../check/analyse.js";

interface Feature {
  readonly what: string;
  /** Any one of these extensions or features will do. */
  readonly names: readonly string[];
  /** The identifiers that need it. */
  readonly words?: RegExp;
  isNeededBy?(node: Node, analysis: Analysis): boolean;
}

const C11_ATOMIC = "atomic_(load|store|exchange|compare_exchange_(strong|weak)|fetch_[a-z]+|flag_(test_and_set|clear))";
const OPERATION = "(add|mul|min|max|and|or|xor|logical_\\w+)";

const isOf = (type: Type, elements: RegExp) =>
  someWithin(type, (part) => part.kind === "numeric" && elements.test(part.element));

function hasValue(elements: RegExp): Feature["isNeededBy"] {
  return (node, analysis) => (isExpression(node) || node.kind === "Variable") && isOf(analysis.typeOf(node), elements);
}

function hasImage(name: RegExp, access: RegExp): Feature["isNeededBy"] {
  return (node, analysis) => {
    const type = node.kind === "Variable" ? analysis.typeOf(node) : undefined;
    return type?.kind === "handle" && name.test(type.name) && access.test(type.access ?? "");
  };
}

/** A call whose first argument points to one of these elements. */
function hasAtomic(callee: RegExp, elements: RegExp): Feature["isNeededBy"] {
  return (node, analysis) => {
    const type = node.kind === "Call" && callee.test(node.callee) && analysis.overloadOf(node)?.params[0];
    return !!type && type.kind === "pointer" && isOf(type.to, elements);
  };
}

function lacksScope(node: Node): boolean {
  if (node.kind !== "Call" || !new RegExp(`^${C11_ATOMIC}(_explicit)?$`).test(node.callee)) return false;
  const last = node.args.at(-1);
  return last?.kind !== "Name" || !last.name.startsWith("memory_scope_");
}

const optional = (what: string, name: string, need: Omit<Feature, "what" | "names">): Feature => ({
  what,
  names: [`__opencl_c_${name}`],
  ...need,
});
const subGroups = (name: string, words: string): Feature => ({
  what: "these sub-group functions",
  names: [`cl_khr_subgroup_${name}`],
  words: new RegExp(`^(get_)?sub_group_(${words})$`),
});

const GENERIC = optional("the generic address space", "generic_address_space", {
  words: /^(to_(global|local|private)|get_fence)$/,
  isNeededBy: (node) => "qualifiers" in node && node.qualifiers.includes("generic"),
});

const FEATURES: readonly Feature[] = [
  { what: "doubles", names: ["cl_khr_fp64", "cl_amd_fp64"], words: /^(atomic_|convert_|as_)?double(\d+|\d*_rt.)?$/ },
  { what: "half arithmetic", names: ["cl_khr_fp16"], words: /^(half\d+|\w+_imageh)$/, isNeededBy: hasValue(/half/) },
  optional("64-bit integers", "int64", { words: /^u?long\d*$/ }),
  {
    what: "64-bit atomics",
    names: ["cl_khr_int64_base_atomics"],
    words: /^atomic_(u?long|double)$/,
    isNeededBy: hasAtomic(/^atom/, /long|double/),
  },
  {
    what: "extended 64-bit atomics",
    names: ["cl_khr_int64_extended_atomics"],
    words: /^atomic_(u?long|double)$/,
    isNeededBy: hasAtomic(/^atom_(min|max|and|or|xor)$/, /long/),
  },
  {
    what: "float atomics",
    names: ["cl_ext_float_atomics"],
    isNeededBy: hasAtomic(/^atomic_fetch/, /float|double|half/),
  },
  optional("images", "images", { words: /^(image[123]d\w*|sampler)_t$/ }),
  optional("read-write images", "read_write_images", { isNeededBy: hasImage(/^image/, /read_write/) }),
  {
    what: "writes to 3-D images",
    names: ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"],
    isNeededBy: hasImage(/^image3d/, /write/),
  },
  { what: "depth images", names: ["cl_khr_depth_images"], words: /^image2d\w*_depth_t$/ },
  optional("work-group collective functions", "work_group_collective_functions", {
    words: /^work_group_(all|any|broadcast|(reduce|scan)_\w+)$/,
  }),
  {
    what: "sub-groups",
    names: ["cl_khr_subgroups", "__opencl_c_subgroups", "cl_intel_subgroups"],
    words: /^(sub_group_\w+|get_\w*sub_group\w*|memory_scope_sub_group)$/,
  },
  { what: "Intel's sub-group functions", names: ["cl_intel_subgroups"], words: /^intel_sub_group_/ },
  subGroups("shuffle", "shuffle(_xor)?"),
  subGroups("shuffle_relative", "shuffle_(up|down)"),
  subGroups("rotate", "(clustered_)?rotate"),
  subGroups("ballot", "\\w*ballot\\w*|broadcast_first|non_uniform_broadcast|\\w+_mask"),
  subGroups("non_uniform_vote", "elect|non_uniform_(all|any|all_equal)"),
  subGroups("non_uniform_arithmetic", `non_uniform_\\w+_${OPERATION}`),
  subGroups("clustered_reduce", `clustered_reduce_${OPERATION}`),
  optional("variables at program scope", "program_scope_global_variables", {
    isNeededBy: (node, analysis) => node.kind === "Variable" && analysis.storageOf(node)?.space === "global",
  }),
  optional("acquire and release orders", "atomic_order_acq_rel", { words: /^memory_order_(acquire|release|acq_rel)$/ }),
  optional("sequentially consistent atomics", "atomic_order_seq_cst", {
    words: new RegExp(`^(memory_order_seq_cst|${C11_ATOMIC})$`),
  }),
  optional("atomics at device scope", "atomic_scope_device", {
    words: /^memory_scope_device$/,
    isNeededBy: lacksScope,
  }),
  optional("atomics across devices", "atomic_scope_all_devices", { words: /^memory_scope_all_(svm_)?devices$/ }),
  optional("pipes", "pipes", { words: /^((read|write)_pipe|reserve_id_t)$/ }),
  optional("kernels that enqueue kernels", "device_enqueue", { words: /^(enqueue_kernel|queue_t|ndrange_t)$/ }),
  GENERIC,
];

/** The names in a node that the source does not declare itself. */
export function wordsOf(node: Node, analysis: Analysis): readonly string[] {
  if (node.kind === "Opaque" || node.kind === "OpaqueExpression") return node.text.match(/\w+/g) ?? [];
  if (node.kind !== "Call" && node.kind !== "Name" && node.kind !== "NamedType") return [];
  return analysis.declarationOf(node) ? [] : [node.kind === "Call" ? node.callee : node.name];
}

/** Without a generic address space, an unqualified pointer is private, as in OpenCL C 1.2. Some conversions then fail. */
function convertsToGeneric({ program, dialect }: Analysis, nodes: readonly Node[]): boolean {
  if (dialect.version < 200) return false;
  const places = new Set(nodes.map(({ at }) => `${at?.file}:${at?.line}`));
  return analyse(program, { ...dialect, version: 120 }).problems.some(
    ({ severity, code, at }) =>
      severity === "error" && (code === "conversion" || code === "cast") && places.has(`${at?.file}:${at?.line}`),
  );
}

/** The first feature that these nodes need and the device does not report, as a clause. */
export function missingFeature(analysis: Analysis, nodes: readonly Node[], info: DeviceInfo): string | undefined {
  const { extensions, capabilities } = info;
  const offered = new Set([...extensions, ...(capabilities?.features ?? [])]);
  const words = [...new Set(nodes.flatMap((node) => wordsOf(node, analysis)))];
  const missing = FEATURES.find((feature) => {
    const isKnown = capabilities !== undefined || feature.names[0].startsWith("cl_");
    if (!isKnown || feature.names.some((name) => offered.has(name))) return false;
    return (
      words.some((word) => feature.words?.test(word)) ||
      nodes.some((node) => feature.isNeededBy?.(node, analysis)) ||
      (feature === GENERIC && convertsToGeneric(analysis, nodes))
    );
  });
  return missing && `it does not offer ${missing.what} (${missing.names[0]})`;
}

export function missingImageFormat({ args }: Launch, kernel?: KernelInfo): string | undefined {
  const image = args[kernel?.unlistedImages?.[0] ?? -1];
  if (image?.kind !== "image") return undefined;
  const { order, channel, access = "read_write" } = image;
  return `it does not offer the format ${order} ${channel} for a ${access} image${imageTypeOf(image)}_t`;
}

/** The version that `-cl-std` asks for, if it does. */
export function languageVersionOf(options: string): string | undefined {
  return splitOptions(options)
    .map((word) => /^-cl-std=CL(.+)$/i.exec(word)?.[1])
    .findLast(Boolean);
}
