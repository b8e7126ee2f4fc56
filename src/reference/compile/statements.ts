// Statements become a flat list of instructions, so that goto, switch and barriers need nothing special.
import type {
  Block,
  Continuing,
  Expression,
  If,
  Loop,
  Node,
  Return,
  Statement,
  Switch,
  Variable,
} from "../../ir/tree.js";
import { type Lane, type Numeric, numeric, sizeOf } from "../../ir/types.js";
import { isLoop } from "../../ir/walk.js";
import { converterOf } from "../numerics/convert.js";
import { stopWatching, takeBackEdge } from "../runtime/endless-loops.js";
import { type Evaluate, type Frame, type Instruction, RETURNED } from "../runtime/frame.js";
import { release } from "../runtime/restrict.js";
import { type Cell, isUnknown, laneFor, splat } from "../runtime/values.js";
import { type AtomicSum, atomicSum } from "./atomic-sums.js";
import { truthOf } from "./branches.js";
import type { Builder, JumpLabel, VariableSlot } from "./builder.js";
import { temporaryCopy } from "./calls.js";
import { controlTainterOf } from "./control-taint.js";
import { converted } from "./conversions.js";
import { initialiser } from "./initialisers.js";
import { fullExpression } from "./sequencing.js";
import { skipperOf } from "./unknown.js";
import { unknownValue } from "./unknown-values.js";
import { opaqueWrites } from "./unknown-writes.js";
import { blockOf } from "./variables.js";

type Scope = { readonly node: Node; readonly slots: readonly VariableSlot[] };
type JumpTarget = { readonly label: JumpLabel; readonly depth: number };

/** What a statement can jump to, and the variables whose lifetimes it would end. */
export interface JumpContext {
  readonly scopes: readonly Scope[];
  readonly exit?: JumpTarget;
  readonly again?: JumpTarget;
  readonly cases?: { readonly type: Numeric; readonly labels: Map<Lane | undefined, JumpLabel> };
  readonly labels: Map<string, JumpLabel>;
}

export function within(b: Builder, around: JumpContext, node: Node, body: readonly Node[]): JumpContext {
  const variables = body.flatMap((child) => (child.kind === "Variable" && b.slots.get(child)) || []);
  // A register is set afresh by its declaration, unless a jump can pass that by.
  const mayBeSkipped =
    body.some((child) => child.kind === "Label" || child.kind === "CaseLabel") && b.parentOf(node) !== b.owner;
  const slots = variables.filter((slot) => "block" in slot || mayBeSkipped);
  return slots.length === 0 ? around : { ...around, scopes: [...around.scopes, { node, slots }] };
}

function ending(scopes: readonly Scope[]): (frame: Frame) => void {
  const slots = scopes.flatMap((scope) => scope.slots);
  const blocks = slots.flatMap((slot) => ("block" in slot ? slot.block : []));
  const registers = slots.flatMap((slot) => ("register" in slot ? slot.register : []));
  return (frame) => {
    for (const index of blocks) frame.blocks[index]?.endLifetime();
    for (const index of registers) frame.registers[index] = undefined;
  };
}

function leave(b: Builder, scopes: readonly Scope[]): void {
  if (scopes.length > 0) b.emitUncounted(ending(scopes));
}

/** `compile` stands in for the statement's usual instructions. */
export function statement(b: Builder, node: Statement, around: JumpContext, compile?: () => void): void {
  const outer = b.around;
  b.statement = node;
  b.around = around;
  if (node.kind === "Label") b.place(labelNamed(b, around, node.name));
  if (node.kind === "CaseLabel") placeCase(b, node.value, around);
  if (node.kind === "CaseClause")
    for (const value of [...node.values, ...(node.isDefault ? [undefined] : [])]) placeCase(b, value, around);
  if (node.kind === "Continuing" && around.again) b.place(around.again.label);
  const position = b.unit.positions?.get(node);
  if (position !== undefined) b.emitUncounted(({ run: { recorder } }) => recorder && recorder.counts[position]++);
  if (node.kind === "If" || node.kind === "Switch" || isLoop(node)) {
    const end = b.label();
    b.spans.set(node, { start: b.code.length, end });
    if (node.kind === "If") conditional(b, node, around);
    else if (node.kind === "Switch") selection(b, node, around);
    else loop(b, node, around);
    b.place(end);
  } else if (compile) compile();
  else simple(b, node, around);
  b.around = outer;
}

/** With no value, it is the default. */
function placeCase(b: Builder, node: Expression | undefined, { cases }: JumpContext): void {
  const value = node && b.analysis.constantOf(node);
  const from = typeof value === "bigint" ? "long" : "int";
  cases?.labels.set(value === undefined ? value : converterOf(from, cases.type.element)(value), b.place());
}

