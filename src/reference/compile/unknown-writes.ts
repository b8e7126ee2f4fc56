// What an unknown construct may write, judged by the variables that it names.
import { wordsOf } from "../../ir/tokens.js";
import type { Expression, Node, Opaque, OpaqueExpression, Variable } from "../../ir/tree.js";
import { someWithin, type Type } from "../../ir/types.js";
import { isExpression, nodesOf } from "../../ir/walk.js";
import { NOWHERE } from "../runtime/allocation.js";
import { type Site, unsupported } from "../runtime/faults.js";
import type { Evaluate } from "../runtime/frame.js";
import { noteOrder, ORDER } from "../runtime/memory-order.js";
import type { Run } from "../runtime/run.js";
import { FatPointer, type RuntimeValue, TAINT, Tainted } from "../runtime/values.js";
import { wholeOf } from "./addresses.js";
import type { Builder } from "./builder.js";
import { targetOf } from "./pointers.js";
import { unknownValue } from "./unknown-values.js";
import { blockOf, variableOf } from "./variables.js";

export type Action = Evaluate<void>;

/** After these, the order of the work-items' accesses or the way through the kernel is not known either. */
export const WAITS = /barrier|\bbar\.|sync|wait|enqueue|trap|abort|\b(exit|ret|bra|call|s_endpgm)\b/;
const ORDERS = /fence|membar|atom/;
const JUMPS = /\b(return|goto|break|continue|case|default|printf)\b|^\w+\s*:/;
const ASSEMBLY = /^_*asm_*\b/;
const STRINGS = /"(\\.|[^"\\])*"/g;

