import type {
  Assign,
  Binary,
  Call,
  Enumerator,
  EnumType,
  Expression,
  Field,
  FunctionDeclaration,
  InitList,
  Label,
  Node,
  Place,
  Program,
  RecordType,
  Typedef,
  Variable,
} from "./tree.js";
import type { Constant, Lane, Storage, Type } from "./types.js";

/** What the meaning of a program depends on, beside its text. */
export interface Dialect {
  /** 120, 200 or 300, from `-cl-std`. WGSL has one version, 100. */
  readonly version: number;
  readonly addressBits: 32 | 64;
  /** Whether `0.1` is a double. */
  readonly doubleLiterals: boolean;
  /** The values of WGSL's `override` constants, by name or by `@id`. In build options they are `-DNAME=VALUE`. */
  readonly overrides?: Readonly<Record<string, number>>;
}

export type Declaration = Variable | FunctionDeclaration | Typedef | Field | Enumerator | Label | RecordType | EnumType;

/** The overload that a call of a built-in resolves to. Arguments convert to `params`. */
export interface Overload {
  readonly name: string;
  readonly params: readonly Type[];
  readonly result: Type;
}

/** One value of an initialiser list, and where it goes in the object. The rest of the object is zero. */
export interface Initialised {
  readonly value: Expression;
  readonly type: Type;
  readonly offset: number;
}

/** A variable that gets its argument by `@group` and `@binding`. */
export interface Resource {
  readonly variable: Variable;
  readonly group: number;
  readonly binding: number;
  /** Whether the kernel, or a function that it calls, names it. */
  readonly used: boolean;
}

export interface Problem {
  /**
   * `error`: no compiler accepts it. `warning`: it builds, but a vendor could reject a bug report for it.
   * `unknown`: we do not understand it, and it may well be right.
   */
  readonly severity: "error" | "warning" | "unknown";
  /** For a warning, clang's name for it, such as `uninitialized`. */
  readonly code: string;
  readonly message: string;
  readonly at?: Place;
}

/** The names and types of one Program, by node identity. No node may stand in the tree twice. */
export interface Analysis {
  readonly program: Program;
  readonly dialect: Dialect;
  readonly problems: readonly Problem[];
  /**
   * The type of an expression before any conversion or array decay; of a variable, field, typedef or written type;
   * or of a function's result. An array parameter has its pointer type.
   */
  typeOf(node: Node): Type;
  /** Defined for a variable and for an expression that is an lvalue. */
  storageOf(node: Node): Storage | undefined;
  /** The type that both operands of an operator convert to. For a shift, that of the left one. */
  operandTypeOf(node: Binary | Assign): Type;
  /**
   * What a Name, Call, Member, Designated, Goto, or a use of a typedef or tag refers to. For a function with a
   * prototype, the definition. Undefined for swizzles, built-ins and what is unknown.
   */
  declarationOf(node: Node): Declaration | undefined;
  usesOf(declaration: Declaration): readonly Node[];
  /** The variables whose names stand in an opaque node. */
  mentionedBy(node: Node): readonly Variable[];
  overloadOf(call: Call): Overload | undefined;
  /** The lanes that a swizzle selects. */
  swizzleOf(node: Node): readonly number[] | undefined;
  /** The value of a literal, an enumerator, a standard constant, a Query or an integer constant expression. */
  constantOf(node: Node): Lane | undefined;
  /** For an outermost list, its values with braces and designators resolved. */
  initialisedBy(list: InitList): readonly Initialised[];
  /**
   * The value of a WGSL const-expression or override-expression, or of a variable that is one, in the type that `typeOf`
   * gives. Where the context makes an abstract expression concrete, that is the concrete type, and only its parts stay
   * abstract.
   */
  foldedOf?(node: Node): Constant | undefined;
  /** The module's resources. Absent in a language whose kernels get their arguments as parameters. */
  resourcesOf?(kernel: FunctionDeclaration): readonly Resource[];
  /** The three sizes of `@workgroup_size`. Undefined if one has no value. */
  groupSizeOf?(kernel: FunctionDeclaration): readonly number[] | undefined;
  /** The errors of creating this kernel's pipeline. `problems` holds only those that all kernels share. */
  pipelineErrorsOf?(kernel: FunctionDeclaration): readonly Problem[];
}
