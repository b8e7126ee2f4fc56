// What some code might change, whichever way its branches go.
import type { Call, Expression, FunctionDeclaration, Node, Opaque, OpaqueExpression, Variable } from "../../ir/tree.js";
import type { Type } from "../../ir/types.js";
import { isLoop, nodesOf } from "../../ir/walk.js";
import { followsPointer, wholeOf } from "./addresses.js";
import type { Builder } from "./builder.js";
import { isPointerLike, targetOf } from "./pointers.js";
import { isLanes } from "./swizzles.js";
import { holdsPointer, rootOf } from "./unknown-writes.js";
import { registerOf, variableOf } from "./variables.js";

export type PossibleWrite =
  /** An lvalue in memory, whose address the code cannot change. */
  | { readonly kind: "element"; readonly target: Expression }
  /** A whole variable, or the whole object that a variable in a register points into. */
  | { readonly kind: "variable" | "pointee"; readonly variable: Variable }
  | { readonly kind: "opaque"; readonly node: Opaque | OpaqueExpression }
  | { readonly kind: "memory" | "stdout" };

export function possibleWrites(b: Builder, code: readonly Node[]): readonly PossibleWrite[] {
  return new WriteFinder(b, code.flatMap(nodesOf)).writes;
}

/** The smallest statement around this one that every path leaves by its end, else the function. */
export function controlledBy(b: Builder, statement: Node): Node {
  for (const node of nodesOf(statement)) {
    if (node.kind === "Return" || node.kind === "Goto") return b.owner;
    if (node.kind !== "Break" && node.kind !== "Continue") continue;
    const line = b.ancestry(node);
    const target = line.findIndex((outer) => isLoop(outer) || (outer.kind === "Switch" && node.kind === "Break"));
    if (target > line.indexOf(statement)) return controlledBy(b, line[target]);
  }
  return statement;
}

/** Where no pointer is kept in memory, functions change only what they assign to, point to, or pass as a handle. */
function staticsChangedBy(b: Builder, functions: readonly FunctionDeclaration[]): Set<Variable> {
  const targetsIn = (node: Node): readonly Expression[] => {
    if (node.kind === "Assign" || node.kind === "Update") return [node.target];
    if (node.kind === "Unary") return node.operator === "&" ? [node.operand] : [];
    return node.kind === "Call" ? node.args.filter((arg) => b.typeOf(arg).kind === "handle") : [];
  };
  const roots = functions
    .flatMap(nodesOf)
    .flatMap(targetsIn)
    .flatMap((target) => rootOf(b, target) ?? []);
  return new Set(roots.filter((variable) => b.unit.isStatic(variable)));
}

/** What else a constant, a uniform, a swizzle or a conversion depends on. Undefined for any other value. */
function shaderOperandsOf(b: Builder, node: Expression): readonly Expression[] | undefined {
  const isUniform = node.kind === "Name" && b.analysis.storageOf(node)?.space === "constant";
  if (isUniform || b.analysis.constantOf(node) !== undefined) return [];
  if (node.kind === "Member") return followsPointer(b, node) ? undefined : [node.base];
  return node.kind === "Call" && b.analysis.overloadOf(node)?.name === "construct" ? node.args : undefined;
}

class WriteFinder {
  readonly writes: PossibleWrite[] = [];
  /** The values that the code gives to variables. */
  private readonly assigned = new Map<Variable, Expression[]>();
  private readonly followed = new Set<Variable>();

  constructor(
    private readonly b: Builder,
    nodes: readonly Node[],
  ) {
    for (const node of nodes) {
      if (node.kind === "Variable") this.noteValue(node, node.init);
      if (node.kind !== "Assign" && node.kind !== "Update") continue;
      let { target } = node;
      while (isLanes(b, target)) target = target.base;
      this.noteValue(variableOf(b, target), node.kind === "Assign" && !node.operator ? node.value : undefined);
    }
    for (const node of nodes) {
      if (node.kind === "Assign" || node.kind === "Update") this.store(node.target);
      else if (node.kind === "Call") this.call(node);
      else if (node.kind === "Opaque" || node.kind === "OpaqueExpression") this.writes.push({ kind: "opaque", node });
      else if (node.kind === "Variable" && node.init && b.slots.has(node)) this.variable(node);
    }
  }

  private noteValue(variable: Variable | undefined, value: Expression | undefined): void {
    if (variable) this.assigned.set(variable, [...(this.assigned.get(variable) ?? []), ...(value ? [value] : [])]);
  }

  private store(target: Expression): void {
    if (isLanes(this.b, target) || target.kind === "Name" || !this.isFixed(target)) this.object(target);
    else this.writes.push({ kind: "element", target });
  }

