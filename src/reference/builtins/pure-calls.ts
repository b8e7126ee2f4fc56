// Calls the pure built-ins, which take untainted values, and propagates taint and bounds to their results.

import type { Overload } from "../../ir/analysis.js";
import { isFloat, type Numeric, SCALARS, type ScalarName, sizeOf, type Value } from "../../ir/types.js";
import { isNonFinite } from "../compile/floats.js";
import { targetOf } from "../compile/pointers.js";
import type { Builtin, CallSite } from "../language-runtime.js";
import type { Allowance, ErrorModel, FloatMode } from "../numerics/error-model.js";
import { roundTo } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { access, aliasOf, LaneAccess } from "../runtime/memory.js";
import type { Run } from "../runtime/run.js";
import {
  type Cause,
  type Cell,
  causeOf,
  causeOfAll,
  cellsOf,
  type FatPointer,
  isKnown,
  isVector,
  join,
  laneOf,
  type Numbers,
  TAINT,
  Tainted,
  taint,
  untainted,
} from "../runtime/values.js";
import { laneAt } from "../vectors.js";
import { type Bounder, type Lookup, withoutBounds } from "./bounders.js";
import type { PureBuiltin } from "./lanewise.js";

/** A language's built-ins that touch no memory. */
export interface PureBuiltins {
  readonly lookup: Lookup;
  /** With `stored`, it is for the second result, of that type, which goes through a pointer. */
  bounderOf(overload: Overload, builtin: PureBuiltin, stored?: Numeric): Bounder;
}

type PureCall = Pick<CallSite, "overload" | "site">;

/** The error model of one call. It notes the lanes of the result that are unknown. */
export class CallErrorModel implements ErrorModel {
  readonly floatMode: FloatMode;
  causes: (Cause | undefined)[] | undefined = undefined;

  constructor(
    private readonly run: Run,
    private readonly site: Site,
  ) {
    this.floatMode = run.choices.floatMode;
  }

  within(exact: number, allowance: Allowance, type: ScalarName): number {
    return this.run.choices.within(exact, allowance, type);
  }

  either(usual: number, other: number): number {
    return this.run.choices.either(usual, other);
  }

  unbounded(exact: number, lane: number, type: ScalarName): number {
    const { choices } = this.run;
    const assumed = choices.assumed(exact, type);
    if (assumed !== undefined) return assumed;
    this.note(lane, choices.causes?.at("unbounded", this.site) ?? TAINT.unbounded);
    return SCALARS[type].class === "float" ? roundTo(exact, type) : exact;
  }

  unspecified(kind: "conversion-range" | "builtin-domain", lane: number, message: string): void {
    this.note(lane, this.run.unspecified(kind, this.site, message));
  }

  /** The result, with what was noted and with each lane's inherited cause. */
  tainted(value: Value, inherited: (lane: number) => Cause | undefined): Numbers {
    const withCause = (cell: Cell, lane: number): Cell => taint(cell, join(inherited(lane), this.causes?.[lane]));
    return isVector(value) ? value.map(withCause) : withCause(value as Cell, 0);
  }

  private note(lane: number, cause: Cause | undefined): void {
    this.causes ??= [];
    this.causes[lane] = join(this.causes[lane], cause);
  }
}

/** These only move lanes, so one that was never set may be copied. */
const MOVES = /^(as_|shuffle|select$)/;

function sourcesOf(builtin: PureBuiltin, args: readonly Numbers[], lane: number): readonly Cell[] {
  const exact = builtin.sources?.(args.map(untainted), lane);
  if (exact) return exact.flatMap(([argument, from]) => laneAt(args[argument], from) ?? []);
  return args.flatMap((arg) => (builtin.lanewise && isVector(arg) ? [arg[lane]] : cellsOf(arg)));
}

