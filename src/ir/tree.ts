// The syntax tree: immutable plain data, so that it can cross to a worker thread.
// It holds no parentheses or optional braces. The printer adds those that are needed.

/** A line of the user's source. Code from a macro has the place where the macro was used. */
export interface Place {
  readonly file: string;
  readonly line: number;
}

type Syntax<Kind extends string, Fields = unknown> = Readonly<
  {
    kind: Kind;
    at?: Place;
    /** Follows a `// clshrink: keep` comment. Set on statements and declarations. */
    keep?: true;
    /** Given by the reducer, to know a node again in a later copy of the tree. */
    id?: number;
  } & Fields
>;

export type Program = Syntax<"Program", { body: readonly TopLevel[] }>;
export type TopLevel = FunctionDeclaration | Variable | Typedef | TypeDeclaration | Pragma | Assertion | Opaque;

/** Written without underscores, whichever way the source has them. WGSL has none, and its `@compute` is `kernel`. */
export const QUALIFIERS = [
  "global",
  "local",
  "constant",
  "private",
  "generic",
  "read_only",
  "write_only",
  "read_write",
  "const",
  "volatile",
  "restrict",
] as const;
export const SPECIFIERS = ["kernel", "static", "extern", "inline"] as const;
export type Qualifier = (typeof QUALIFIERS)[number];
export type Specifier = (typeof SPECIFIERS)[number];

/** One entry of `__attribute__((...))`, or WGSL's `@name(...)`. */
export type Attribute = Syntax<"Attribute", { name: string; args: readonly Expression[] }>;

type Qualified = { qualifiers: readonly Qualifier[] };
type Attributed = { attributes: readonly Attribute[] };
/** WGSL's attributes on a statement, which can only filter diagnostics. They are no children of it. */
type Filtered = { filters?: readonly Attribute[] };
/** WGSL's `<...>`. A word in it is a NamedType if its position asks for a type, else a Name, such as `read_write`. */
type Templated = { template?: readonly (TypeSyntax | Expression)[] };

/**
 * A built-in type by its name (`uint`, `float4`, `vec3<f32>`, `ptr<function, i32>`), a typedef, a WGSL struct, or
 * `__typeof__` with its operand. The name is empty where WGSL leaves a type out: an inferred one, or no result.
 */
export type NamedType = Syntax<"NamedType", Qualified & Templated & { name: string; operand?: Expression }>;
/** Defines the type if it has `fields`, else refers to it. */
export type RecordType = Syntax<
  "RecordType",
  Qualified & Attributed & { keyword: "struct" | "union"; tag?: string; fields?: readonly Field[] }
>;
export type EnumType = Syntax<"EnumType", Qualified & { tag?: string; members?: readonly Enumerator[] }>;
/** `qualifiers` are the pointer's own, written after the `*`. */
export type PointerType = Syntax<"PointerType", Qualified & { to: TypeSyntax }>;
export type ArrayType = Syntax<"ArrayType", { of: TypeSyntax; length?: Expression }>;
export type TypeSyntax = NamedType | RecordType | EnumType | PointerType | ArrayType;

/** The name is empty for an anonymous struct or union member. */
export type Field = Syntax<"Field", Attributed & { name: string; type: TypeSyntax }>;
export type Enumerator = Syntax<"Enumerator", { name: string; value?: Expression }>;

/** One declarator, or one parameter. The name is empty for an unnamed parameter. */
export type Variable = Syntax<
  "Variable",
  Attributed &
    Templated & {
      name: string;
      type: TypeSyntax;
      specifiers: readonly Specifier[];
      init?: Expression;
      /** In WGSL. Without it, this is a `var` or a parameter. */
      keyword?: "let" | "const" | "override";
      /** Printed after a comma, as `b` in `int a, b;`, if the variable before it has the same base type. */
      joined?: true;
    }
>;
export type Typedef = Syntax<"Typedef", Attributed & { name: string; type: TypeSyntax }>;
export type TypeDeclaration = Syntax<"TypeDeclaration", { type: RecordType | EnumType }>;
/** A prototype has no body. `f()` and `f(void)` both have no parameters. */
export type FunctionDeclaration = Syntax<
  "Function",
  Attributed & {
    name: string;
    specifiers: readonly Specifier[];
    result: TypeSyntax;
    resultAttributes?: readonly Attribute[];
    params: readonly Variable[];
    body?: Block;
  }
>;
/** The text after `#pragma`, or a WGSL directive without its semicolon. */
export type Pragma = Syntax<"Pragma", { text: string }>;
/** `const_assert`. */
export type Assertion = Syntax<"Assertion", { condition: Expression }>;
/** A declaration or statement that we do not understand, whole, with its closing `;` or `}`. */
export type Opaque = Syntax<"Opaque", { text: string }>;

