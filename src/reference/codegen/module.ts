// Generates JavaScript for a kernel and the functions that it calls.
import type { FunctionDeclaration, Node } from "../../ir/tree.js";
import { nodesOf } from "../../ir/walk.js";
import { Slot } from "../bounds/intervals.js";
import { builderOf } from "../compile/functions.js";
import type { CompiledUnit } from "../compile/unit.js";
import { holdsPointer } from "../compile/unknown-writes.js";
import type { FloatMode } from "../numerics/error-model.js";
import { TO_INTEGRAL } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { BAILOUT } from "../runtime/journal.js";
import type { Run } from "../runtime/run.js";
import type { RuntimeValue } from "../runtime/values.js";
import { Emitter, type FloatStyle, type Module, NotGenerated, type Parts } from "./emitter.js";
import { expression } from "./expressions.js";
import { argumentParts, functionCode, kernelCode } from "./functions.js";
import { type SlotOperations, slotOperations } from "./slot-operations.js";
import { setExact } from "./slots.js";

/** Runs a work-item of each group in turn. It yields a path hash at each barrier, and nothing at the end. */
export type WaitingKernel = Generator<number | undefined, void>;

export type Entry = {
  /** Call it after a barrier, and after other code has run. */
  forget(): void;
} & ({ readonly waits: false; kernel(): void } | { readonly waits: true; kernel(): WaitingKernel });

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
  readonly onSlots: SlotOperations;
  private names = 0;
  private readonly constants = new Map<unknown, string>();
  private readonly runVariables = [this.sharedName()];
  private readonly checkedRegions = [this.sharedName()];
  private readonly functions = new Map<FunctionDeclaration, string>();
  private readonly definitions: string[] = [];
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
    this.onSlots = slotOperations(style === "affine", floatMode);
    this.keepsPointers = unit
      .functionsOf(kernel)
      .flatMap(nodesOf)
      .some((node) => keepsPointer(unit, node));
    const binder = new Emitter(this, builderOf(unit, kernel), false);
    const starter = unit.starterOf(kernel);
    const argumentsIn = (e: Emitter): Parts[] => {
      const args = starter ? e.temp(e.call(starter, "run")) : "args";
      return kernel.params.map((param, index) => {
        const [type, code] = [e.b.typeOf(param), `${args}[${index}]`];
        return starter ? e.unboxed(type, code) : argumentParts(binder, type, values[index], code);
      });
    };
    const newFrame = (): Slot[] => Array.from({ length: this.frameSlots }, () => new Slot());
    const frame = `${this.constant([])}[run.item.index]??=${binder.call(newFrame)}`;
    const functions = [this.generate(kernel, "kernel", (e) => kernelCode(e, kernel, argumentsIn(e), frame))];
    for (const [declaration, name] of this.functions)
      functions.push(this.generate(declaration, name, (e) => functionCode(e, declaration)));
    const source = [
      PRELUDE,
      ...[...this.constants.values()].map((constant, index) => `const ${constant}=constants[${index}];`),
      `var ${[...this.runVariables, ...this.checkedRegions]};`,
      `const forget=()=>{${this.checkedRegions.join("=")}=undefined};`,
      ...this.definitions,
      ...functions,
      `return(own,args)=>{run=own;seen=run.choices.seen;${this.runVariables.join("=")}=undefined;`,
      ...binder.lines,
      `return{forget,kernel,waits:${unit.waits(kernel)}}};`,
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

  label(): string {
    return `l${this.names++}`;
  }

  define(code: string): string {
    const name = this.sharedName();
    this.definitions.push(`const ${name}=${code};`);
    return name;
  }

  constant(value: unknown): string {
    const name = this.constants.get(value) ?? this.sharedName();
    this.constants.set(value, name);
    return name;
  }

  runVariable(): string {
    const name = this.sharedName();
    this.runVariables.push(name);
    return name;
  }

  checkedRegion(): string {
    const name = this.sharedName();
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
    const name = this.functions.get(declaration) ?? this.sharedName();
    this.functions.set(declaration, name);
    return name;
  }

  private sharedName(): string {
    return `g${this.names++}`;
  }

  private generate(declaration: FunctionDeclaration, name: string, write: (e: Emitter) => string): string {
    const waits = this.unit.waits(declaration);
    const e = new Emitter(this, builderOf(this.unit, declaration), waits, this.frameSlots);
    const head = `const ${name}=function${waits ? "*" : ""}`;
    try {
      const code = write(e);
      this.frameSlots = e.frameEnd;
      return `${head}${code};`;
    } catch (error) {
      if (!(error instanceof NotGenerated)) throw error;
      return `${head}(){throw bailout};`;
    }
  }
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