export function pureCall(call: PureCall, { lookup, bounderOf }: PureBuiltins): Builtin | undefined {
  const { name, params, result } = call.overload;
  const builtin = lookup(call.overload);
  if (!builtin) return undefined;
  const moves = MOVES.test(name);
  const site = call.site({ scalar: (result as Numeric).lanes === 1 });
  const pointerAt = params.findIndex((param) => param.kind === "pointer");
  const second = pointerAt < 0 ? undefined : (targetOf(params[pointerAt]) as Numeric);
  const store = second && storeFor(call, second);
  const isInteger = ![result, ...params].some(isFloat);
  let stored: Value = 0;
  const keep = (value: Value): void => {
    stored = value;
  };
  const bound = boundsFor(call, site, () => bounderOf(call.overload, builtin));
  const boundSecond = second && boundsFor(call, site, () => bounderOf(call.overload, builtin, second), second);
  const general: Builtin = (all, run) => {
    const given = (store ? all.toSpliced(pointerAt, 1) : all) as readonly Numbers[];
    const hasBounds = run.choices.causes !== undefined && !(isInteger && given.every(isKnown));
    const args = hasBounds ? given.map(withoutBounds) : given;
    const known = args.every(isKnown);
    const model = new CallErrorModel(run, site);
    run.muted = known ? undefined : causeOfAll(args.filter((arg) => arg instanceof Tainted));
    const value = builtin.call(known ? args : args.map(untainted), model, keep);
    run.muted = undefined;
    if (known && !store && !model.causes && (run.choices.strict || staysAsItIs(run, value, args)))
      return hasBounds ? bound(run, given, value) : value;
    const inherited = (lane: number): Cause | undefined => {
      if (known && !run.choices.floatMode.finiteOnly) return undefined;
      const sources = sourcesOf(builtin, args, lane);
      const cause = sources.map(causeOf).reduce(join, undefined);
      if (cause) return moves ? cause : run.compute(cause, site);
      const lanes = [cellsOf(value)[lane], ...sources].map(laneOf);
      return run.choices.floatMode.finiteOnly && lanes.some(isNonFinite) ? TAINT.nonFinite : undefined;
    };
    if (store && boundSecond) {
      const cells = model.tainted(stored, inherited);
      store(run, all[pointerAt] as FatPointer, hasBounds ? boundSecond(run, given, cells) : cells);
    }
    const cells = model.tainted(isFloat(result) && !moves ? withEitherZero(run, value) : value, inherited);
    return hasBounds ? bound(run, given, cells) : cells;
  };
  const { nearest } = builtin;
  if (!nearest) return general;
  return (all, run) =>
    (run.choices.takesNearest && !run.choices.causes ? nearest(all[0], all[1]) : undefined) ?? general(all, run);
}

/** In a bounds run, what gives each known lane of a result its bound. */
function boundsFor({ overload }: PureCall, site: Site, makeBounder: () => Bounder, stored?: Numeric) {
  const type = (stored ?? (overload.result as Numeric)).element;
  let bounder: Bounder | undefined;
  return ({ choices: { causes, floatMode } }: Run, args: readonly Numbers[], result: Numbers): Numbers => {
    if (!causes) return result;
    bounder ??= makeBounder();
    const boundOf = bounder(args, { type, site, contracts: true, floatMode, causes });
    const bound = (cell: Cell, lane: number): Cell => (typeof cell === "object" ? cell : boundOf(cell, lane));
    return isVector(result) ? result.map(bound) : bound(result, 0);
  };
}

/** Whether a float mode that is not strict has nothing to say about this result. */
function staysAsItIs({ choices }: Run, value: Value, args: readonly Numbers[]): boolean {
  return !choices.floatMode.unsignedZeros && Number.isFinite(value) && args.every(Number.isFinite);
}

function withEitherZero({ choices }: Run, value: Value): Value {
  if (!choices.floatMode.unsignedZeros) return value;
  const vary = (lane: number): number => (lane === 0 ? choices.either(lane, -lane) : lane);
  return typeof value === "object" ? (value as number[]).map(vary) : vary(value as number);
}

function storeFor(call: PureCall, type: Numeric): (run: Run, to: FatPointer, value: Numbers) => void {
  const site = call.site({ alias: aliasOf(type), scalar: type.lanes === 1 });
  const lanes = new LaneAccess(type.element);
  return (run, to, value) => {
    access(run, to, sizeOf(type), sizeOf(type), "write", site);
    lanes.writeWhole(run, to, cellsOf(value), site);
  };
}
