// The signatures of WGSL's built-in functions, but for constructors and those that take a template list.
import { TEXTURES } from "./textures.js";

/**
 * Function names, the scalar types that `T` may be, and a signature. `V` is `vecN<T>`, and `G` is `genN<T>`: a scalar
 * or a vector. Each `I` is `i32` or `u32` by itself. `const 0..3` after a type asks for a const-expression in that
 * range, and a range alone limits a value that is known before the shader runs. signatures.ts has the other words.
 */
export type Row = readonly [names: string, elements: string, signature: string];

export type ShaderStage = "compute" | "vertex" | "fragment";

export interface Family {
  readonly rows: readonly Row[];
  /** It may be called in a const-expression. */
  readonly isConst?: true;
  /** It changes memory, or waits for other invocations. */
  readonly hasEffect?: true;
  /** Its result need not be used. */
  readonly mayDiscard?: true;
  readonly stages?: readonly ShaderStage[];
  /** The enable-extension or the language extension that it needs. */
  readonly extension?: string;
}

const FLOAT = "AbstractFloat f32 f16";
const NUMBER = `AbstractInt i32 u32 ${FLOAT}`;
const INTEGER = "i32 u32";
const CONCRETE = "i32 u32 f32 f16";
const TEXEL = "i32 u32 f32";

const NUMERIC: Row[] = [
  ["all any", "bool", "G -> bool"],
  ["select", `${NUMBER} bool`, "G, G, bool -> G"],
  ["select", `${NUMBER} bool`, "V, V, vecN<bool> -> V"],
  ["abs", NUMBER, "G -> G"],
  ["sign", `AbstractInt i32 ${FLOAT}`, "G -> G"],
  ["max min", NUMBER, "G, G -> G"],
  ["clamp", NUMBER, "G, G, G -> G"],
  ["dot", NUMBER, "V, V -> T"],
  ["acos acosh asin asinh atan atanh cos cosh sin sinh tan tanh degrees radians", FLOAT, "G -> G"],
  ["ceil floor fract round saturate trunc exp exp2 log log2 sqrt inverseSqrt", FLOAT, "G -> G"],
  ["atan2 pow step", FLOAT, "G, G -> G"],
  ["fma mix smoothstep", FLOAT, "G, G, G -> G"],
  ["mix refract", FLOAT, "V, V, T -> V"],
  ["length", FLOAT, "G -> T"],
  ["distance", FLOAT, "G, G -> T"],
  ["normalize", FLOAT, "V -> V"],
  ["reflect", FLOAT, "V, V -> V"],
  ["faceForward", FLOAT, "V, V, V -> V"],
  ["cross", FLOAT, "vec3<T>, vec3<T> -> vec3<T>"],
  ["determinant", FLOAT, "square -> T"],
  ["transpose", FLOAT, "matrix -> transposed"],
  ["frexp", FLOAT, "G -> frexp"],
  ["modf", FLOAT, "G -> modf"],
  ["ldexp", "AbstractFloat", "G, genN<AbstractInt> -> G"],
  ["ldexp", "f32 f16", "G, genN<i32> -> G"],
  ["quantizeToF16", "f32", "G -> G"],
  ["countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit reverseBits", INTEGER, "G -> G"],
  ["extractBits", INTEGER, "G, u32, u32 -> G"],
  ["insertBits", INTEGER, "G, G, u32, u32 -> G"],
  ["pack4x8snorm pack4x8unorm", "f32", "vec4<T> -> u32"],
  ["pack2x16snorm pack2x16unorm pack2x16float", "f32", "vec2<T> -> u32"],
  ["unpack4x8snorm unpack4x8unorm", "f32", "u32 -> vec4<T>"],
  ["unpack2x16snorm unpack2x16unorm unpack2x16float", "f32", "u32 -> vec2<T>"],
];

const PACKED: Row[] = [
  ["dot4I8Packed", "i32", "u32, u32 -> T"],
  ["dot4U8Packed", "u32", "u32, u32 -> T"],
  ["pack4xI8 pack4xI8Clamp", "i32", "vec4<T> -> u32"],
  ["pack4xU8 pack4xU8Clamp", "u32", "vec4<T> -> u32"],
  ["unpack4xI8", "i32", "u32 -> vec4<T>"],
  ["unpack4xU8", "u32", "u32 -> vec4<T>"],
];

const ATOMIC: Row[] = [
  ["atomicLoad", INTEGER, "&atomic -> T"],
  ["atomicStore", INTEGER, "&atomic, T -> void"],
  ["atomicAdd atomicSub atomicMax atomicMin atomicAnd atomicOr atomicXor atomicExchange", INTEGER, "&atomic, T -> T"],
  ["atomicCompareExchangeWeak", INTEGER, "&atomic, T, T -> exchanged"],
];

const SUBGROUP: Row[] = [
  ["subgroupAdd subgroupExclusiveAdd subgroupInclusiveAdd subgroupMax subgroupMin", CONCRETE, "G -> G"],
  ["subgroupMul subgroupExclusiveMul subgroupInclusiveMul subgroupBroadcastFirst", CONCRETE, "G -> G"],
  ["quadSwapDiagonal quadSwapX quadSwapY", CONCRETE, "G -> G"],
  ["subgroupAnd subgroupOr subgroupXor", INTEGER, "G -> G"],
  ["subgroupAll subgroupAny", "bool", "T -> T"],
  ["subgroupBallot", "bool", "T -> vec4<u32>"],
  ["subgroupElect", "bool", " -> T"],
  ["subgroupBroadcast", CONCRETE, "G, I const 0..127 -> G"],
  ["quadBroadcast", CONCRETE, "G, I const 0..3 -> G"],
  ["subgroupShuffle", CONCRETE, "G, I 0..127 -> G"],
  ["subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor", CONCRETE, "G, u32 0..127 -> G"],
];