  /** Whether an lvalue's address comes from no memory, and from no variable that the code changes. */
  private isFixed(node: Expression): boolean {
    const { b } = this;
    const isFixedValue = (value: Expression): boolean => {
      if (b.typeOf(value).kind === "array") return this.isFixed(value);
      if (value.kind === "Binary")
        return "+-*".includes(value.operator) && [value.left, value.right].every(isFixedValue);
      const operands = b.analysis.resourcesOf && shaderOperandsOf(b, value);
      if (operands) return operands.every(isFixedValue);
      if (value.kind === "Cast") return isFixedValue(value.operand);
      const isBuiltin = value.kind === "Call" && !b.unit.calleeOf(value);
      if (isBuiltin) return b.language.effectOf(value.callee) === "work-item" && value.args.every(isFixedValue);
      const variable = variableOf(b, value);
      if (!variable) return b.analysis.constantOf(value) !== undefined;
      return registerOf(b, value) !== undefined && !this.assigned.has(variable);
    };
    if (node.kind === "Index") return isFixedValue(node.base) && isFixedValue(node.index);
    if (node.kind === "Member") return followsPointer(b, node) ? isFixedValue(node.base) : this.isFixed(node.base);
    return node.kind === "Unary" ? isFixedValue(node.operand) : node.kind === "Name";
  }

  /** The whole object that an lvalue lies in. */
  private object(node: Expression): void {
    const whole = wholeOf(this.b, node);
    const variable = variableOf(this.b, node);
    if (whole) this.object(whole);
    else if (variable) this.variable(variable);
    else if (node.kind === "Member") this.pointee(node.base);
    else if (node.kind === "Index") this.pointee(isPointerLike(this.b.typeOf(node.base)) ? node.base : node.index);
    else if (node.kind === "Unary") this.pointee(node.operand);
  }

  private variable(variable: Variable): void {
    this.writes.push({ kind: "variable", variable });
  }

  /** Every object that a pointer may point into. */
  private pointee(node: Expression): void {
    const { b } = this;
    const variable = variableOf(b, node);
    if (b.typeOf(node).kind === "array") this.object(node);
    else if (b.typeOf(node).kind === "numeric" && b.analysis.constantOf(node) !== undefined) return;
    else if (variable && registerOf(b, node) !== undefined) this.follow(variable);
    else if (variable && b.typeOf(node).kind === "handle") this.variable(variable);
    else if (node.kind === "Unary" && node.operator === "&") this.object(node.operand);
    else if (node.kind === "Cast") this.pointee(node.operand);
    else if (node.kind === "Update") this.pointee(node.target);
    else if (node.kind === "Conditional") for (const arm of [node.consequent, node.alternate]) this.pointee(arm);
    else if (node.kind === "Binary" && node.operator !== ",") {
      this.pointee(isPointerLike(b.typeOf(node.left)) ? node.left : node.right);
    } else this.writes.push({ kind: "memory" });
  }

  private follow(variable: Variable): void {
    if (this.followed.has(variable)) return;
    this.followed.add(variable);
    if (this.b.typeOf(variable).kind === "numeric") this.writes.push({ kind: "memory" });
    this.writes.push({ kind: "pointee", variable });
    for (const value of this.assigned.get(variable) ?? []) this.pointee(value);
  }

  private call(node: Call): void {
    const { b } = this;
    const callee = b.unit.calleeOf(node);
    const reached = [...b.unit.reachableFrom(node)];
    if (b.unit.prints([node])) this.writes.push({ kind: "stdout" });
    if (b.analysis.resourcesOf) for (const variable of staticsChangedBy(b, reached)) this.variable(variable);
    else if (reached.some((declaration) => nodesOf(declaration).some((inner) => this.isMutableStatic(inner)))) {
      this.writes.push({ kind: "memory" });
    }
    if (!callee && b.language.effectOf(node.callee)) return;
    const typeOf = (part: Node): Type => b.typeOf(part);
    const params = callee?.params.map(typeOf) ?? b.analysis.overloadOf(node)?.params ?? node.args.map(typeOf);
    params.forEach((type, index) => {
      if (holdsPointer(targetOf(type))) this.writes.push({ kind: "memory" });
      const isImage = type.kind === "handle" && /^(image|texture_storage)/.test(type.name);
      const mayChange = type.kind === "pointer" ? !type.storage.const : isImage;
      if (mayChange) this.pointee(node.args[index]);
    });
  }

  private isMutableStatic(node: Node): boolean {
    const variable = node.kind === "Name" ? variableOf(this.b, node) : undefined;
    const storage = variable && this.b.unit.isStatic(variable) ? this.b.analysis.storageOf(variable) : undefined;
    return storage !== undefined && !storage.const && storage.space !== "constant";
  }
}
