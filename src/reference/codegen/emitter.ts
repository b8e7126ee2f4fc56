// Writes the JavaScript of one function. The text holds only numbers, operators and names that are made up here: all
// else, such as a site or a built-in, is passed in as a constant.

import type { Expression, FunctionDeclaration, Variable } from "../../ir/tree.js";
import { isFloat, type Lane, type Numeric, numeric, SCALARS, type ScalarName, type Type } from "../../ir/types.js";
import { Slot } from "../bounds/intervals.js";
import type { Builder } from "../compile/builder.js";
import type { FloatMode } from "../numerics/error-model.js";
import { formatOf, isSubnormal } from "../numerics/floats.js";
import type { Site } from "../runtime/faults.js";
import { Frame } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";
import { narrowed, pointerAt } from "./accesses.js";
import * as affine from "./affine-slots.js";
import type { SlotOperations } from "./slot-operations.js";
import * as slots from "./slots.js";
import { knownFloat, knownLane, knownPointer, noteDenormal } from "./values.js";

/**
 * A value, as names and literals. A number or a vector has one for each lane, and an image or a sampler one in all. A
 * pointer, or a struct by its address, has a region and an offset, and then perhaps bounds within the region.
 */
export type Parts = readonly string[];

/** The statement that is being written has a construct that only the closures run. It becomes a bailout. */
export class NotGenerated extends Error {}

/**
 * How floats are computed. `nearest` makes the usual choices, in line once the run has noted that there are any.
 * `general` leaves each choice to the closures' operators. The others find bounds, and keep floats in
 * slots: `intervals` is fast, and `affine` takes the work-items for which those are too wide.
 */
export type FloatStyle = "nearest" | "general" | "intervals" | "affine";

/** What the functions of one kernel share. */
export interface Module {
  readonly style: FloatStyle;
  readonly floatMode: FloatMode;
  readonly onSlots: SlotOperations;
  /** Whether the launch leaves the local size to the driver. */
  readonly guessedGrid: boolean;
  /** Whether a pointer may outlive what it points to. */
  readonly keepsPointers: boolean;
  /** Those of the loads and stores. */
  readonly accessSites: Set<Site>;
  /** For a function's own variable. Labels, and what all functions share, start with other letters. */
  name(): string;
  label(): string;
  /** The name of a function with this code. */
  define(code: string): string;
  constant(value: unknown): string;
  /** A variable that is undefined at the start of each run. */
  runVariable(): string;
  /** A variable for what `beforeRead` gives, which `forget()` clears. */
  checkedRegion(): string;
  constantSlot(value: number): string;
  /** Where a function leaves this lane of its result. */
  resultSlot(lane: number): string;
  functionName(declaration: FunctionDeclaration): string;
  expression(e: Emitter, node: Expression, used: boolean): Parts;
}

export interface Register {
  readonly parts: Parts;
  /** For one that may be read before it is set: a bit for each lane that is. */
  readonly mask?: string;
}

/** A private object: the code for its Allocation and for the views of its bytes and its shadow. */
export interface Layout {
  readonly block: string;
  readonly view: string;
  readonly shadow: string;
  readonly size: number;
  readonly alignment: number;
}

export function isWide(element: ScalarName): boolean {
  return element === "long" || element === "ulong";
}

export function isAddress({ kind }: Type): boolean {
  return kind === "pointer" || kind === "array" || kind === "record";
}

export function partCount(type: Type): number {
  if (type.kind === "unknown") throw new NotGenerated();
  if (type.kind === "numeric") return type.lanes;
  return isAddress(type) ? 2 : Number(type.kind === "handle");
}

export class Emitter {
  readonly lines: string[] = [];
  readonly registers = new Map<Variable, Register>();
  /** The name of the Allocation of each variable in private memory. */
  readonly blocks = new Map<Variable, string>();
  /** By their regions, the writable private objects that the function names. Their layout is known in advance. */
  readonly layouts = new Map<string, Layout>();
  /** What runs once, at the start of the function. */
  readonly prologue: string[] = [];
  /** The counters of the open loops that hold a barrier. */
  counters: readonly string[] = [];
  /** How many barriers, and calls that wait, it has so far. */
  waitingCalls = 0;
  /** What ends the function, where it has no value to return. */
  returning = "return;";
  /** The code for the region of each private object that always has the same one. */
  readonly regions = new Map<string, string>();
  /** The one call of the present statement that may wait. */
  mayWait: Expression | undefined;
  /**
   * Whether the slots and blocks taken now are needed only until the next barrier, so that work-items can share them.
   * Each variable and each full expression sets it before it takes any.
   */
  sharesStorage = false;
  /** How many slots are in use: of those that work-items share, and of the `frame` that each has. */
  taken: Readonly<Record<"shared" | "own", number>>;
  frameEnd: number;
  private readonly sharedSlots: string[] = [];
  /** Those that the present full expression has taken. */
  readonly newSlots = new Set<string>();
  /** For each `if` around that may go either way, the variable that then holds the cause. */
  openCauses: readonly string[] = [];
  /** Whether the condition of the last of those is being written. */
  isInCondition = false;
  /** Those that no line counts yet. */
  pendingSteps = 0;

