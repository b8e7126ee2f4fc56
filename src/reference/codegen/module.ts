// Generates JavaScript for a kernel and the functions that it calls.
import type { Expression, FunctionDeclaration, Node, Variable } from "../../ir/tree.js";
import type { Lane, Type } from "../../ir/types.js";
import { nodesOf } from "../../ir/walk.js";
import { Slot } from "../bounds/intervals.js";
import { wholeOf } from "../compile/addresses.js";
import { builderOf, isRestrict } from "../compile/functions.js";
import type { CompiledUnit } from "../compile/unit.js";
import { holdsPointer } from "../compile/unknown-writes.js";
import { variableOf } from "../compile/variables.js";
import type { FloatMode } from "../numerics/error-model.js";
import { TO_INTEGRAL } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import type { FatPointer, RuntimeValue } from "../runtime/values.js";
import { enterRestricted } from "./accesses.js";
import { Emitter, type FloatStyle, isAddress, type Module, NotGenerated, type Parts, partCount } from "./emitter.js";
import { expression } from "./expressions.js";
import { hasPointers, privateBlock } from "./load-store.js";
import { setExact } from "./slots.js";
import { initialise, returnFrom, statement } from "./statements.js";

export interface Entry {
  /** Runs a work-item. If the kernel waits, it gives a generator, which yields a path hash at each barrier. */
  start(item: number): Generator<number, void> | undefined;
  /** Call it after a barrier, and after other code has run. */
  forget(): void;
}

/** The names that all generated code has. */
const PRELUDE = `"use strict";
const {fround,imul,trunc,floor,ceil,min,max,abs}=Math,floats=new Float64Array(16),results=new Array(16).fill(null);
var run,seen;`;

/** For all work-items of a group. */
const MOST_FRAME_SLOTS = 1 << 17;

export class GeneratedKernel implements Module {
  readonly accessSites = new Set<Site>();
  readonly expression = expression;
  readonly keepsPointers: boolean;
  private names = 0;
  private readonly constants = new Map<unknown, string>();
  private readonly runVariables = [this.name()];
  private readonly checkedRegions = [this.name()];
  private readonly functions = new Map<FunctionDeclaration, string>();
  private readonly constantSlots: Slot[] = [];
  private readonly resultSlots: Slot[] = [];
  private frameSlots = 0;
  private readonly start: (run: Run, args: readonly RuntimeValue[]) => Entry;

  constructor(
    private readonly unit: CompiledUnit,
    kernel: FunctionDeclaration,
    /** Those of any run, since all have the same numbers. */
    values: readonly RuntimeValue[],
    readonly style: FloatStyle,
    readonly floatMode: FloatMode,
    readonly guessedGrid: boolean,
  ) {
    this.keepsPointers = unit
      .functionsOf(kernel)
      .flatMap(nodesOf)
      .some((node) => keepsPointer(unit, node));
    const binder = new Emitter(this, builderOf(unit, kernel), false);
    const starter = unit.starterOf(kernel);
    const args = kernel.params.map((param, index) => {
      const [type, code] = [binder.b.typeOf(param), `args[${index}]`];
      return starter ? binder.unboxed(type, code) : argumentParts(binder, type, values[index], code);
    });
    const name = this.functionName(kernel);
    const functions: string[] = [];
    for (const [declaration, own] of this.functions)
      functions.push(this.generate(declaration, own, declaration === kernel && !starter ? args : undefined));
    const newFrame = this.constant(() => Array.from({ length: this.frameSlots }, () => new Slot()));
    const context = unit.waits(kernel) ? [`${this.constant([])}[item]??=${newFrame}()`, 0, 0] : [];
    const binding = binder.lines.join("\n");
    const start = starter
      ? `return{forget,start(item){const args=${this.constant(starter)}(run);${binding}return ${name}(${[...context, ...args.flat()]})}}`
      : `${binding}return{forget,start:item=>${name}(${context})}`;
    const source = [
      PRELUDE,
      ...[...this.constants.values()].map((constant, index) => `const ${constant}=constants[${index}];`),
      `var ${[...this.runVariables, ...this.checkedRegions]};`,
      `const forget=()=>{${this.checkedRegions.join("=")}=undefined};`,
      ...functions,
      `return(own,args)=>{run=own;seen=run.choices.seen;${this.runVariables.join("=")}=undefined;${start}};`,
    ].join("\n");
    const define = new Function("constants", "bailout", "rint", source);
    this.start = define([...this.constants.keys()], BAILOUT, TO_INTEGRAL.rte);
  }

  /** Bails out for arguments that it cannot take. `items` is the size of a work-group. */
  bind(run: Run, args: readonly RuntimeValue[], items: number): Entry {
    if (items * this.frameSlots > MOST_FRAME_SLOTS) throw BAILOUT;
    return this.start(run, args);
  }

  name(): string {
    return `v${this.names++}`;
  }

