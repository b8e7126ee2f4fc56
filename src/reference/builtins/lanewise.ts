// Turns a function of scalars into a built-in on scalars and vectors.
import type { Overload } from "../../ir/analysis.js";
import { isFloat, type Lane, type Numeric, numeric, type ScalarName, type Type, type Value } from "../../ir/types.js";
import type { Allowance, ErrorModel } from "../numerics/error-model.js";
import { copySign, powerOfTwo, roundTo } from "../numerics/floats.js";
import { leastUnflushed } from "../runtime/choices.js";
import { blankVector, laneAt } from "../vectors.js";

const LEAST_NORMAL_HALF = powerOfTwo(-14);

/** A built-in that touches no memory, bound to one overload. */
export interface PureBuiltin {
  /** Whether lane i of the result depends only on lane i of vector arguments, and on scalar ones. */
  readonly lanewise: boolean;
  /**
   * Takes arguments already converted to the parameter types. One with a pointer parameter (`frexp`, `sincos`) gets
   * no argument for it, and hands `store` what goes there.
   */
  call(args: readonly Value[], model: ErrorModel, store: (value: Value) => void): Value;
  /** A fast path to the nearest result of `call`. Undefined unless every lane is known and of a moderate size. */
  readonly nearest?: (a: unknown, b: unknown) => Value | undefined;
  /** The lanes of the arguments that one lane of the result is made from, where that is fewer than `lanewise` says. */
  sources?(args: readonly Value[], lane: number): readonly (readonly [argument: number, lane: number])[];
}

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
export interface LaneContext {
  readonly model: ErrorModel;
  readonly lane: number;
}

/** Arguments that the built-in does not have are 0. */
export type LaneFunction<T extends Lane, Result = Lane> = (x: T, y: T, z: T, context: LaneContext) => Result;

export function bindingOf({ name, params, result }: Overload): Binding {
  const values = params.filter((param) => param.kind === "numeric");
  return { name, type: values[0].element, params: values, result: numericOf(result) };
}

export function numericOf(type: Type): Numeric {
  return type.kind === "numeric" ? type : numeric("int");
}

export function lanewise<T extends Lane>(binding: Binding, compute: LaneFunction<T>): PureBuiltin {
  const { lanes } = binding.result;
  const arity = binding.params.length;
  const call: PureBuiltin["call"] = (args, model) => {
    const x = args[0];
    const y = arity > 1 ? args[1] : 0;
    const z = arity > 2 ? args[2] : 0;
    const context = { model, lane: 0 };
    if (lanes === 1) return compute(x as T, y as T, z as T, context);
    const result = blankVector<Lane>(lanes);
    for (let lane = 0; lane < lanes; lane++) {
      context.lane = lane;
      result[lane] = compute(laneAt(x, lane) as T, laneAt(y, lane) as T, laneAt(z, lane) as T, context);
    }
    return result;
  };
  return { lanewise: true, call };
}

/** A device may take a subnormal operand or result for zero (section 7.5.3). Integers pass unchanged. */
export function flush(value: number, type: ScalarName, model: ErrorModel): number {
  return mayFlush(value, type, model) ? model.either(value, copySign(0, value)) : value;
}

function mayFlush(value: number, type: ScalarName, { floatMode }: ErrorModel): boolean {
  const size = Math.abs(value);
  return size !== 0 && size < LEAST_NORMAL_HALF && size < leastUnflushed(floatMode, type);
}

/** These may give back an operand as it came, after a comparison that took it for zero. */
const RETURN_OPERANDS = /^(f?(min|max)|(min|max)mag|clamp|nextafter|fmod|remainder|remquo|fract|modf)$/;

/** Like `lanewise`, for a built-in that computes with floats and so may flush them. */
export function floatwise(binding: Binding, compute: LaneFunction<number>): PureBuiltin {
  const { type, result } = binding;
  const givesFloat = isFloat(result);
  const returnsOperands = RETURN_OPERANDS.test(binding.name);
  return lanewise<number>(binding, (x, y, z, context) => {
    const { model } = context;
    let value = compute(flush(x, type, model), flush(y, type, model), flush(z, type, model), context);
    if (returnsOperands && value === 0)
      for (const operand of [x, y, z]) if (mayFlush(operand, type, model)) value = model.either(value, operand);
    return givesFloat ? flush(value as number, result.element, model) : value;
  });
}

export function outsideDomain({ model, lane }: LaneContext, name: string, args: readonly Lane[], rule: string): void {
  model.unspecified("builtin-domain", lane, `${name}(${args.join(", ")}) has no defined value: ${rule}`);
}

export function makersOf<T>(
  table: Readonly<Record<string, T>>,
  make: (binding: Binding, entry: T) => PureBuiltin,
): Makers {
  return Object.fromEntries(Object.entries(table).map(([name, entry]) => [name, (binding) => make(binding, entry)]));
}

/** One of the results that the allowance makes legal. */
export function approximate(
  exact: number,
  allowance: Allowance | undefined,
  type: ScalarName,
  context: LaneContext,
): number {
  if (!allowance) return context.model.unbounded(exact, context.lane, type);
  const isExact = !Number.isFinite(exact) || !(allowance.ulps || allowance.absolute);
  return isExact ? roundTo(exact, type) : context.model.within(exact, allowance, type);
}
