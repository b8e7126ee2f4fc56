// The state of the checker. It checks each module-scope declaration once: at its turn, or when it is first named.
import type { Declaration, Dialect, Overload, Problem } from "../../../ir/analysis.js";
import type {
  Assertion,
  Attribute,
  Call,
  Expression,
  FunctionDeclaration,
  Node,
  Place,
  Program,
  RecordType,
  Typedef,
  Variable,
} from "../../../ir/tree.js";
import type { Constant, Storage, Type } from "../../../ir/types.js";
import { nodesOf } from "../../../ir/walk.js";
import type { ShaderStage } from "../builtins/table.js";
import { ENABLE_EXTENSIONS } from "../extensions.js";
import { UNKNOWN } from "../types.js";

/** When an expression gets its value: at shader creation, at pipeline creation, or as the shader runs. */
export const CONST = 0;
export const OVERRIDE = 1;
export const RUNTIME = 2;
export type Phase = typeof CONST | typeof OVERRIDE | typeof RUNTIME;

/** The memory that a reference or a pointer stands for. */
export interface View {
  /** The root identifier: a variable or a parameter. */
  readonly root: Variable;
  readonly extent: "whole" | "part" | "vector component";
}

/** What is known of an expression or a declaration. */
export interface NodeInfo {
  readonly type: Type;
  readonly phase: Phase;
  /** Absent at run time, and where an override has no value. */
  readonly value: Constant | undefined;
  /** Present for a reference. */
  readonly storage: Storage | undefined;
  readonly view: View | undefined;
}

export function valueInfo(type: Type, phase: Phase = RUNTIME, value?: Constant): NodeInfo {
  return { type, phase, value, storage: undefined, view: undefined };
}

/** A reference if it has a storage, and else a pointer. */
export function viewInfo(type: Type, view: View | undefined, storage?: Storage): NodeInfo {
  return { type, phase: RUNTIME, value: undefined, storage, view };
}

/** It stands for a faulty expression and fits everywhere, so that one fault gives one error. */
export const UNKNOWN_INFO = valueInfo(UNKNOWN, CONST);

export type Named = Variable | FunctionDeclaration | Typedef | RecordType;
export type Global = Named | Assertion;

/** An attribute with its arguments read: as numbers, or as the words of `@builtin` and `@interpolate`. */
export interface AttributeValue {
  readonly node: Attribute;
  readonly numbers: readonly (number | undefined)[];
  readonly words: readonly string[];
}
export type Attributes = ReadonlyMap<string, AttributeValue>;

/** What the rest of the module needs to know of a module-scope declaration. */
export class Summary {
  isChecked = false;
  readonly named = new Set<Global>();
  readonly locals: Variable[] = [];
  /** The root identifiers that it, or a function that it calls, reads and writes. */
  readonly reads = new Set<Variable>();
  readonly writes = new Set<Variable>();
  /** What it holds that only some shader stages may. */
  readonly restrictions: { node: Node; what: string; stages: readonly ShaderStage[] }[] = [];
  /** These count only for a pipeline whose entry point uses the declaration. */
  readonly pipelineErrors: Problem[] = [];
}

/** The names that a block declares. */
export interface Scope {
  readonly outer: Scope | undefined;
  readonly depth: number;
  names: Map<string, Variable> | undefined;
}

/** The checks that call each other through the Checker, as types hold expressions and expressions name declarations. */
export interface Checks {
  expression(c: Checker, node: Expression): NodeInfo;
  global(c: Checker, node: Global): void;
}

export class Checker {
  readonly problems: Problem[] = [];
  readonly info = new Map<Node, NodeInfo>();
  readonly declarations = new Map<Node, Declaration>();
  readonly uses = new Map<Declaration, Node[]>();
  readonly operandTypes = new Map<Node, Type>();
  readonly overloads = new Map<Call, Overload>();
  readonly swizzles = new Map<Node, readonly number[]>();
  readonly mentions = new Map<Node, readonly Variable[]>();
  /** By the declaration that they stand on. Those of a function's result are under its type. */
  readonly attributes = new Map<Node, Attributes>();
  /** How many bytes the views of a buffer reach, by its root identifier. */
  readonly viewedBytes = new Map<Variable, number>();
  readonly globals = new Map<string, Named>();
  readonly summaries = new Map<Global, Summary>();
  readonly enabled = new Set<string>();
  /** Literals by their text, as most recur. */
  readonly numbers = new Map<string, NodeInfo>();

  /** That of the declaration being checked. */
  summary = new Summary();
  scope: Scope | undefined;
  /** Expressions of this phase and later ones are not evaluated here, as after `false &&`. */
  skipped: Phase = RUNTIME;
  /** The place for a problem in a node that has none. */
  place: Place | undefined;
  private readonly warned = new Set<string>();

