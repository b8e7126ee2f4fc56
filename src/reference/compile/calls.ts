// Calls of the kernel's own functions, and of built-ins.

import type { Call, Expression, FunctionDeclaration, Node } from "../../ir/tree.js";
import { sizeOf, type Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import {
  type Collective,
  type Evaluate,
  enter,
  type Frame,
  type Instruction,
  type Routine,
  resume,
  SUSPENDED,
} from "../runtime/frame.js";
import { copy } from "../runtime/memory.js";
import { type FatPointer, type RuntimeValue, TAINT } from "../runtime/values.js";
import type { Builder } from "./builder.js";
import { converted } from "./conversions.js";
import { unknownCall } from "./unknown.js";
import { taintedValue } from "./unknown-values.js";
import { frameBlock } from "./variables.js";

export function call(b: Builder, node: Call, used: boolean): Evaluate {
  const callee = b.unit.calleeOf(node);
  if (callee) return ownCall(b, node, callee, used);
  const overload = b.analysis.overloadOf(node);
  if (!overload || overload.params.some(({ kind }) => kind === "unknown")) return unknownCall(b, node);
  const context = { overload, node, used, site: b.site.bind(b, node), typeOf: b.typeOf.bind(b) };
  const collective = b.language.collectiveFor(context);
  const params = b.language.effectOf(node.callee) === "prints" ? overload.params.slice(0, 1) : overload.params;
  if (collective) return collectiveCall(b, collective, evaluateAll(argumentsOf(b, node.args, params)));
  const builtin = b.language.builtinFor(context);
  if (!builtin) return unknownCall(b, node);
  const all = evaluateAll(argumentsOf(b, node.args, params));
  return (frame) => builtin(all(frame), frame.run);
}

export function argumentsOf(b: Builder, nodes: readonly Expression[], params: readonly Type[]): Evaluate[] {
  return nodes.map((node, index) => {
    const value = params[index] ? converted(b, node, params[index]) : b.expression(node);
    return fixedBefore(b, node, value, nodes.slice(index + 1));
  });
}

/** Whether an operand's value is the address of an object that the `later` ones may change before it is used. */
export function needsCopy(b: Builder, node: Expression, later: readonly Expression[]): boolean {
  const mayChange = (inner: Node): boolean =>
    inner.kind === "Call" && (b.unit.calleeOf(inner) !== undefined || b.waits(inner));
  return (
    b.language.rules.evaluatesLeftToRight && b.isAggregate(b.typeOf(node)) && later.flatMap(nodesOf).some(mayChange)
  );
}

/** Where operands are evaluated in order, keeps those that come `later` from changing this one. */
export function fixedBefore(b: Builder, node: Expression, value: Evaluate, later: readonly Expression[]): Evaluate {
  return b.before(later, needsCopy(b, node, later) ? temporaryCopy(b, node, b.typeOf(node), value) : value);
}

export function evaluateAll(args: readonly Evaluate[]): Evaluate<RuntimeValue[]> {
  const [first, second] = args;
  if (args.length === 1) return (frame) => [first(frame)];
  if (args.length === 2) return (frame) => [first(frame), second(frame)];
  return (frame) => {
    const values = new Array(args.length);
    for (let i = 0; i < args.length; i++) values[i] = args[i](frame);
    return values;
  };
}

/** A struct's value is its address, so one that must outlive its source is copied. */
export function temporaryCopy(b: Builder, node: Node, type: Type, value: Evaluate): Evaluate {
  const block = frameBlock(b, node, type);
  const site = b.site(node);
  return (frame) => {
    const source = value(frame) as FatPointer;
    const { pointer } = block(frame);
    copy(frame.run, source, pointer, sizeOf(type), site);
    return pointer;
  };
}

function ownCall(b: Builder, node: Call, callee: FunctionDeclaration, used: boolean): Evaluate {
  const params = callee.params.map((param) => b.typeOf(param));
  const args = evaluateAll(argumentsOf(b, node.args, params));
  const site = b.site(node);
  let routine: Routine | undefined;
  const start = (frame: Frame): Frame => {
    routine ??= b.unit.routineOf(callee);
    frame.run.checkSteps(site);
    return enter(frame.run, routine, args(frame));
  };
  const invoke: Evaluate = (frame) => {
    const inner = start(frame);
    resume(inner);
    return inner.result;
  };
  const waits = b.unit.callWaits(node);
  const returned = waits ? waitingCall(b, start) : invoke;
  const type = b.typeOf(callee);
  if (!used || type.kind === "void") return returned;
  const missing = b.unsupported(node, "on without the struct that this call does not return");
  const message = (): string => `the value of ${b.quote(node)} is used, but it ended without returning one`;
  const result: Evaluate = (frame) => {
    const value = returned(frame);
    if (value !== undefined) return value;
    frame.run.raise("missing-return", site, message);
    return b.isAggregate(type) ? missing(frame) : taintedValue(type, TAINT.allowed);
  };
  if (!b.isAggregate(type)) return result;
  const kept = temporaryCopy(b, node, type, result);
  return waits ? b.save(kept) : kept;
}

/** Stops the work-item, to resume at `next`. Its path hash takes in that place and the iterations of the open loops. */
function suspension({ openCounters }: Builder, next: number): Instruction {
  return (frame) => {
    const { item, registers } = frame;
    frame.next = next;
    if (frame.watch) frame.watch.passedCollective = true;
    item.pathHash = Math.imul(item.pathHash, 0x01000193) ^ next;
    for (const counter of openCounters)
      item.pathHash = Math.imul(item.pathHash, 0x01000193) ^ Number(registers[counter] ?? 0);
    return SUSPENDED;
  };
}

function waitingCall(b: Builder, start: (frame: Frame) => Frame): Evaluate {
  const register = b.registers++;
  const here = b.code.length;
  const suspend = suspension(b, here);
  b.code.push((frame) => {
    const inner = frame.callee ?? start(frame);
    if (resume(inner)) {
      frame.callee = undefined;
      frame.registers[register] = inner.result;
      return here + 1;
    }
    frame.callee = inner;
    return suspend(frame);
  });
  return (frame) => frame.registers[register];
}

function collectiveCall(b: Builder, collective: Collective, args: Evaluate<RuntimeValue[]>): Evaluate {
  const suspend = suspension(b, b.code.length + 1);
  b.code.push((frame) => {
    const { item } = frame;
    item.collectiveArgs = args(frame);
    item.collective = collective;
    item.pathHash = 0;
    return suspend(frame);
  });
  return b.save(({ item }) => item.collectiveResult);
}