  /** A function that waits is a generator. Its own slots start at `frameStart` in the work-item's `frame`. */
  constructor(
    readonly module: Module,
    readonly b: Builder,
    readonly waits: boolean,
    frameStart = 0,
  ) {
    this.taken = { shared: 0, own: frameStart };
    this.frameEnd = frameStart;
  }

  expression(node: Expression, used = true): Parts {
    return this.module.expression(this, node, used);
  }

  constant(value: unknown): string {
    return this.module.constant(value);
  }

  call(callee: (...args: never[]) => unknown, ...args: readonly (string | number | boolean)[]): string {
    return `${this.constant(callee)}(${args.join()})`;
  }

  line(code: string): void {
    this.lines.push(`${code};`);
  }

  /** Counts the steps that the closures would. */
  count(steps = 1): void {
    this.pendingSteps += steps;
  }

  /** A line at which control may branch or join. */
  control(code: string): void {
    if (this.pendingSteps > 0) this.line(`run.steps+=${this.pendingSteps}`);
    this.pendingSteps = 0;
    this.lines.push(code);
  }

  nested(head: string, body: () => void): void {
    this.control(`${head}{`);
    body();
    this.control("}");
  }

  bailIf(condition: string): void {
    this.line(`if(${condition})throw bailout`);
  }

  temp(code: string): string {
    const name = this.module.name();
    this.line(`const ${name}=${code}`);
    return name;
  }

  get isAffine(): boolean {
    return this.module.style === "affine";
  }

  get onSlots(): SlotOperations {
    return this.module.onSlots;
  }

  get findsBounds(): boolean {
    return this.isAffine || this.module.style === "intervals";
  }

  inSlots(type: Type): boolean {
    return this.findsBounds && isFloat(type);
  }

  slot(): string {
    const slot = this.freeSlot();
    this.newSlots.add(slot);
    return slot;
  }

  private freeSlot(): string {
    const { shared, own } = this.taken;
    if (this.waits && !this.sharesStorage) {
      this.taken = { shared, own: own + 1 };
      this.frameEnd = Math.max(this.frameEnd, own + 1);
      return `frame[${own}]`;
    }
    this.taken = { shared: shared + 1, own };
    this.sharedSlots[shared] ??= this.constant(new Slot());
    return this.sharedSlots[shared];
  }

  variable(type: Type): Parts {
    return Array.from({ length: partCount(type) }, (_, index) => {
      if (this.inSlots(type)) return this.slot();
      const name = this.module.name();
      this.line(type.kind === "numeric" || index === 1 ? `let ${name}=0` : `let ${name}`);
      return name;
    });
  }

  assign(type: Type, to: Parts, value: Parts): void {
    const own = isAddress(type) ? this.escaped(value) : value;
    // As in `v = v.yx`.
    const from = own.some((part, index) => to.slice(0, index).includes(part)) ? this.copy(type, own) : own;
    to.forEach((part, index) => {
      if (part === from[index]) return;
      this.line(this.inSlots(type) ? this.call(this.onSlots.move, part, from[index]) : `${part}=${from[index]}`);
    });
  }

  /** The same for the last value of the statement that starts at this line. Its slots are renamed, to save moving them. */
  assignResult(type: Type, to: Parts, value: Parts, start: number): void {
    const { lines, newSlots } = this;
    // A slot is `g1` or `frame[1]`, and no other name ends like one.
    const pattern = (name: string): RegExp => new RegExp(`${name.replace("[", "\\[")}(?!\\d)`, "g");
    const renamed = value.map((part, lane) => {
      const isNew = this.inSlots(type) && newSlots.has(part) && value.indexOf(part) === value.lastIndexOf(part);
      if (!isNew || lines.slice(start).some((line) => pattern(to[lane]).test(line)) || value.includes(to[lane]))
        return part;
      for (let at = start; at < lines.length; at++) lines[at] = lines[at].replace(pattern(part), to[lane]);
      return to[lane];
    });
    this.assign(type, to, renamed);
  }