/** Assembly writes its outputs, and through its pointers. Other text may write whatever it names. */
export function opaqueWrites(b: Builder, node: Opaque | OpaqueExpression): Action {
  const code = node.text.replace(STRINGS, '""');
  const words = wordsOf(code);
  const callsOwn = b.analysis.program.body.some((item) => item.kind === "Function" && words.includes(item.name));
  if (callsOwn || WAITS.test(node.text) || (node.kind === "Opaque" && JUMPS.test(code))) return b.unsupported(node);
  const outputs = ASSEMBLY.test(code) ? assemblyOutputs(code) : undefined;
  const changes = /[^=!<>]=[^=]|<<=|>>=|\+\+|--|&|.\(.*\w\s*\(/s.test(code) || node.kind === "Opaque";
  const writes = b.analysis.mentionedBy(node).flatMap((variable) => {
    const isSet = outputs ? outputs.has(variable.name) || code.includes(`&${variable.name}`) : changes;
    const isArray = b.typeOf(variable).kind === "array";
    const keepsValue = b.typeOf(variable).kind === "pointer" && outputs?.get(variable.name) === "part";
    const itself = (isSet && !keepsValue) || isArray ? [variableWrites(b, variable)] : [];
    return [throughVariable(b, variable), ...itself];
  });
  const site = b.site(node);
  const write = sequence([...writes, ...orderingBy(node.text)]);
  return (frame) => {
    frame.run.unknownConstruct ??= site;
    write(frame);
  };
}

/** What may be a fence or an atomic counts as a release and an acquire, so that no race is made up. */
export function orderingBy(text: string): Action[] {
  return ORDERS.test(text) ? [({ run }) => noteOrder(run, ORDER.acquireRelease)] : [];
}

/** The variable that each output operand starts with, and whether it is the whole operand. */
function assemblyOutputs(code: string): Map<string, "whole" | "part"> {
  const operands = (code.split(":")[1] ?? "").split('""').slice(1);
  return new Map(
    operands.flatMap((operand): [string, "whole" | "part"][] => {
      const [whole] = /(?<=^\s*\(\s*)\w+(?=\s*\))/.exec(operand) ?? [];
      const [first] = /(?<=^\s*\([\s(*]*)\w+(?=\s*(\[|\.|->))/.exec(operand) ?? [];
      if (whole) return [[whole, "whole"]];
      return (first ? [first] : wordsOf(operand)).map((name) => [name, "part"]);
    }),
  );
}

/** What `tainterOf` leaves to the run of the code: first values of variables, and what unknown constructs write. */
export function otherWrites(b: Builder, code: Node): Action {
  return sequence(
    nodesOf(code).flatMap((node): Action[] => {
      if (node.kind === "Opaque" || node.kind === "OpaqueExpression") return [opaqueWrites(b, node)];
      if (node.kind === "Call" && !b.unit.calleeOf(node) && !b.analysis.overloadOf(node)) {
        return WAITS.test(node.callee) ? [b.unsupported(node)] : node.args.map((arg) => pointerWrites(b, arg));
      }
      if (node.kind === "Call") return orderingBy(node.callee);
      if (node.kind !== "Assign" && node.kind !== "Update") return [];
      const variable = rootOf(b, node.target);
      if (variable && b.registerOf(variable) !== undefined) return [variableWrites(b, variable)];
      return b.typeOf(node.target).kind === "unknown" ? [targetWrites(b, node.target)] : [];
    }),
  );
}

export function rootOf(b: Builder, lvalue: Expression): Variable | undefined {
  const whole = wholeOf(b, lvalue);
  return whole ? rootOf(b, whole) : variableOf(b, lvalue);
}

export function targetWrites(b: Builder, lvalue: Expression): Action {
  const root = rootOf(b, lvalue);
  return root ? variableWrites(b, root) : pointerWrites(b, lvalue.kind === "Index" ? lvalue.base : lvalue);
}

/** A write through every pointer and array that the expression names, or takes from a variable. */
export function pointerWrites(b: Builder, code: Expression): Action {
  return sequence(
    nodesOf(code).flatMap((node): Action[] => {
      const isAddress = node.kind === "Unary" && node.operator === "&";
      if (!isExpression(node) || isOnlyRead(b, node)) return [];
      const root = rootOf(b, isAddress ? node.operand : node);
      if (root && (isAddress || b.typeOf(node).kind === "array")) return [variableWrites(b, root)];
      return root && node.kind === "Name" ? [throughVariable(b, root)] : [];
    }),
  );
}

/** As `a` is in `f(a[i])`. */
function isOnlyRead(b: Builder, node: Expression): boolean {
  const [, element, user] = b.ancestry(node);
  if (element?.kind !== "Index" || b.typeOf(element).kind !== "numeric") return false;
  return user.kind === "Call" || user.kind === "Binary";
}

function variableWrites(b: Builder, variable: Variable): Action {
  const register = b.registerOf(variable);
  const type = b.typeOf(variable);
  if (b.analysis.storageOf(variable)?.const || type.kind === "handle") return () => {};
  if (register !== undefined) {
    const value = unknownValue(b, variable, type);
    return (frame) => {
      frame.registers[register] = value(frame);
    };
  }
  const blockIn = blockOf(b, variable);
  return (frame) => taintBlock(frame.run, blockIn(frame).pointer);
}

function throughVariable(b: Builder, variable: Variable): Action {
  const register = b.registerOf(variable);
  const type = b.typeOf(variable);
  const site = b.site(variable);
  if (register === undefined) return holdsPointer(type) ? ({ run }) => taintAllBlocks(run) : () => {};
  if (!mayWriteThrough(b, variable)) return () => {};
  return ({ run, registers }) => taintTarget(run, registers[register], type, site);
}

export function mayWriteThrough(b: Builder, node: Node): boolean {
  const type = b.typeOf(node);
  if (type.kind === "pointer") return !type.storage.const || holdsPointer(type.to);
  if (type.kind === "record") return holdsPointer(type);
  return type.kind === "array"
    ? !b.analysis.storageOf(node)?.const
    : type.kind !== "handle" || type.access !== "read_only";
}

export function holdsPointer(type: Type): boolean {
  return someWithin(type, (part) => part.kind === "pointer");
}

/** The value may be a pointer, an image, or an address kept in an integer. */
export function taintTarget(run: Run, value: RuntimeValue, type: Type, site: Site): void {
  if (holdsPointer(targetOf(type))) taintAllBlocks(run);
  else if (value instanceof FatPointer) {
    if (value.block === NOWHERE && value.history?.cause)
      throw unsupported(site, "a write to a place that it does not know");
    taintBlock(run, value);
  } else if (value instanceof Tainted) {
    if (value.cause.origin) taintBlock(run, value.cause.origin);
  } else if (typeof value === "object" && "block" in value) taintBlock(run, value.block.pointer);
}

/** A private object can be set again. Other work-items may be writing a shared one too. */
function taintBlock(run: Run, pointer: FatPointer): void {
  const { block, generation } = pointer;
  if (block.space !== "private") run.taintObject(pointer, TAINT.unknown);
  else if (generation === block.generation && !block.readOnly) block.setCause(0, block.size, TAINT.unknown);
}

function taintAllBlocks(run: Run): void {
  for (const block of run.reachableBlocks()) taintBlock(run, block.pointer);
}

export function sequence(actions: readonly Evaluate<unknown>[]): Action {
  return (frame) => {
    for (const action of actions) action(frame);
  };
}
