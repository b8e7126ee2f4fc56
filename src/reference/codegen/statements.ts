// The code for statements. It counts a step wherever `compile/statements.ts` makes an instruction.

import type { Initialised } from "../../ir/analysis.js";
import type { Block, Continuing, Expression, If, Loop, Node, Statement, Switch, Variable } from "../../ir/tree.js";
import { type Numeric, numeric, sizeOf, someWithin, type Type } from "../../ir/types.js";
import { isLoop, nodesOf } from "../../ir/walk.js";
import { variableOf } from "../compile/variables.js";
import { converterOf } from "../numerics/convert.js";
import { paddingOf } from "../stored-types.js";
import { markPadding } from "./accesses.js";
import { resultParts } from "./calls.js";
import { converted } from "./conversions.js";
import { type Emitter, NotGenerated, type Parts } from "./emitter.js";
import { truthOf } from "./expressions.js";
import { hasPointers, privateBlock, regionOf, unset, write } from "./load-store.js";
import { branch } from "./open-branches.js";
import { outlineIfLong } from "./outlining.js";
import { mayBeUnsequenced } from "./sequencing.js";

/** What a statement can jump to. `depth` is how many of `endings` stay open there. */
export interface Scope {
  /** The code that ends the variables and `restrict` parameters in scope. */
  readonly endings: readonly string[];
  readonly exit?: { readonly label: string; readonly depth: number };
  readonly again?: { readonly label: string; readonly depth: number };
}

/** A statement that cannot be generated bails out, if it is ever reached. */
export function statement(e: Emitter, node: Statement, scope: Scope): void {
  const { lines, taken, counters, b } = e;
  const { contracts } = b;
  b.statement = node;
  const start = lines.length;
  const steps = e.pendingSteps;
  try {
    lines.push("{");
    generate(e, node, scope);
    lines.push("}");
  } catch (error) {
    if (!(error instanceof NotGenerated)) throw error;
    lines.length = start;
    e.pendingSteps = steps;
    b.contracts = contracts;
    e.line("throw bailout");
  }
  e.taken = taken;
  e.counters = counters;
}

function generate(e: Emitter, node: Statement, scope: Scope): void {
  if (node.kind === "Block") block(e, node, scope);
  else if (node.kind === "ExpressionStatement") discard(e, node.expression);
  else if (node.kind === "Variable") declare(e, node);
  else if (node.kind === "If") conditional(e, node, scope);
  else if (node.kind === "Switch") selection(e, node, scope);
  else if (isLoop(node)) loop(e, node, scope);
  else if (node.kind === "Return") returnFrom(e, node.value, scope);
  else if (node.kind === "Break" || node.kind === "Continue")
    jump(e, node.kind === "Break" ? scope.exit : scope.again, scope);
  else if (node.kind === "Continuing") continuing(e, node, scope);
  else if (node.kind === "Goto" || node.kind === "CaseLabel" || node.kind === "Opaque") throw new NotGenerated();
  else e.b.contracts = e.b.language.contractionBy?.(node) ?? e.b.contracts;
}

function jump(e: Emitter, target: Scope["exit"], { endings }: Scope): void {
  if (!target) throw new NotGenerated();
  e.lines.push(...endings.slice(target.depth));
  e.count();
  e.control(`break ${target.label};`);
}

function namesItself(e: Emitter, variable: Variable): boolean {
  const names = variable.init ? nodesOf(variable.init) : [];
  return names.some((node) => node.kind === "Name" && variableOf(e.b, node) === variable);
}

/** Gives the variables among the nodes their places, and writes `body` in their scope. */
function scoped(
  e: Emitter,
  nodes: readonly Node[],
  outer: Scope,
  body: (scope: Scope) => void,
  waitsAfter = false,
): void {
  const endings: string[] = [];
  const lastWait = waitsAfter ? Infinity : nodes.findLastIndex((node) => e.b.waits(node));
  const maySkip = nodes.some(({ kind }) => kind === "CaseLabel");
  for (const [index, node] of nodes.entries()) {
    if (node.kind !== "Variable" || !e.b.slots.has(node)) continue;
    e.sharesStorage = index > lastWait;
    const type = e.b.typeOf(node);
    if (e.b.registerOf(node) !== undefined) {
      const mask =
        maySkip || !(node.init || e.b.language.rules.variablesStartAtZero) || namesItself(e, node)
          ? e.variable(numeric("int"))[0]
          : undefined;
      e.registers.set(node, { parts: e.variable(type), mask });
    } else {
      if (maySkip) throw new NotGenerated();
      e.blocks.set(node, privateBlock(e, node, type));
      if (hasPointers(e, node)) endings.push(`${e.blocks.get(node)}.endPointers();`);
    }
  }
  body({ ...outer, endings: [...outer.endings, ...endings] });
  e.lines.push(...endings);
}