  copy(type: Type, value: Parts): Parts {
    if (!this.inSlots(type)) return value.map((part) => this.temp(part));
    const copies = value.map(() => this.slot());
    this.assign(type, copies, value);
    return copies;
  }

  /** A pointer whose region has its bounds. */
  escaped([region, offset, start, end]: Parts): Parts {
    return [start === undefined ? region : this.temp(this.call(narrowed, region, start, end)), offset];
  }

  literal(element: ScalarName, lane: Lane): string {
    const value = knownLane(lane);
    if (typeof value === "bigint") return `(${value}n)`;
    if (SCALARS[element].class === "float" && isSubnormal(value, element)) throw new NotGenerated();
    if (this.inSlots(numeric(element))) return this.module.constantSlot(value);
    return Object.is(value, -0) ? "(-0)" : `(${value})`;
  }

  /** A lane for an exact number. */
  exact(element: ScalarName, code: string): string {
    if (!this.inSlots(numeric(element))) return this.temp(code);
    const slot = this.slot();
    this.line(this.settingExact(slot, this.temp(code)));
    return slot;
  }

  /** `setExact` in line, since V8 soon stops inlining in a long function. */
  settingExact(slot: string, value: string): string {
    return `${slot}.value=${slot}.low=${slot}.high=${value},${slot}.fuseSite=${slot}.terms=0`;
  }

  /** The same for a float that may be denormal. */
  normal(element: ScalarName, code: string): string {
    const value = this.temp(code);
    const least = formatOf(element === "double" && this.findsBounds ? "float" : element).normal;
    const isDenormal = `abs(${value})<${least}&&${value}!==0`;
    if (this.module.style === "nearest") this.line(`if(${isDenormal})${this.call(noteDenormal, "run")}`);
    else this.bailIf(isDenormal);
    return this.inSlots(numeric(element)) ? this.exact(element, value) : value;
  }

  /** The code for a Frame that holds the temporaries of what the closures compute for one expression. */
  frame(): string {
    const create = (run: Run): Frame => new Frame(run, run.item, { index: -1, code: [], registers: 0, enter() {} });
    return `(${this.module.runVariable()}??=${this.call(create, "run")})`;
  }

  /** The code for a value in the closures' form. */
  boxed(type: Type, value: Parts): string {
    if (isAddress(type)) return this.call(pointerAt, ...this.escaped(value));
    if (type.kind !== "numeric") return value[0];
    const cells = value.map((lane) => {
      if (this.inSlots(type)) return this.call(this.onSlots.cellIn, "run", lane);
      return isWide(type.element) ? `BigInt(${lane})` : lane;
    });
    return type.lanes === 1 ? cells[0] : `[${cells}]`;
  }

  /** Takes a value from the closures' form. `operands` gives the slots that a lane is made from. */
  unboxed(type: Type, code: string, operands?: (lane: number) => Parts): Parts {
    const value = this.temp(isAddress(type) ? this.call(knownPointer, code) : code);
    if (isAddress(type)) return [value, this.temp(`${value}.offset`)];
    return Array.from({ length: partCount(type) }, (_, lane) => {
      if (type.kind !== "numeric") return value;
      const cell = type.lanes === 1 ? value : `${value}[${lane}]`;
      if (!this.inSlots(type)) return this.temp(this.known(type, cell));
      const slot = this.slot();
      if (this.isAffine) this.line(this.call(affine.setCell, "run", slot, cell));
      else this.line(this.call(slots.setCell, slot, cell, ...(operands ? [`[${operands(lane)}]`] : [])));
      return slot;
    });
  }

  /** The code for a lane that is not in a slot, from the code for a cell. */
  known(type: Numeric, cell: string): string {
    return isFloat(type) ? this.call(knownFloat, cell, formatOf(type.element).normal) : this.call(knownLane, cell);
  }

  /** The result of `fast` where the condition holds, and else that of `general`. */
  either(type: Type, condition: string, fast: () => Parts, general: () => Parts): Parts {
    if (condition === "true") return fast();
    if (condition === "false") return general();
    const result = this.variable(type);
    this.nested(`if(${condition})`, () => this.assign(type, result, fast()));
    this.nested("else", () => this.assign(type, result, general()));
    return result;
  }

  /** A lane that `fast` sets, unless the code that it gives is false. */
  slotBy(type: Numeric, fast: (slot: string) => string, general: () => Parts, slot = this.slot()): string {
    const { taken } = this;
    this.nested(`if(${fast(slot)}===false)`, () => this.assign(type, [slot], general()));
    this.taken = taken;
    return slot;
  }
}
