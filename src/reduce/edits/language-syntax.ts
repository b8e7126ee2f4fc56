import type { Block, Expression, FunctionDeclaration, Node, Program, TypeSyntax, Variable } from "../../ir/tree.js";
import type { Numeric, Type, Value } from "../../ir/types.js";
import type { NodeChange } from "./edit.js";
import type { PassContext } from "./pass-context.js";

/** How a language writes what the shared passes look for and put in. */
export interface LanguageSyntax {
  /** Whether a scalar converts by itself to the type that its context needs. */
  readonly convertsScalars: boolean;
  /** A value as source. Unless `exact`, the context converts it, so it needs no suffix or cast. */
  literal(value: Value, type: Numeric, exact: boolean): Expression;
  /** The simplest initialiser that gives an object of this type a value. */
  zero(type: Type): Expression;
  conversion(type: Numeric, operand: Expression): Expression;
  /** The result of a function that has none. */
  noResult(): TypeSyntax;
  /** A parameter as a local variable. */
  local(param: Variable, init: Expression): Variable;
  /** Clears away what edits leave behind in this language alone. */
  normalize(node: Node): Node;
  /** The build options, less those that this program may no longer have. */
  fitOptions?(options: string, program: Program): string;
  readonly buffers: BufferSyntax;
  isBarrier(callee: string): boolean;
  /** Whether the expression's value differs between drivers. */
  isDriverDefined(node: Node): boolean;
  /** Whether the built-in asks about the launch, along the axis that it is given. */
  isLaunchQuery(callee: string): boolean;
  /** Whether the built-in has one signature, to which its arguments convert. */
  convertsArguments(callee: string): boolean;
}

/** A buffer that an edit adds, with an element of this type for each of so many work-items. */
export interface NewBuffer {
  readonly name: string;
  readonly type: Numeric;
  readonly items: number;
}

export interface StoredValue {
  readonly value: Expression;
  /** A scalar type for a vector means its first component, and needs a value with no side effect. */
  readonly type: Numeric;
}

/** An array in a struct, which gets a value's last result in each work-item. */
export interface Slot extends StoredValue {
  readonly length: number;
}

/** What is left of the kernel in a slice. */
export interface SlicedKernel {
  readonly params: readonly Variable[];
  readonly body: Block;
  readonly buffers: readonly NewBuffer[];
  /** One work-item runs it. */
  readonly isAlone: boolean;
}

/** How a kernel gets new buffers. They come before its other arguments, and so are the first to be compared. */
export interface BufferSyntax {
  ownElement(context: PassContext, buffer: NewBuffer): Expression;
  /** Declares the buffer so that this function can use it. */
  declare(context: PassContext, buffer: NewBuffer, user: FunctionDeclaration): NodeChange[];
  /** Makes the value's statement store it too. */
  store(context: PassContext, value: Expression, buffer: NewBuffer): NodeChange[];
  /** Stores the values in a buffer that holds one struct of their slots. */
  storeInSlots(context: PassContext, name: string, slots: readonly Slot[]): NodeChange[];
  /** The new kernel, and the changes outside it. */
  kernelOf(
    context: PassContext,
    kernel: FunctionDeclaration,
    slice: SlicedKernel,
  ): { kernel: FunctionDeclaration; changes: NodeChange[] };
}
