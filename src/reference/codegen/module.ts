// Generates JavaScript for a kernel and the functions that it calls.
import type { Expression, FunctionDeclaration, Variable } from "../../ir/tree.js";
import { nodesOf } from "../../ir/walk.js";
import { Slot } from "../bounds/intervals.js";
import { wholeOf } from "../compile/addresses.js";
import { builderOf, isRestrict } from "../compile/functions.js";
import type { CompiledUnit } from "../compile/unit.js";
import { variableOf } from "../compile/variables.js";
import type { FloatMode } from "../numerics/error-model.js";
import { TO_INTEGRAL } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import type { RuntimeValue } from "../runtime/values.js";
import { enterRestricted } from "./accesses.js";
import { Emitter, type FloatStyle, isAddress, type Module, NotGenerated, type Parts, partCount } from "./emitter.js";
import { expression } from "./expressions.js";
import { hasPointers, privateBlock } from "./load-store.js";
import { setExact } from "./slots.js";
import { initialise, returnFrom, statement } from "./statements.js";

/** Runs a work-item. If the kernel waits, it gives a generator, which yields a path hash at each barrier. */
export type Entry = (item: number) => Generator<number, void> | undefined;

/** The names that all generated code has. */
const PRELUDE = `"use strict";
const {fround,imul,trunc,floor,ceil,min,max,abs}=Math,floats=new Float64Array(16),results=new Array(16).fill(null);
let run,seen;`;

/** For all work-items of a group. */
const MOST_FRAME_SLOTS = 1 << 17;

export class GeneratedKernel implements Module {
  readonly accessSites = new Set<Site>();
  readonly expression = expression;
  private names = 0;
  private readonly constants = new Map<unknown, string>();
  private readonly runVariables = [this.name()];
  private readonly functions = new Map<FunctionDeclaration, string>();
  private readonly constantSlots: Slot[] = [];
  private readonly resultSlots: Slot[] = [];
  private frameSlots = 0;
  private readonly start: (run: Run, args: readonly RuntimeValue[]) => Entry;

  constructor(
    private readonly unit: CompiledUnit,
    kernel: FunctionDeclaration,
    readonly style: FloatStyle,
    readonly floatMode: FloatMode,
    readonly guessedGrid: boolean,
  ) {
    const binder = new Emitter(this, builderOf(unit, kernel), false);
    const args = kernel.params.flatMap((param, index) => binder.unboxed(binder.b.typeOf(param), `args[${index}]`));
    const name = this.functionName(kernel);
    const functions: string[] = [];
    for (const [declaration, own] of this.functions) functions.push(this.generate(declaration, own));
    const newFrame = this.constant(() => Array.from({ length: this.frameSlots }, () => new Slot()));
    const context = unit.waits(kernel) ? [`${this.constant([])}[item]??=${newFrame}()`, 0, 0] : [];
    const starter = unit.starterOf(kernel);
    const start = starter && this.constant(starter);
    const source = [
      PRELUDE,
      ...[...this.constants.values()].map((constant, index) => `const ${constant}=constants[${index}];`),
      `let ${this.runVariables};`,
      ...functions,
      `return(own,args)=>{run=own;seen=run.choices.seen;${this.runVariables.join("=")}=undefined;`,
      ...(start ? [`return item=>{const args=${start}(run);`, ...binder.lines] : [...binder.lines, "return item=>{"]),
      `return ${name}(${[...context, ...args]});};};`,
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

  private generate(declaration: FunctionDeclaration, name: string): string {
    const waits = this.unit.waits(declaration);
    const e = new Emitter(this, builderOf(this.unit, declaration), waits, this.frameSlots);
    const head = `const ${name}=function${waits ? "*" : ""}`;
    try {
      const params = functionBody(e, declaration);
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

/** Gives the names of the parameters. */
function functionBody(e: Emitter, declaration: FunctionDeclaration): Parts {
  const { b } = e;
  const endings: string[] = [];
  const names = declaration.params.flatMap((param) => {
    const type = b.typeOf(param);
    const parts = Array.from({ length: partCount(type) }, () => e.module.name());
    if (isRestrict(param) && isAddress(type) && !declaration.specifiers.includes("kernel"))
      endings.push(`${e.temp(e.call(enterRestricted, "run", parts[0]))}.restrictedCalls--;`);
    if (b.registerOf(param) !== undefined) {
      // A slot is the caller's.
      e.registers.set(param, { parts: e.inSlots(type) && isChanged(e, param) ? e.copy(type, parts) : parts });
      return parts;
    }
    const block = privateBlock(e, param, type);
    e.blocks.set(param, block);
    initialise(e, block, 0, type, param, parts);
    e.line(`${block}.readOnly=${b.analysis.storageOf(param)?.const === true}`);
    if (hasPointers(b, param)) endings.push(`${block}.endPointers();`);
    return parts;
  });
  // Calls without loops can take many steps too.
  if (b.unit.callsIn(declaration).some((call) => b.unit.calleeOf(call))) e.bailIf("run.steps>run.stepLimit");
  if (declaration.body) statement(e, declaration.body, { endings });
  if (b.typeOf(declaration).kind === "void") returnFrom(e, undefined, { endings });
  else e.line("throw bailout");
  return names;
}
