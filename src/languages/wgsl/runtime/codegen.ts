// The generated code for constants, constructors and built-ins. The common ones are written in line.
import type { Overload } from "../../../ir/analysis.js";
import type { Call, Expression } from "../../../ir/tree.js";
import { isFloat, type Lane, type Numeric, numeric } from "../../../ir/types.js";
import { causeCode } from "../../../reference/bounds/intervals.js";
import { requireBounded } from "../../../reference/codegen/affine-slots.js";
import { generalCall, operands, requireNoFloatAggregates } from "../../../reference/codegen/calls.js";
import { convert } from "../../../reference/codegen/conversions.js";
import { type Emitter, NotGenerated, type Parts } from "../../../reference/codegen/emitter.js";
import { operate, requireFinite, wrapped } from "../../../reference/codegen/operators.js";
import { absolute, clamp, extreme, ROUNDINGS, stepwise } from "../../../reference/codegen/slot-builtins.js";
import { requireTight } from "../../../reference/codegen/slot-memory.js";
import type { CallSite } from "../../../reference/language-runtime.js";
import { compositeCall } from "./composite-calls.js";
import { constantOf, foldedOf } from "./constants.js";

/** These are exact, and generated code has them by these names. */
const EXACT = new Map(
  Object.entries({ abs: "abs", ceil: "ceil", floor: "floor", max: "max", min: "min", round: "rint", trunc: "trunc" }),
);

export function generateExpression(e: Emitter, node: Expression): Parts | undefined {
  const { b } = e;
  const [folded, type] = [foldedOf(b.analysis, node), b.typeOf(node)];
  if (folded && type.kind === "numeric" && !folded.tolerance)
    return ([folded.value].flat() as Lane[]).map((lane) => e.literal(type.element, lane));
  if (folded) return e.unboxed(type, e.call(constantOf(b, node, type, folded), e.frame()));
  const overload = node.kind === "Call" && b.analysis.overloadOf(node);
  if (!overload) return undefined;
  const { name, params } = overload;
  if (name === "construct" && type.kind === "numeric") return numericConstructor(e, node, overload, type);
  // That it has just failed is not undone.
  if (name === "atomicCompareExchangeWeak") throw new NotGenerated();
  const call = compositeCall(b, node, overload);
  if (!call) return undefined;
  requireNoFloatAggregates(e, [type, ...params]);
  const args = operands(e, node.args, params).map((arg, index) => e.boxed(params[index], arg));
  return e.unboxed(type, e.call(call, e.frame(), `[${args}]`));
}

function numericConstructor(e: Emitter, node: Call, { params }: Overload, to: Numeric): Parts {
  const lanes = operands(e, node.args, params).flat();
  if (lanes.length < to.lanes) return new Array(to.lanes).fill(lanes[0] ?? e.literal(to.element, 0));
  return params.length === 1 ? convert(e, node, params[0], to, lanes) : lanes;
}

export function generateCall(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const { name, params, result } = call.overload;
  const [first] = params;
  if (name === "textureStore" && e.inSlots(params[params.length - 1]))
    for (const lane of args[args.length - 1]) e.line(e.call(e.isAffine ? requireBounded : requireTight, lane));
  if (first?.kind !== "numeric" || result.kind !== "numeric") return generalCall(e, call, args);
  if (name === "dot") {
    const [site, scalar] = [call.site({ scalar: true }), numeric(first.element)];
    const product = (lane: number): Parts => operate(e, "*", scalar, site, [args[0][lane]], [args[1][lane]]);
    return args[0].slice(1).reduce((sum, _, lane) => operate(e, "+", scalar, site, sum, product(lane + 1)), product(0));
  }
  const exact = EXACT.get(name);
  if (!exact && name !== "select" && name !== "clamp") return generalCall(e, call, args);
  if (e.inSlots(first) && name !== "select")
    return first.element === "float" ? inSlots(e, call, args) : generalCall(e, call, args);
  return args[0].map((_, lane) => {
    const lanes = args.map((arg) => arg[lane] ?? arg[0]);
    const [x, y, z] = lanes;
    if (name === "select")
      return e.either(
        numeric(first.element),
        `${z}!==0`,
        () => [y],
        () => [x],
      )[0];
    if (isFloat(first)) requireFinite(e, ...lanes);
    if (!exact) e.bailIf(`${y}>${z}`);
    const code = exact ? `${exact}(${lanes})` : `${x}<${y}?${y}:${z}<${x}?${z}:${x}`;
    return e.temp(isFloat(first) ? code : wrapped(first.element, code));
  });
}

/** For `clamp` and those in `EXACT`. */
function inSlots(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const { name, result } = call.overload;
  const cause = causeCode("accuracy", call.site({ scalar: true }));
  const round = ROUNDINGS.get(EXACT.get(name) ?? name);
  const slots = e.variable(result);
  const calls = slots.map((to, lane) => {
    const lanes = args.map((arg) => arg[lane]);
    requireFinite(e, ...lanes);
    if (name === "abs") return e.call(absolute, to, ...lanes, cause);
    if (name === "clamp") return e.call(clamp, to, ...lanes);
    return round ? e.call(stepwise, to, ...lanes, e.constant(round)) : e.call(extreme, to, ...lanes, name === "max");
  });
  e.nested(`if(!(${calls.join("&&")}))`, () =>
    e.assign(result, slots, generalCall(e, { ...call, used: true }, args, true)),
  );
  return slots;
}
