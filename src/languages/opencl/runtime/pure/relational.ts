// The relational built-ins (section 6.15.6) and the shuffles (6.15.13).
import { type Lane, SCALARS, type ScalarName, type Value } from "../../../../ir/types.js";
import { hasSignBit, reinterpret } from "../../../../reference/builtins/bits.js";
import {
  type Binding,
  flush,
  lanewise,
  type Makers,
  makersOf,
  type PureBuiltin,
} from "../../../../reference/builtins/lanewise.js";
import { INTEGERS, wrapperOf } from "../../../../reference/numerics/convert.js";
import type { ErrorModel } from "../../../../reference/numerics/error-model.js";
import { isSubnormal } from "../../../../reference/numerics/floats.js";
import { laneAt, lanesOf } from "../../../../reference/vectors.js";

type Test = (x: number, y: number, type: ScalarName, model: ErrorModel) => boolean;

const TESTS: Readonly<Record<string, Test>> = {
  isequal: (x, y) => x === y,
  isnotequal: (x, y) => x !== y,
  isgreater: (x, y) => x > y,
  isgreaterequal: (x, y) => x >= y,
  isless: (x, y) => x < y,
  islessequal: (x, y) => x <= y,
  islessgreater: (x, y) => x < y || x > y,
  isfinite: Number.isFinite,
  isinf: (x) => Math.abs(x) === Infinity,
  isnan: Number.isNaN,
  isnormal: (x, _, type) => x !== 0 && Number.isFinite(x) && !isSubnormal(x, type),
  isordered: (x, y) => !Number.isNaN(x) && !Number.isNaN(y),
  isunordered: (x, y) => Number.isNaN(x) || Number.isNaN(y),
  signbit: (x, _y, _type, model) => hasSignBit(x, model),
};

function testing(test: Test, binding: Binding): PureBuiltin {
  const { type, result } = binding;
  const [no, yes] = [0, result.lanes === 1 ? 1 : -1].map(wrapperOf(result.element));
  return lanewise<number>(binding, (x, y, _, { model }) =>
    test(flush(x, type, model), flush(y, type, model), type, model) ? yes : no,
  );
}

function topBitTest(type: ScalarName): (x: Lane) => boolean {
  const { signed, below } = INTEGERS[type];
  return signed ? (x) => x < 0 : (x) => x >= below / 2;
}

function quantifier(method: "some" | "every", { type }: Binding): PureBuiltin {
  const isSet = topBitTest(type);
  return { lanewise: false, call: (args) => Number(lanesOf(args[0])[method](isSet)) };
}

function select(binding: Binding): PureBuiltin {
  const { element, lanes } = binding.params[2];
  const picksSecond = lanes === 1 ? (c: Lane) => Number(c) !== 0 : topBitTest(element);
  return {
    ...lanewise(binding, (a, b, c) => (picksSecond(c) ? b : a)),
    sources: (args, lane) => [
      [picksSecond(laneAt(args[2], lane)) ? 1 : 0, lane],
      [2, lane],
    ],
  };
}

const CARRIERS: Partial<Record<ScalarName, ScalarName>> = { half: "short", float: "int", double: "long" };

function bitselect(binding: Binding): PureBuiltin {
  const { type } = binding;
  const carrier = CARRIERS[type] ?? type;
  const wrap = wrapperOf(carrier);
  const narrow = (a: number, b: number, c: number): number => (a & ~c) | (b & c);
  const wide = (a: bigint, b: bigint, c: bigint): bigint => (a & ~c) | (b & c);
  const merge = (SCALARS[type].bytes === 8 ? wide : narrow) as (a: Lane, b: Lane, c: Lane) => Lane;
  return lanewise(binding, (a, b, c, { model }) => {
    const bits = (x: Lane): Lane => reinterpret(x, type, carrier, model);
    return reinterpret(wrap(merge(bits(a), bits(b), bits(c))), carrier, type, model);
  });
}

function shuffle({ params }: Binding): PureBuiltin {
  const { lanes } = params[0];
  const mask = params.length - 1;
  const low = wrapperOf("uchar");
  const sourceOf = (selector: Lane): [number, number] => {
    const index = Number(low(selector)) % (lanes * mask);
    return [Math.floor(index / lanes), index % lanes];
  };
  const pick = (args: readonly Value[], selector: Lane): Lane => {
    const [argument, lane] = sourceOf(selector);
    return laneAt(args[argument], lane);
  };
  return {
    lanewise: false,
    call: (args) => lanesOf(args[mask]).map((selector) => pick(args, selector)),
    sources: (args, lane) => [sourceOf(laneAt(args[mask], lane)), [mask, lane]],
  };
}

export const RELATIONAL_BUILTINS: Makers = {
  ...makersOf(TESTS, (binding, test) => testing(test, binding)),
  any: (binding) => quantifier("some", binding),
  all: (binding) => quantifier("every", binding),
  bitselect,
  select,
  shuffle,
  shuffle2: shuffle,
};