/**
 * The rows for each of these textures. In the signature, `t` is the texture, `vecD` has a lane for each of its
 * coordinates and `vecS` one for each of its sizes. `layer` is there for an array, and `offset` is optional where the
 * texture has two or three dimensions and is no cube.
 */
function forTextures(names: string, elements: string, textures: readonly string[], signature: string): Row[] {
  return textures.flatMap((texture) => {
    const isCube = texture.includes("cube");
    const sizes = Number(/(\d)d/.exec(texture)?.[1] ?? 2);
    const own = signature
      .replace(/\bt\b/, `texture_${texture}`)
      .replace(", layer", texture.endsWith("array") ? ", I" : "")
      .replaceAll("vecD", `vec${isCube ? 3 : sizes}`)
      .replace("vecS", `vec${sizes}`);
    const offsets = own.includes("offset") && sizes > 1 && !isCube ? ["", `, vec${sizes}<i32> const -8..7`] : [""];
    return offsets.map((offset): Row => [names, elements, own.replace(", offset", offset)]);
  });
}

const { sampled, multisampled, depth, depthMultisampled, external, storage } = TEXTURES;
const ALL_TEXTURES = Object.values(TEXTURES).flat();
const ARRAYS = ALL_TEXTURES.filter((texture) => texture.endsWith("array"));
const without = (textures: readonly string[], pattern: RegExp) => textures.filter((name) => !pattern.test(name));
const SAMPLE = "t, sampler, vecD<f32>, layer";
const COMPARE = "t, sampler_comparison, vecD<f32>, layer, f32, offset";
const LOAD = "t, vecD<I>, layer";

const TEXTURE: Row[] = [
  forTextures("textureDimensions", TEXEL, ALL_TEXTURES, "t -> vecS<u32>"),
  forTextures("textureDimensions", TEXEL, [...sampled, ...depth], "t, I -> vecS<u32>"),
  forTextures("textureNumLayers", TEXEL, ARRAYS, "t -> u32"),
  forTextures("textureNumLevels", TEXEL, [...sampled, ...depth], "t -> u32"),
  forTextures("textureNumSamples", TEXEL, [...multisampled, ...depthMultisampled], "t -> u32"),
  forTextures("textureLoad", TEXEL, [...without(sampled, /cube/), ...multisampled], `${LOAD}, I -> vec4<T>`),
  forTextures("textureLoad", "f32", [...without(depth, /cube/), ...depthMultisampled], `${LOAD}, I -> T`),
  forTextures("textureLoad", TEXEL, [...external, ...storage], "t read, vecD<I>, layer -> vec4<T>"),
  forTextures("textureGather", TEXEL, without(sampled, /[13]d/), `I const 0..3, ${SAMPLE}, offset -> vec4<T>`),
  forTextures("textureGather", "f32", depth, `${SAMPLE}, offset -> vec4<T>`),
  forTextures("textureGatherCompare", "f32", depth, `${COMPARE} -> vec4<T>`),
  forTextures("textureSampleCompareLevel", "f32", depth, `${COMPARE} -> T`),
  forTextures("textureSampleGrad", "f32", without(sampled, /1d/), `${SAMPLE}, vecD<T>, vecD<T>, offset -> vec4<T>`),
  forTextures("textureSampleLevel", "f32", sampled, `${SAMPLE}, T, offset -> vec4<T>`),
  forTextures("textureSampleLevel", "f32", depth, `${SAMPLE}, I, offset -> T`),
  forTextures("textureSampleBaseClampToEdge", "f32", ["2d", ...external], `${SAMPLE} -> vec4<T>`),
].flat();

const DERIVATIVE: Row[] = [
  ["dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine", "f32", "G -> G"],
  ...forTextures("textureSample", "f32", sampled, `${SAMPLE}, offset -> vec4<T>`),
  ...forTextures("textureSample", "f32", depth, `${SAMPLE}, offset -> T`),
  ...forTextures("textureSampleBias", "f32", without(sampled, /1d/), `${SAMPLE}, T, offset -> vec4<T>`),
  ...forTextures("textureSampleCompare", "f32", depth, `${COMPARE} -> T`),
];

const STORE = forTextures("textureStore", TEXEL, storage, "t write, vecD<I>, layer, vec4<T> -> void");
const SYNCHRONISING = { hasEffect: true, stages: ["compute"] } as const;

export const FAMILIES: readonly Family[] = [
  { rows: NUMERIC, isConst: true },
  { rows: PACKED, isConst: true, extension: "packed_4x8_integer_dot_product" },
  { rows: [["arrayLength", "u32", "&array -> T"], ["bufferLength", "u32", "&buffer -> T"], ...TEXTURE] },
  { rows: DERIVATIVE, stages: ["fragment"] },
  { rows: STORE, hasEffect: true },
  { rows: ATOMIC, hasEffect: true, mayDiscard: true, stages: ["compute", "fragment"] },
  {
    rows: [["atomicStoreMin atomicStoreMax", "u32", "&atomic2, vec2<T> -> void"]],
    hasEffect: true,
    stages: ["compute", "fragment"],
  },
  { rows: SUBGROUP, hasEffect: true, stages: ["compute", "fragment"], extension: "subgroups" },
  { rows: [["storageBarrier workgroupBarrier", "bool", " -> void"]], ...SYNCHRONISING },
  { rows: [["workgroupUniformLoad", "bool", "&workgroup -> pointee"]], ...SYNCHRONISING },
  {
    rows: [["textureBarrier", "bool", " -> void"]],
    ...SYNCHRONISING,
    extension: "readonly_and_readwrite_storage_textures",
  },
];