function jumpTo(b: Builder, target: JumpTarget | undefined, around: JumpContext): void {
  leave(b, around.scopes.slice(target?.depth));
  if (target) b.jump(target.label);
}

function simple(b: Builder, node: Statement, around: JumpContext): void {
  switch (node.kind) {
    case "Block":
      block(b, node, around);
      break;
    case "ExpressionStatement":
      discard(b, node.expression);
      break;
    case "Variable":
      declare(b, node);
      break;
    case "Return":
      returnFrom(b, node, around);
      break;
    case "Break":
    case "Continue":
      jumpTo(b, node.kind === "Break" ? around.exit : around.again, around);
      break;
    case "CaseClause":
      statement(b, node.body, around);
      jumpTo(b, around.exit, around);
      break;
    case "Continuing":
      statement(b, node.body, around, () => continuing(b, node, around));
      break;
    case "Goto": {
      const declaration = b.analysis.declarationOf(node);
      const kept = declaration ? b.ancestry(declaration) : [];
      const left = around.scopes.filter((scope) => !kept.includes(scope.node));
      leave(b, left);
      const label = labelNamed(b, around, node.label);
      if (label.at === Infinity) b.jump(label);
      else jumpBack(b, node, label);
      break;
    }
    case "Opaque":
      b.emit(opaqueWrites(b, node));
      break;
    default:
      b.contracts = b.language.contractionBy?.(node) ?? b.contracts;
  }
}

function labelNamed(b: Builder, { labels }: JumpContext, name: string): JumpLabel {
  const label = labels.get(name) ?? b.label();
  labels.set(name, label);
  return label;
}

export function block(b: Builder, node: Block, around: JumpContext, compileLast?: () => void): void {
  let inner = within(b, around, node, node.body);
  // The variables of a loop's body live on in its `continuing`.
  if (node.body.at(-1)?.kind === "Continuing")
    inner = { ...inner, again: { label: b.label(), depth: inner.scopes.length } };
  const { contracts } = b;
  for (const child of node.body) statement(b, child, inner, child === node.body.at(-1) ? compileLast : undefined);
  b.contracts = contracts;
  leave(b, inner.scopes.slice(around.scopes.length));
}

function continuing(b: Builder, node: Continuing, around: JumpContext): void {
  const inner = within(b, around, node.body, node.body.body);
  for (const child of node.body.body) statement(b, child, inner);
  if (node.breakIf) {
    const stay = b.label();
    jumpUnless(b, b.ancestry(node).find(isLoop) ?? node, node.breakIf, stay);
    jumpTo(b, inner.exit, inner);
    b.place(stay);
  }
  leave(b, inner.scopes.slice(around.scopes.length));
}

function discard(b: Builder, node: Expression): void {
  b.emit(fullExpression(b, node, () => b.expression(node, false)));
}

function declare(b: Builder, node: Variable): void {
  const slot = b.slots.get(node);
  if (!slot) return;
  const { init } = node;
  const type = b.typeOf(node);
  if ("register" in slot) {
    const isZero = b.language.rules.variablesStartAtZero && type.kind === "numeric";
    const start = isZero ? splat(laneFor(0, type.element), type.lanes) : undefined;
    const value = init ? fullExpression(b, init, () => converted(b, init, type)) : () => start;
    const { register } = slot;
    const next = b.code.length + 1;
    b.code.push((frame) => {
      frame.registers[register] = undefined;
      frame.registers[register] = value(frame);
      return next;
    });
    return;
  }
  const blockIn = blockOf(b, node);
  const isConstant = b.analysis.storageOf(node)?.const === true;
  const compile = (): Evaluate<void> => {
    const initialise = init && initialiser(b, init, type);
    return (frame) => {
      const object = blockIn(frame);
      object.reset(b.language.rules);
      initialise?.(frame, object.pointer);
      object.readOnly = isConstant;
    };
  };
  b.emit(init ? fullExpression(b, init, compile) : compile());
}

export function returnFrom(b: Builder, node: Return | undefined, around: JumpContext): void {
  const type = b.typeOf(b.owner);
  const value = node?.value;
  const evaluate = value && fullExpression(b, value, () => converted(b, value, type));
  const result = evaluate && b.isAggregate(type) ? temporaryCopy(b, value, type, evaluate) : evaluate;
  b.code.push(returning(around, result));
}

function returning(around: JumpContext, result: Evaluate | undefined): Instruction {
  const end = around.scopes.length > 0 ? ending(around.scopes) : undefined;
  return (frame) => {
    frame.result = result?.(frame);
    end?.(frame);
    if (frame.restricted.length > 0) frame.restricted.splice(0).forEach(release);
    if (frame.watch) stopWatching(frame);
    return RETURNED;
  };
}

