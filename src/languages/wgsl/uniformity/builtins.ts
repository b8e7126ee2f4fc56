// What the built-in functions and inputs need and give.

/** The invocations that must agree. Those of a draw command count as a workgroup. */
export type Scope = "workgroup" | "subgroup";

/** A built-in that invocations execute together. */
export interface Collective {
  readonly scope: Scope;
  /** The diagnostic rule that can filter its failure. */
  readonly rule?: string;
  readonly uniformArgument?: number;
  /** Where uniform arguments give a uniform result. */
  readonly uniformIn: readonly Scope[];
}

const SYNCHRONISING = { scope: "workgroup", uniformIn: ["workgroup", "subgroup"] } as const;
const SUBGROUP = { scope: "subgroup", rule: "subgroup_uniformity", uniformIn: [] } as const;

const ROWS: [names: string, Collective][] = [
  ["storageBarrier textureBarrier workgroupBarrier", SYNCHRONISING],
  ["workgroupUniformLoad", { ...SYNCHRONISING, uniformArgument: 0 }],
  [
    `dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine
    textureSample textureSampleBias textureSampleCompare`,
    { scope: "workgroup", rule: "derivative_uniformity", uniformIn: [] },
  ],
  [
    `subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot subgroupBroadcast subgroupBroadcastFirst
    subgroupMax subgroupMin subgroupMul subgroupOr subgroupXor`,
    { ...SUBGROUP, uniformIn: ["subgroup"] },
  ],
  [
    `subgroupElect subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupShuffle
    quadBroadcast quadSwapDiagonal quadSwapX quadSwapY`,
    SUBGROUP,
  ],
  ["subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor", { ...SUBGROUP, uniformArgument: 1 }],
];

export const COLLECTIVES: ReadonlyMap<string, Collective> = new Map(
  ROWS.flatMap(([names, collective]) => names.split(/\s+/).map((name) => [name, collective] as const)),
);

const WORKGROUP_INPUTS = new Set(["workgroup_id", "num_workgroups", "num_subgroups", "subgroup_size"]);

/** For a built-in input of a compute shader. Those of the other stages are never uniform. */
export function isUniformInput(name: string, scope: Scope): boolean {
  return WORKGROUP_INPUTS.has(name) || (name === "subgroup_id" && scope === "subgroup");
}
