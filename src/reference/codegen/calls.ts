// The code for calls of the kernel's own functions, and of built-ins.

import type { Call, Expression, FunctionDeclaration } from "../../ir/tree.js";
import { isFloat, someWithin, type Type } from "../../ir/types.js";
import { needsCopy } from "../compile/calls.js";
import type { CallSite } from "../language-runtime.js";
import { converted } from "./conversions.js";
import { type Emitter, isAddress, NotGenerated, type Parts, partCount } from "./emitter.js";
import { temporaryCopy } from "./load-store.js";

export function call(e: Emitter, node: Call, used: boolean): Parts {
  const { b } = e;
  if (b.unit.callWaits(node) && node !== e.mayWait) throw new NotGenerated();
  const callee = b.unit.calleeOf(node);
  if (callee) return ownCall(e, node, callee);
  const overload = b.analysis.overloadOf(node);
  if (overload?.params.length !== node.args.length) throw new NotGenerated();
  const site: CallSite = { overload, node, used, site: b.site.bind(b, node), typeOf: b.typeOf.bind(b) };
  if (b.language.isCollective(node.callee)) return barrier(e, site);
  return b.language.generateCall(e, site, operands(e, node.args, overload.params));
}

export function operands(e: Emitter, nodes: readonly Expression[], types: readonly Type[]): Parts[] {
  return nodes.map((node, index) => fixedBefore(e, node, converted(e, node, types[index]), nodes.slice(index + 1)));
}

export function fixedBefore(e: Emitter, node: Expression, value: Parts, later: readonly Expression[]): Parts {
  return needsCopy(e.b, node, later) ? temporaryCopy(e, node, e.b.typeOf(node), value) : value;
}

/**
 * Calls the closures' built-in. It must change nothing but memory, and that through `access`. With `isLanewise`, a lane
 * of the result comes from that lane of each argument.
 */
export function generalCall(e: Emitter, call: CallSite, args: readonly Parts[], isLanewise = false): Parts {
  const { params, result } = call.overload;
  const builtin = e.b.language.builtinFor(call);
  if (!builtin) throw new NotGenerated();
  const code = e.call(builtin, `[${args.map((arg, index) => e.boxed(params[index], arg))}]`, "run");
  const value = e.temp(code);
  if (params.some(isAddress)) e.line("forget()");
  if (!call.used) return [];
  const floats = args.filter((_, index) => isFloat(params[index]));
  return e.unboxed(result, value, (lane) => floats.flatMap((arg) => (isLanewise ? (arg[lane] ?? arg[0]) : arg)));
}

/** The closures compute on aggregates in memory, where a slot's bound would forget which errors it shares. */
export function requireNoFloatAggregates(e: Emitter, types: readonly Type[]): void {
  if (e.findsBounds && types.some((type) => e.b.isAggregate(type) && someWithin(type, isFloat)))
    throw new NotGenerated();
}

/** A hash of the calls and iterations that lead here. */
function pathHash(e: Emitter): string {
  return [++e.waitingCalls, ...e.counters].reduce<string>((hash, step) => `(imul(${hash},16777619)^${step})`, "path");
}

function barrier(e: Emitter, call: CallSite): Parts {
  const { b } = e;
  const args = call.node.args.map((arg) => b.analysis.constantOf(arg));
  const collective = b.language.isBarrier(call.node.callee) ? b.language.collectiveFor(call) : undefined;
  if (!collective || args.includes(undefined)) throw new NotGenerated();
  // The closures also count a step in each caller when the work-item goes on.
  e.line("run.steps+=2+depth");
  e.line(`run.item.collective=${e.constant(collective)}`);
  e.line(`run.item.collectiveArgs=${e.constant(args)}`);
  e.line(`yield ${pathHash(e)}`);
  return [];
}

/** Where a function leaves the parts of its result. One part that is in no slot is returned instead. */
export function resultParts(e: Emitter, type: Type): Parts | undefined {
  const indexes = [...new Array(partCount(type)).keys()];
  if (e.inSlots(type)) return indexes.map((lane) => e.module.resultSlot(lane));
  return indexes.length > 1 ? indexes.map((index) => `${isFloat(type) ? "floats" : "results"}[${index}]`) : undefined;
}

function ownCall(e: Emitter, node: Call, callee: FunctionDeclaration): Parts {
  const { b } = e;
  const type = b.typeOf(callee);
  const waits = b.unit.callWaits(node);
  if (node.args.length !== callee.params.length || (waits && b.isAggregate(type))) throw new NotGenerated();
  const args = callee.params.flatMap((param, index) => {
    const value = fixedBefore(
      e,
      node.args[index],
      converted(e, node.args[index], b.typeOf(param)),
      node.args.slice(index + 1),
    );
    return isAddress(b.typeOf(param)) ? e.escaped(value) : value;
  });
  const name = e.module.functionName(callee);
  if (waits) e.count();
  const returned = e.temp(waits ? `yield*${name}(${["frame", "depth+1", pathHash(e), ...args]})` : `${name}(${args})`);
  const parts = resultParts(e, type);
  if (!parts) return type.kind === "void" ? [] : [returned];
  const value = e.copy(type, parts);
  return b.isAggregate(type) ? temporaryCopy(e, node, type, value) : value;
}