  constructor(
    readonly program: Program,
    readonly dialect: Dialect,
    private readonly checks: Checks,
  ) {}

  checkExpression(node: Expression): NodeInfo {
    const info = this.checks.expression(this, node);
    this.info.set(node, info);
    return info;
  }

  checkGlobal(node: Global): Summary {
    const known = this.summaries.get(node);
    if (known) return known;
    const { summary, scope, skipped, place } = this;
    const own = new Summary();
    this.summaries.set(node, own);
    this.summary = own;
    this.scope = undefined;
    this.skipped = RUNTIME;
    this.place = node.at ?? place;
    this.checks.global(this, node);
    own.isChecked = true;
    this.summary = summary;
    this.scope = scope;
    this.skipped = skipped;
    this.place = place;
    return own;
  }

  infoOf(node: Node): NodeInfo {
    return this.info.get(node) ?? UNKNOWN_INFO;
  }

  attribute(node: Node, name: string): AttributeValue | undefined {
    return this.attributes.get(node)?.get(name);
  }

  /** The program's declaration that the name in this node resolves to, if any. A module-scope one is checked first. */
  resolve(use: Node, name: string): Named | undefined {
    for (let scope = this.scope; scope; scope = scope.outer) {
      const local = scope.names?.get(name);
      if (local) return this.refer(use, local);
    }
    const global = this.globals.get(name);
    if (!global) return undefined;
    this.summary.named.add(global);
    if (!this.checkGlobal(global).isChecked) this.error(use, "cycle", `the declaration of ${name} depends on itself`);
    return this.refer(use, global);
  }

  /** Records the uses in a part of the tree that has no meaning in WGSL. */
  resolveAll(root: Node): void {
    for (const node of nodesOf(root)) {
      if (node.kind === "Name" || node.kind === "NamedType") this.resolve(node, node.name);
      else if (node.kind === "Call") this.resolve(node, node.callee);
    }
  }

  refer<Found extends Declaration>(use: Node, declaration: Found): Found {
    this.declarations.set(use, declaration);
    if (!this.uses.get(declaration)?.push(use)) this.uses.set(declaration, [use]);
    return declaration;
  }

  inScope<Result>(check: () => Result): Result {
    const outer = this.scope;
    this.scope = { outer, depth: (outer?.depth ?? 0) + 1, names: undefined };
    const result = check();
    this.scope = outer;
    return result;
  }

  skipping<Result>(phase: Phase, check: () => Result): Result {
    const { skipped } = this;
    this.skipped = phase;
    const result = check();
    this.skipped = skipped;
    return result;
  }

  error(node: Node, code: string, message: string): NodeInfo {
    return this.report("error", node, code, message);
  }

  unknown(node: Node, code: string, message: string): NodeInfo {
    return this.report("unknown", node, code, message);
  }

  /** For a value that breaks a rule: an error of shader creation or of pipeline creation, by when it is known. */
  badValue(node: Node, phase: Phase, message: string): void {
    if (phase >= this.skipped) return;
    if (phase === CONST) this.error(node, "const-evaluation", message);
    else this.summary.pipelineErrors.push({ severity: "error", code: "pipeline", message, at: node.at ?? this.place });
  }

  /** An implementation may lack a language extension, so its first use is a warning, with its name as the code. */
  needs(node: Node, extension: string, what: string): void {
    if (ENABLE_EXTENSIONS.has(extension)) {
      if (!this.enabled.has(extension)) this.error(node, "extension", `${what} needs \`enable ${extension};\``);
    } else this.warnOnce(node, extension, `${what} needs the language extension ${extension}`);
  }

  warnOnce(node: Node, code: string, message: string): void {
    if (!this.warned.has(code)) this.report("warning", node, code, message);
    this.warned.add(code);
  }

  /** For a node that a shared pass made, and WGSL lacks. */
  foreign(node: Node): NodeInfo {
    this.resolveAll(node);
    return this.error(node, "syntax", `WGSL has no ${node.kind} here`);
  }

  opaque(node: Node & { readonly text: string }): NodeInfo {
    const variables: Variable[] = [];
    for (const word of new Set(node.text.match(/[\p{XID_Start}_]\p{XID_Continue}*/gu))) {
      let { scope } = this;
      while (scope && !scope.names?.has(word)) scope = scope.outer;
      const global = scope ? undefined : this.globals.get(word);
      const found = scope?.names?.get(word) ?? global;
      if (global) this.summary.named.add(global);
      if (found?.kind === "Variable") variables.push(found);
    }
    this.mentions.set(node, variables);
    return this.unknown(node, "opaque", `this is not understood: ${node.text.split("\n", 1)[0].slice(0, 60)}`);
  }

  private report(severity: Problem["severity"], node: Node, code: string, message: string): NodeInfo {
    this.problems.push({ severity, code, message, at: node.at ?? this.place });
    return UNKNOWN_INFO;
  }
}