function block(e: Emitter, node: Block, outer: Scope): void {
  const { contracts } = e.b;
  scoped(e, node.body, outer, (scope) => {
    const last = node.body.at(-1);
    if (last?.kind !== "Continuing") {
      sequence(e, node.body, scope);
      return;
    }
    const again = { label: e.module.label(), depth: scope.endings.length };
    e.nested(`${again.label}:`, () => sequence(e, node.body.slice(0, -1), { ...scope, again }));
    statement(e, last, scope);
  });
  e.b.contracts = contracts;
}

function sequence(e: Emitter, nodes: readonly Statement[], scope: Scope): void {
  let start = e.lines.length;
  for (const node of nodes) {
    statement(e, node, scope);
    if (e.b.waits(node) || outlineIfLong(e, start)) start = e.lines.length;
  }
}

function continuing(e: Emitter, node: Continuing, outer: Scope): void {
  scoped(e, node.body.body, outer, (scope) => {
    for (const child of node.body.body) statement(e, child, scope);
    if (node.breakIf) e.nested(`if(${decision(e, node, node.breakIf)})`, () => jump(e, scope.exit, scope));
  });
}

/** Begins an expression that is part of no other. The closures make a call that waits before all else in it. */
function fullExpression(e: Emitter, node: Expression, mayWait = false): Expression {
  if (mayBeUnsequenced(e.b, node)) throw new NotGenerated();
  e.sharesStorage = !e.b.waits(node);
  e.newSlots.clear();
  e.mayWait = mayWait ? (node.kind === "Assign" ? node.value : node) : undefined;
  return node;
}

function discard(e: Emitter, node: Expression): void {
  e.count();
  e.expression(fullExpression(e, node, true), false);
}

function declare(e: Emitter, node: Variable): void {
  const { b } = e;
  if (!b.slots.has(node)) return;
  e.count();
  const type = b.typeOf(node);
  const register = e.registers.get(node);
  const init = node.init && fullExpression(e, node.init, register !== undefined);
  if (register) {
    const start = e.lines.length;
    if (init) e.assignResult(type, register.parts, converted(e, init, type), start);
    else if (e.inSlots(type) && b.language.rules.variablesStartAtZero)
      for (const slot of register.parts) e.line(e.settingExact(slot, "0"));
    if (init && register.mask) e.line(`${register.mask}=-1`);
    return;
  }
  const block = e.blocks.get(node) as string;
  const isList = init?.kind === "InitList";
  const hasUnion = someWithin(type, (part) => part.kind === "record" && part.keyword === "union");
  if (isList && (hasUnion || namesItself(e, node))) throw new NotGenerated();
  const items = isList ? b.analysis.initialisedBy(init) : init ? [{ value: init, type, offset: 0 }] : [];
  if (isList && coversAll(items, sizeOf(type))) e.line(`${block}.readOnly=false`);
  else if (isList || b.language.rules.variablesStartAtZero) e.line(`${block}.zero()`);
  else unset(e, block);
  const padding = isList ? paddingOf(type) : [];
  if (padding.length > 0) e.line(e.call(markPadding, block, e.constant(padding)));
  for (const item of items)
    initialise(e, block, item.offset, item.type, item.value, converted(e, item.value, item.type));
  if (b.analysis.storageOf(node)?.const) e.line(`${block}.readOnly=true`);
}

/** Whether storing the items writes every byte. */
function coversAll(items: readonly Pick<Initialised, "offset" | "type">[], size: number): boolean {
  const written = (type: Type): number => (type.kind === "numeric" && type.lanes !== 3 ? sizeOf(type) : NaN);
  return items.reduce((end, { offset, type }) => (offset === end ? end + written(type) : NaN), 0) === size;
}

export function initialise(e: Emitter, block: string, offset: number, type: Type, node: Node, value: Parts): void {
  write(e, block, [regionOf(e, block), `${offset}`], type, e.b.operation(node, type), value);
}