export type Block = Syntax<"Block", Filtered & { body: readonly Statement[] }>;
export type ExpressionStatement = Syntax<"ExpressionStatement", { expression: Expression }>;
export type If = Syntax<"If", Filtered & { condition: Expression; consequent: Block; alternate?: Block }>;
export type While = Syntax<"While", Filtered & { condition: Expression; body: Block }>;
export type DoWhile = Syntax<"DoWhile", { body: Block; condition: Expression }>;
/** `init` holds variables of one base type, or at most one expression. WGSL's `loop` has only a body. */
export type For = Syntax<
  "For",
  Filtered & {
    keyword?: "loop";
    init: readonly (Variable | ExpressionStatement)[];
    condition?: Expression;
    step?: Expression;
    body: Block;
  }
>;
/** The last statement in the body of a `loop`, where `continue` leads. `breakIf` is in the scope of `body`. */
export type Continuing = Syntax<"Continuing", { body: Block; breakIf?: Expression }>;
/** In WGSL, its body holds only CaseClauses. */
export type Switch = Syntax<"Switch", Filtered & { value: Expression; body: Block }>;
/** It does not fall through. */
export type CaseClause = Syntax<"CaseClause", { values: readonly Expression[]; isDefault: boolean; body: Block }>;
/** Labels stand alone in a block, before the statement that they mark. With no value this is `default:`. */
export type CaseLabel = Syntax<"CaseLabel", { value?: Expression }>;
export type Label = Syntax<"Label", { name: string }>;
export type Goto = Syntax<"Goto", { label: string }>;
export type Return = Syntax<"Return", { value?: Expression }>;
export type Break = Syntax<"Break">;
export type Continue = Syntax<"Continue">;
export type Discard = Syntax<"Discard">;
export type Loop = While | DoWhile | For;
export type Statement =
  | Block
  | ExpressionStatement
  | If
  | Loop
  | Continuing
  | Switch
  | CaseClause
  | CaseLabel
  | Label
  | Goto
  | Return
  | Break
  | Continue
  | Discard
  | TopLevel;

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type BinaryOperator = ArithmeticOperator | "<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | ",";

/** Literals keep their text, quotes and suffix included. Adjacent strings are one node. */
export type NumberLiteral = Syntax<"Number", { text: string }>;
export type CharLiteral = Syntax<"Char", { text: string }>;
export type StringLiteral = Syntax<"String", { text: string }>;
/** A variable, an enumerator, or a standard constant such as `true`, `INFINITY` or `CLK_LOCAL_MEM_FENCE`. */
export type Name = Syntax<"Name", { name: string }>;
export type Unary = Syntax<"Unary", { operator: "+" | "-" | "!" | "~" | "*" | "&"; operand: Expression }>;
export type Update = Syntax<"Update", { operator: "++" | "--"; prefix: boolean; target: Expression }>;
export type Binary = Syntax<"Binary", { operator: BinaryOperator; left: Expression; right: Expression }>;
/** `operator` is absent for a plain `=`, and `"+"` for `+=`. */
export type Assign = Syntax<"Assign", { operator?: ArithmeticOperator; target: Expression; value: Expression }>;
export type Conditional = Syntax<
  "Conditional",
  { condition: Expression; consequent: Expression; alternate: Expression }
>;
/** Also WGSL's constructors and conversions, such as `vec2<f32>(...)`, `array(...)` and `Ray(...)`. */
export type Call = Syntax<"Call", Templated & { callee: string; args: readonly Expression[] }>;
export type Index = Syntax<"Index", { base: Expression; index: Expression }>;
/** A field, or a vector's swizzle. */
export type Member = Syntax<"Member", { base: Expression; name: string; arrow: boolean }>;
/** WGSL's `_ = x` is a cast to the type with no name. */
export type Cast = Syntax<"Cast", { type: TypeSyntax; operand: Expression }>;
export type VectorLiteral = Syntax<"VectorLiteral", { type: TypeSyntax; args: readonly Expression[] }>;
export type CompoundLiteral = Syntax<"CompoundLiteral", { type: TypeSyntax; init: InitList }>;
/** Its operand is never evaluated. */
export type Query = Syntax<"Query", { operator: "sizeof" | "vec_step" | "alignof"; operand: TypeSyntax | Expression }>;
/** Only as an initialiser, or inside one. */
export type InitList = Syntax<"InitList", { items: readonly Expression[] }>;
/** `.field = value` or `[index] = value` in an InitList. In a chain, `value` is another Designated. */
export type Designated = Syntax<"Designated", { field?: string; index?: Expression; value: Expression }>;
/** `({ ... })`. Its value is that of its last statement, if that is an expression. */
export type StatementExpression = Syntax<"StatementExpression", { body: Block }>;
/** An expression that we do not understand. Its text binds as tightly as a name does. */
export type OpaqueExpression = Syntax<"OpaqueExpression", { text: string }>;
export type Expression =
  | NumberLiteral
  | CharLiteral
  | StringLiteral
  | Name
  | Unary
  | Update
  | Binary
  | Assign
  | Conditional
  | Call
  | Index
  | Member
  | Cast
  | VectorLiteral
  | CompoundLiteral
  | Query
  | InitList
  | Designated
  | StatementExpression
  | OpaqueExpression;

export type Node = Program | Statement | Expression | TypeSyntax | Field | Enumerator | Attribute;
export type NodeOf<Kind extends Node["kind"]> = Extract<Node, { kind: Kind }>;
