// Reads the table of built-in functions, and resolves their overloads.
import type { Overload } from "../../../ir/analysis.js";
import type { ScalarName, Type } from "../../../ir/types.js";
import {
  converts,
  elementOf,
  isAbstractElement,
  isBuffer,
  isConstructible,
  isMatrix,
  matrixOf,
  resultStructure,
  SCALAR_TYPES,
  VOID,
  vectorOf,
} from "../types.js";
import { FAMILIES, type Family, type Row } from "./table.js";
import { texelElementOf } from "./textures.js";

/** What `T` and `N` stand for in one call. The first argument with a shape sets `N`. */
interface Substitution {
  readonly element: ScalarName;
  lanes?: number;
}

/** The type of a parameter, given its argument. A result is given the first parameter. */
type Pattern = (argument: Type, substitution: Substitution) => Type | undefined;

export interface Range {
  readonly min: number;
  readonly max: number;
  readonly mustBeConst: boolean;
}

interface Signature {
  readonly elements: readonly ScalarName[];
  readonly params: readonly Pattern[];
  readonly ranges: readonly (Range | undefined)[];
  readonly result: Pattern;
}

export interface Builtin {
  readonly name: string;
  readonly family: Family;
  readonly rows: Row[];
  /** Parsed from the rows on first use. */
  signatures?: readonly Signature[];
}

export const BUILTINS: ReadonlyMap<string, Builtin> = listBuiltins();

function listBuiltins(): Map<string, Builtin> {
  const builtins = new Map<string, Builtin>();
  for (const family of FAMILIES) {
    for (const row of family.rows) {
      for (const name of row[0].split(" ")) {
        if (!builtins.get(name)?.rows.push(row)) builtins.set(name, { name, family, rows: [row] });
      }
    }
  }
  return builtins;
}

const WORDS: Readonly<Record<string, Pattern>> = {
  void: () => VOID,
  matrix: (type, { element }) => (isMatrix(type) ? matrixOf(type.length, type.of.lanes, element) : undefined),
  square: (type, { element }) => (isMatrix(type) ? matrixOf(type.length, type.length, element) : undefined),
  transposed: (type, { element }) => (isMatrix(type) ? matrixOf(type.of.lanes, type.length, element) : undefined),
  frexp: (_, { element, lanes }) => resultStructure("frexp", vectorOf(element, lanes)),
  modf: (_, { element, lanes }) => resultStructure("modf", vectorOf(element, lanes)),
  exchanged: (_, { element }) => resultStructure("atomic_compare_exchange", vectorOf(element)),
  "&atomic": pointer((to, { element }) => isAtomic(to) && elementOf(to) === element),
  "&atomic2": pointer((to) => isAtomic(to, 2)),
  "&buffer": pointer(isBuffer),
  "&array": pointer((to) => to.kind === "array" && to.unsized === true && !isBuffer(to)),
  "&workgroup": pointer((to, _, space) => space === "local" && (isAtomic(to) || isConstructible(to))),
  pointee: (type) => {
    const to = type.kind === "pointer" ? type.to : undefined;
    return to?.kind === "numeric" ? vectorOf(to.element, to.lanes) : to;
  },
};

function isAtomic(type: Type, lanes = 1): boolean {
  return type.kind === "numeric" && type.atomic === true && type.lanes === lanes;
}

function pointer(accepts: (to: Type, substitution: Substitution, space: string) => boolean): Pattern {
  return (type, substitution) =>
    type.kind === "pointer" && accepts(type.to, substitution, type.storage.space) ? type : undefined;
}

function handle(name: string, access?: string): Pattern {
  const refused = access && (access === "read" ? "write_only" : "read_only");
  return (type, { element }) => {
    if (type.kind !== "handle" || type.name !== name || (refused && type.access === refused)) return undefined;
    return name.startsWith("sampler") || texelElementOf(type) === element ? type : undefined;
  };
}

function scalarsOf(names: string): ScalarName[] {
  return names.split(" ").map((name) => SCALAR_TYPES[name as keyof typeof SCALAR_TYPES]);
}

function parsePattern(text: string): Pattern {
  const [word, access] = text.split(" ");
  if (Object.hasOwn(WORDS, word)) return WORDS[word];
  if (/^(texture|sampler)/.test(word)) return handle(word, access);
  const spelled = { G: "genN<T>", V: "vecN<T>" }[word] ?? word;
  const [, shape = "vec1", scalar = spelled] = /^(\w+)<(\w+)>$/.exec(spelled) ?? [];
  const [fixedElement] = scalarsOf(scalar);
  const fixedLanes = Number(shape[3]);
  return (type, substitution) => {
    const integer = elementOf(type) === "uint" ? "uint" : "int";
    const element = scalar === "T" ? substitution.element : scalar === "I" ? integer : fixedElement;
    if (fixedLanes) return vectorOf(element, fixedLanes);
    substitution.lanes ??= type.kind === "numeric" ? type.lanes : 1;
    return shape === "vecN" && substitution.lanes === 1 ? undefined : vectorOf(element, substitution.lanes);
  };
}

function parseRow([, elements, signature]: Row): Signature {
  const [list, result] = signature.split(" -> ");
  const params = list ? list.split(", ") : [];
  const ranges = params.map((param) => {
    const [, min, max] = / (-?\d+)\.\.(\d+)$/.exec(param) ?? [];
    return max ? { min: Number(min), max: Number(max), mustBeConst: param.includes(" const ") } : undefined;
  });
  return { elements: scalarsOf(elements), params: params.map(parsePattern), ranges, result: parsePattern(result) };
}

/**
 * The overload of least conversion rank, and the ranges of its arguments. The table lists rows and scalar types in the
 * order of their ranks, so that is the first to fit. Only a call with const-expressions alone may stay abstract.
 */
export function resolveOverload(
  builtin: Builtin,
  args: readonly Type[],
  areConst: boolean,
): { overload: Overload; ranges: Signature["ranges"] } | undefined {
  builtin.signatures ??= builtin.rows.map(parseRow);
  for (const signature of builtin.signatures) {
    if (signature.params.length !== args.length) continue;
    for (const element of signature.elements) {
      if (!areConst && isAbstractElement(element)) continue;
      const substitution: Substitution = { element, lanes: undefined };
      const params = parametersFor(signature, args, substitution);
      const result = params && signature.result(params[0] ?? VOID, substitution);
      if (result) return { overload: { name: builtin.name, params, result }, ranges: signature.ranges };
    }
  }
  return undefined;
}

function parametersFor(signature: Signature, args: readonly Type[], substitution: Substitution): Type[] | undefined {
  const params: Type[] = [];
  for (let i = 0; i < args.length; i++) {
    const param = signature.params[i](args[i], substitution);
    if (!param || !converts(args[i], param)) return undefined;
    params.push(param);
  }
  return params;
}
