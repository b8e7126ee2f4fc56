import type { Analysis } from "../../ir/analysis.js";
import type { Block, Expression, FunctionDeclaration, Node, Place, Variable } from "../../ir/tree.js";
import type { Type } from "../../ir/types.js";
import { childrenOf, isLoop, nodesOf } from "../../ir/walk.js";
import type { LanguageRuntime } from "../language-runtime.js";
import { quote, type Site, unsupported } from "../runtime/faults.js";
import type { Evaluate, Instruction } from "../runtime/frame.js";
import type { JumpContext } from "./statements.js";
import type { CompiledUnit, SiteTraits } from "./unit.js";

/** The index of an instruction, known once the label is placed. */
export interface JumpLabel {
  at: number;
}

export type VariableSlot = { readonly register: number } | { readonly block: number };

/** Expressions and statements hold each other, so their compilers are passed in rather than imported. */
interface RecursiveCompilers {
  expression(b: Builder, node: Expression, used: boolean): Evaluate;
  block(b: Builder, node: Block, around: JumpContext, compileLast?: () => void): void;
}

/** The state of the compilation of one function. */
export class Builder {
  readonly analysis: Analysis;
  readonly language: LanguageRuntime;
  readonly code: Instruction[] = [];
  readonly slots = new Map<Variable, VariableSlot>();
  /** The instructions of each statement that branches. */
  readonly spans = new Map<Node, { readonly start: number; readonly end: JumpLabel }>();
  /** Registers that count the iterations of loops with a barrier: all of them, and those of the open loops. */
  readonly counters: number[] = [];
  openCounters: readonly number[] = [];
  registers = 0;
  blocks = 0;
  statement: Node;
  around: JumpContext = { scopes: [], labels: new Map() };
  contracts = true;
  /** The accesses of the present expression are logged, since some may be unsequenced. */
  sequencing = false;
  private readonly mayWait: boolean;
  private readonly mayJump: boolean;
  private parents: Map<Node, Node> | undefined;
  private at: Place;

  constructor(
    readonly unit: CompiledUnit,
    readonly owner: FunctionDeclaration | Variable,
    readonly compilers: RecursiveCompilers,
  ) {
    this.analysis = unit.analysis;
    this.language = unit.language;
    this.statement = owner;
    this.at = owner.at ?? { file: "kernel.cl", line: 1 };
    this.mayWait = owner.kind === "Function" && unit.waits(owner);
    this.mayJump = nodesOf(owner).some((node) => node.kind === "StatementExpression" && holdsJumps(node));
  }

  /** `used` is false where the value is thrown away. */
  expression(node: Expression, used = true): Evaluate {
    return this.compilers.expression(this, node, used);
  }

  quote(node: Node): string {
    return quote(node, this.language.print);
  }

  /** Undefined for a variable in memory. */
  registerOf(variable: Variable | undefined): number | undefined {
    const slot = variable && this.slots.get(variable);
    return slot && "register" in slot ? slot.register : undefined;
  }

  typeOf(node: Node): Type {
    return this.analysis.typeOf(node);
  }

  /** A node that an edit made has no place, and takes the last one seen. */
  site(node: Node, traits: SiteTraits = {}): Site {
    this.at = node.at ?? this.statement.at ?? this.at;
    return this.unit.site(node, this.at, this.statement, traits);
  }

  /** The site of an operation on values of this type. */
  operation(node: Node, type: Type): Site {
    return this.site(node, { scalar: type.kind !== "numeric" || type.lanes === 1 });
  }

  /** What we cannot run matters only if it is reached. */
  unsupported(node: Node, what?: string): Evaluate<never> {
    const site = this.site(node);
    return () => {
      throw unsupported(site, what);
    };
  }

  waits(node: Node): boolean {
    return this.mayWait && this.unit.waits(node);
  }

  /** Whether an expression needs instructions of its own, since it may wait or jump. */
  interrupts(node: Node): boolean {
    return this.waits(node) || (this.mayJump && holdsJumps(node));
  }

  parentOf(node: Node): Node | undefined {
    this.parents ??= new Map(
      nodesOf(this.owner).flatMap((parent) => childrenOf(parent).map((child) => [child, parent] as const)),
    );
    return this.parents.get(node);
  }

  /** The node and those around it, innermost first. */
  ancestry(node: Node): Node[] {
    const line: Node[] = [];
    for (let at: Node | undefined = node; at; at = this.parentOf(at)) line.push(at);
    return line;
  }

  emit(action: Evaluate<unknown>): void {
    const next = this.code.length + 1;
    this.code.push((frame) => {
      action(frame);
      return next;
    });
  }

  /** Emits book-keeping, which costs no step. */
  emitUncounted(action: Evaluate<unknown>): void {
    this.emit((frame) => {
      frame.run.steps--;
      action(frame);
    });
  }

  label(): JumpLabel {
    return { at: Infinity };
  }

  place(label = this.label()): JumpLabel {
    label.at = this.code.length;
    return label;
  }

  jump(label: JumpLabel): void {
    this.code.push(() => label.at);
  }

  /** Where operands are evaluated in order, this one must come before the instructions of those after it. */
  before<T>(later: readonly Node[], value: Evaluate<T>): Evaluate<T> {
    const mustSave = this.language.rules.evaluatesLeftToRight && later.some((node) => this.interrupts(node));
    return mustSave ? (this.save(value as Evaluate) as Evaluate<T>) : value;
  }

  /** Whether a value of the type is the address of a copy of it. */
  isAggregate({ kind }: Type): boolean {
    return kind === "record" || (kind === "array" && this.language.rules.arraysAreValues);
  }

  /** Evaluates now, by an instruction of its own, and gives the value later. */
  save(value: Evaluate, register = this.registers++): Evaluate {
    this.emit((frame) => {
      frame.registers[register] = value(frame);
    });
    return (frame) => frame.registers[register];
  }
}

/** Whether control may leave the node, or enter it, other than at its ends. */
function holdsJumps(node: Node, bound: readonly string[] = []): boolean {
  if (/^(Return|Goto|Label|Break|Continue|CaseLabel)$/.test(node.kind)) return !bound.includes(node.kind);
  const own = isLoop(node) ? ["Break", "Continue"] : node.kind === "Switch" ? ["Break", "CaseLabel"] : [];
  return childrenOf(node).some((child) => holdsJumps(child, [...bound, ...own]));
}