  constant(value: unknown): string {
    const name = this.constants.get(value) ?? this.name();
    this.constants.set(value, name);
    return name;
  }

  runVariable(): string {
    const name = this.name();
    this.runVariables.push(name);
    return name;
  }

  checkedRegion(): string {
    const name = this.name();
    this.checkedRegions.push(name);
    return name;
  }

  constantSlot(value: number): string {
    const known = this.constantSlots.find((other) => Object.is(other.value, value));
    const slot = known ?? new Slot();
    setExact(slot, value);
    if (!known) this.constantSlots.push(slot);
    return this.constant(slot);
  }

  resultSlot(lane: number): string {
    this.resultSlots[lane] ??= new Slot();
    return this.constant(this.resultSlots[lane]);
  }

  functionName(declaration: FunctionDeclaration): string {
    const name = this.functions.get(declaration) ?? this.name();
    this.functions.set(declaration, name);
    return name;
  }

  private generate(declaration: FunctionDeclaration, name: string, given?: readonly Parts[]): string {
    const waits = this.unit.waits(declaration);
    const e = new Emitter(this, builderOf(this.unit, declaration), waits, this.frameSlots);
    const head = `const ${name}=function${waits ? "*" : ""}`;
    try {
      const params = functionBody(e, declaration, given);
      this.frameSlots = e.frameEnd;
      const context = waits ? ["frame", "depth", "path"] : [];
      return `${head}(${[...context, ...params]}){\n${[...e.prologue, ...e.lines].join("\n")}\n};`;
    } catch (error) {
      if (!(error instanceof NotGenerated)) throw error;
      return `${head}(){throw bailout};`;
    }
  }
}

function isChanged({ b }: Emitter, variable: Variable): boolean {
  const rootOf = (node: Expression): Expression => {
    const whole = wholeOf(b, node);
    return whole ? rootOf(whole) : node;
  };
  return nodesOf(b.owner).some(
    (node) => (node.kind === "Assign" || node.kind === "Update") && variableOf(b, rootOf(node.target)) === variable,
  );
}

/** The parts of a kernel's argument: literals, or variables that `binder` sets for each run. */
function argumentParts(binder: Emitter, type: Type, value: RuntimeValue, code: string): Parts {
  if (type.kind === "numeric") return ([value].flat() as Lane[]).map((lane) => binder.literal(type.element, lane));
  const name = binder.module.runVariable();
  binder.line(`${name}=${binder.unboxed(type, code)[0]}`);
  return isAddress(type) ? [name, `${(value as FatPointer).offset}`] : [name];
}

/** A pointer can dangle only if it is assigned, returned or kept in memory. */
function keepsPointer({ analysis }: CompiledUnit, node: Node): boolean {
  if (node.kind === "Variable") return analysis.typeOf(node).kind !== "pointer" && holdsPointer(analysis.typeOf(node));
  if (node.kind === "Unary") return node.operator === "&" && holdsPointer(analysis.typeOf(node.operand));
  return (
    (node.kind === "Function" || (node.kind === "Assign" && !node.operator)) &&
    holdsPointer(analysis.typeOf(node.kind === "Assign" ? node.target : node))
  );
}

/** Gives the names of the parameters. There are none if their values are `given`. */
function functionBody(e: Emitter, declaration: FunctionDeclaration, given?: readonly Parts[]): Parts {
  const { b } = e;
  const endings: string[] = [];
  const names = declaration.params.flatMap((param, index) => {
    const type = b.typeOf(param);
    const parts = given?.[index] ?? Array.from({ length: partCount(type) }, () => e.module.name());
    if (isRestrict(param) && isAddress(type) && !declaration.specifiers.includes("kernel"))
      endings.push(`${e.temp(e.call(enterRestricted, "run", parts[0]))}.restrictedCalls--;`);
    if (b.registerOf(param) !== undefined) {
      // A slot is the caller's.
      const own = (given || e.inSlots(type)) && isChanged(e, param) ? e.variable(type) : parts;
      if (own !== parts) e.assign(type, own, parts);
      e.registers.set(param, { parts: own });
      return parts;
    }
    const block = privateBlock(e, param, type);
    e.blocks.set(param, block);
    initialise(e, block, 0, type, param, parts);
    e.line(`${block}.readOnly=${b.analysis.storageOf(param)?.const === true}`);
    if (hasPointers(e, param)) endings.push(`${block}.endPointers();`);
    return parts;
  });
  // Calls without loops can take many steps too.
  if (b.unit.callsIn(declaration).some((call) => b.unit.calleeOf(call))) e.bailIf("run.steps>run.stepLimit");
  if (declaration.body) statement(e, declaration.body, { endings });
  if (b.typeOf(declaration).kind === "void") returnFrom(e, undefined, { endings });
  else e.line("throw bailout");
  return given ? [] : names;
}