/** The value that a statement branches on. Undefined if it depends on an unknown construct. */
function decision(b: Builder, owner: Node, node: Expression, compile: () => Evaluate): Evaluate<Lane | undefined> {
  b.statement = owner;
  const value = fullExpression(b, node, compile) as Evaluate<Cell>;
  const site = b.site(node, { scalar: true });
  const controlTaint = controlTainterOf(b, owner);
  return (frame) => {
    const cell = value(frame);
    if (typeof cell !== "object") return cell;
    if (isUnknown(cell.cause)) return undefined;
    controlTaint(frame, frame.run.consume(cell.cause, site, "a branch"));
    return cell.value;
  };
}

/** Goes on after all that the statement's condition decides. */
function skipping(b: Builder, owner: Node): Instruction {
  const { around } = b;
  let skip: Instruction | undefined;
  let leave: Instruction | undefined;
  return (frame) => {
    skip ??= skipperOf(b, owner);
    const next = skip(frame);
    if (next < Infinity) return next;
    leave ??= returning(around, unknownValue(b, owner, b.typeOf(b.owner)));
    return leave(frame);
  };
}

function jumpUnless(b: Builder, owner: Node, condition: Expression, label: JumpLabel): void {
  const test = decision(b, owner, condition, () => truthOf(b, condition));
  const next = b.code.length + 1;
  const skip = skipping(b, owner);
  b.code.push((frame) => {
    const truth = test(frame);
    if (truth) return next;
    return truth === undefined ? skip(frame) : label.at;
  });
}

function jumpBack(b: Builder, node: Node, { at }: JumpLabel, counter?: number): void {
  const edge = { site: b.site(node), target: at, counters: b.counters };
  b.code.push((frame) => {
    if (counter !== undefined) frame.registers[counter] = Number(frame.registers[counter] ?? 0) + 1;
    takeBackEdge(frame, edge);
    return at;
  });
}

function conditional(b: Builder, node: If, around: JumpContext): void {
  const [otherwise, end] = [b.label(), b.label()];
  jumpUnless(b, node, node.condition, otherwise);
  statement(b, node.consequent, around);
  if (node.alternate) b.jump(end);
  b.place(otherwise);
  if (node.alternate) statement(b, node.alternate, around);
  b.place(end);
}

function loop(b: Builder, node: Loop, around: JumpContext): void {
  const init = node.kind === "For" ? node.init : [];
  const inner = within(b, around, node, init);
  for (const child of init) statement(b, child, inner);
  const sum = b.language.atomicSumOf?.(b.analysis, node);
  if (sum) singleStep(b, node, sum, inner);
  else repetition(b, node, inner);
  leave(b, inner.scopes.slice(around.scopes.length));
}

function singleStep(b: Builder, node: Loop, sum: AtomicSum, inner: JumpContext): void {
  const exit = b.label();
  if (sum.testsFirst && node.condition) jumpUnless(b, node, node.condition, exit);
  atomicSum(b, sum);
  if (sum.leavesBy) statement(b, sum.leavesBy, inner);
  b.place(exit);
}

function repetition(b: Builder, node: Loop, inner: JumpContext): void {
  const { openCounters } = b;
  const counter = b.waits(node) ? b.registers++ : undefined;
  if (counter !== undefined) {
    b.counters.push(counter);
    b.openCounters = [...openCounters, counter];
    b.save(() => 0, counter);
  }
  const [top, again, exit] = [b.place(), b.label(), b.label()];
  const depth = inner.scopes.length;
  if (node.kind !== "DoWhile" && node.condition) jumpUnless(b, node, node.condition, exit);
  statement(b, node.body, { ...inner, exit: { label: exit, depth }, again: { label: again, depth } });
  b.place(again);
  b.statement = node;
  if (node.kind === "DoWhile") jumpUnless(b, node, node.condition, exit);
  if (node.kind === "For" && node.step) discard(b, node.step);
  jumpBack(b, node, top, counter);
  b.place(exit);
  b.openCounters = openCounters;
}

function selection(b: Builder, node: Switch, around: JumpContext): void {
  const own = b.typeOf(node.value);
  const type = own.kind === "numeric" && sizeOf(own) >= 4 ? own : numeric("int");
  const value = decision(b, node, node.value, () => converted(b, node.value, type));
  const labels = new Map<Lane | undefined, JumpLabel>();
  const end = b.label();
  const skip = skipping(b, node);
  b.code.push((frame) => {
    const key = value(frame);
    return key === undefined ? skip(frame) : (labels.get(key) ?? labels.get(undefined) ?? end).at;
  });
  statement(b, node.body, { ...around, exit: { label: end, depth: around.scopes.length }, cases: { type, labels } });
  b.place(end);
}