export function returnFrom(e: Emitter, node: Expression | undefined, { endings }: Scope): void {
  const type = e.b.typeOf(e.b.owner);
  if (!node && type.kind !== "void") throw new NotGenerated();
  e.count();
  // The caller copies a struct at once.
  const value = node ? converted(e, fullExpression(e, node, true), type) : [];
  const parts = resultParts(e, type);
  if (parts) e.assign(type, parts, value);
  e.lines.push(...endings);
  e.control(parts || type.kind === "void" ? e.returning : `return ${value[0]};`);
}

function decision(e: Emitter, owner: Node, condition: Expression): string {
  e.b.statement = owner;
  e.count();
  return truthOf(e, fullExpression(e, condition));
}

function conditional(e: Emitter, node: If, scope: Scope): void {
  const { consequent, alternate } = node;
  const arms = (truth: string): void => {
    e.nested(`if(${truth})`, () => {
      statement(e, consequent, scope);
      if (alternate) e.count();
    });
    if (alternate) e.nested("else", () => statement(e, alternate, scope));
  };
  branch(e, node, () => decision(e, node, node.condition), arms);
}

function loop(e: Emitter, node: Loop, outer: Scope): void {
  const { b } = e;
  if (b.language.atomicSumOf?.(b.analysis, node)) throw new NotGenerated();
  const init = node.kind === "For" ? node.init : [];
  scoped(
    e,
    init,
    outer,
    (scope) => {
      for (const child of init) statement(e, child, scope);
      const [counter] = b.waits(node) ? e.variable(numeric("int")) : [];
      if (counter) {
        e.count();
        e.counters = [...e.counters, counter];
      }
      const [exit, again] = [0, 1].map(() => ({ label: e.module.label(), depth: scope.endings.length }));
      const test = (condition: Expression): void =>
        e.control(`if(!(${decision(e, node, condition)}))break ${exit.label};`);
      e.nested(`${exit.label}:for(;;)`, () => {
        if (node.kind !== "DoWhile" && node.condition) test(node.condition);
        const body = (): void => statement(e, node.body, { ...scope, exit, again });
        if (nodesOf(node.body).some(({ kind }) => kind === "Continue")) e.nested(`${again.label}:`, body);
        else body();
        b.statement = node;
        if (node.kind === "DoWhile") test(node.condition);
        if (node.kind === "For" && node.step) discard(e, node.step);
        if (counter) e.line(`${counter}++`);
        e.count();
        e.bailIf("run.steps>run.stepLimit");
      });
    },
    b.waits(node),
  );
}

function selection(e: Emitter, node: Switch, outer: Scope): void {
  const { b } = e;
  const { body } = node.body;
  const labelsIn = (parent: Node): number =>
    nodesOf(parent).filter((one) => one.kind === "CaseLabel" && b.ancestry(one).find(isSwitch) === node).length;
  if (labelsIn(node.body) !== body.filter(({ kind }) => kind === "CaseLabel").length) throw new NotGenerated();
  const own = b.typeOf(node.value);
  const type: Numeric = own.kind === "numeric" && sizeOf(own) >= 4 ? own : numeric("int");
  e.count();
  const [value] = converted(e, fullExpression(e, node.value), type);
  const { contracts } = b;
  scoped(e, body, outer, (scope) => {
    const exit = { label: e.module.label(), depth: scope.endings.length };
    e.nested(`${exit.label}:switch(${value})`, () => {
      const first = body.findIndex(({ kind }) => kind === "CaseLabel" || kind === "CaseClause");
      for (const child of first < 0 ? [] : body.slice(first)) {
        if (child.kind === "CaseLabel") e.control(child.value ? `case ${keyOf(e, child.value, type)}:` : "default:");
        else if (child.kind === "CaseClause") {
          e.control(
            child.values.map((own) => `case ${keyOf(e, own, type)}:`).join("") + (child.isDefault ? "default:" : ""),
          );
          statement(e, child.body, { ...scope, exit });
          jump(e, exit, scope);
        } else statement(e, child, { ...scope, exit });
      }
    });
  });
  b.contracts = contracts;
}

function isSwitch({ kind }: Node): boolean {
  return kind === "Switch";
}

function keyOf(e: Emitter, node: Expression, { element }: Numeric): string {
  const value = e.b.analysis.constantOf(node);
  if (value === undefined) throw new NotGenerated();
  return e.literal(element, converterOf(typeof value === "bigint" ? "long" : "int", element)(value));
}
