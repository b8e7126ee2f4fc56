// Turns a function of scalars into a built-in on scalars and vectors.
import type { Overload } from "../../language/analysis.js";
import {
  type Lane,
  type Numeric,
  numeric,
  SCALARS,
  type ScalarName,
  type Type,
  type Value,
} from "../../language/types.js";
import type { Latitude, PureBuiltin } from "./builtin.js";
import { copySign, formatOf, powerOfTwo } from "./floats.js";

/** An overload whose types are known to be numeric. */
export interface Binding {
  readonly name: string;
  /** The element type of the first parameter. */
  readonly type: ScalarName;
  /** Without a pointer parameter. */
  readonly params: readonly Numeric[];
  readonly result: Numeric;
}

/** Makes a built-in for one overload. All that depends only on the types is settled here, once. */
export type Maker = (binding: Binding) => PureBuiltin;
export type Makers = Readonly<Record<string, Maker>>;

/** The lane of the call that is being computed. */
export interface Site {
  readonly latitude: Latitude;
  readonly lane: number;
}

/** Arguments that the built-in does not have are undefined. */
export type LaneFunction<T extends Lane> = (x: T, y: T, z: T, site: Site) => Lane;

export function bindingOf({ name, params, result }: Overload): Binding {
  const values = params.filter((param) => param.kind === "numeric");
  return { name, type: values[0].element, params: values, result: numericOf(result) };
}

export function numericOf(type: Type): Numeric {
  return type.kind === "numeric" ? type : numeric("int");
}

/** A scalar stands for itself in every lane. */
export function laneOf(value: Value, lane: number): Lane {
  return typeof value === "object" ? value[lane] : value;
}

export function lanesOf(value: Value): readonly Lane[] {
  return typeof value === "object" ? value : [value];
}

export function fromLanes(lanes: readonly Lane[]): Value {
  return lanes.length === 1 ? lanes[0] : lanes;
}

export function mapValues<From, To>(
  table: Readonly<Record<string, From>>,
  change: (entry: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(table).map(([name, entry]) => [name, change(entry, name)]));
}

export function lanewise<T extends Lane>({ result: { lanes } }: Binding, compute: LaneFunction<T>): PureBuiltin {
  const scalar: PureBuiltin["call"] = (args, latitude) =>
    compute(args[0] as T, args[1] as T, args[2] as T, { latitude, lane: 0 });
  const vector: PureBuiltin["call"] = (args, latitude) => {
    const result: Lane[] = [];
    const site = { latitude, lane: 0 };
    for (let lane = 0; lane < lanes; lane++) {
      site.lane = lane;
      result.push(compute(laneOf(args[0], lane) as T, laneOf(args[1], lane) as T, laneOf(args[2], lane) as T, site));
    }
    return result;
  };
  return { lanewise: true, call: lanes === 1 ? scalar : vector };
}

export type Flusher = (value: number, latitude: Latitude) => number;

/** A device may take a subnormal operand or result for zero (section 7.5.3). Integers pass unchanged. */
export function flusherOf(type: ScalarName): Flusher {
  const least = SCALARS[type].class === "float" ? powerOfTwo(formatOf(type).minExponent) : 0;
  return (value, latitude) =>
    value < least && value > -least && value !== 0 && (type !== "double" || latitude.flushesDoubles)
      ? latitude.either(value, copySign(0, value))
      : value;
}

/** Like `lanewise`, for a built-in that computes with floats and so may flush them. */
export function floatwise(binding: Binding, compute: LaneFunction<number>): PureBuiltin {
  const flush = flusherOf(binding.type);
  const flushResult = flusherOf(binding.result.element);
  return lanewise<number>(binding, (x, y, z, site) => {
    const { latitude } = site;
    return flushResult(compute(flush(x, latitude), flush(y, latitude), flush(z, latitude), site) as number, latitude);
  });
}

export function outsideDomain({ latitude, lane }: Site, name: string, args: readonly Lane[], rule: string): void {
  latitude.unspecified("builtin-domain", lane, `${name}(${args.join(", ")}) has no defined value: ${rule}`);
}
