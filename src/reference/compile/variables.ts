// Where variables are stored.
import type { Attribute, Expression, Node, StringLiteral, TypeSyntax, Variable } from "../../ir/tree.js";
import { alignmentOf, sizeOf, spacingOf, type Type } from "../../ir/types.js";
import type { Allocation } from "../runtime/allocation.js";
import { quote } from "../runtime/faults.js";
import { type Evaluate, enter, type Frame, resume } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";
import type { Builder } from "./builder.js";

const DEFAULT_ALIGNMENT = 128;

/** Gives each variable of the function a register, or a block if it needs an address. */
export function assignSlots(b: Builder, nodes: readonly Node[]): void {
  const addressed = new Set<Node | undefined>();
  for (const node of nodes) {
    if (node.kind !== "Unary" || node.operator !== "&") continue;
    let root = node.operand;
    while ((root.kind === "Member" || root.kind === "Index") && b.typeOf(root.base).kind === "numeric")
      root = root.base;
    if (root.kind === "Name") addressed.add(b.analysis.declarationOf(root));
  }
  for (const node of nodes) {
    if (node.kind !== "Variable" || b.unit.isStatic(node)) continue;
    const { kind } = b.typeOf(node);
    const inMemory = kind === "array" || kind === "record" || addressed.has(node) || node.init?.kind === "InitList";
    b.slots.set(node, inMemory ? { block: b.blocks++ } : { register: b.registers++ });
  }
}

/** An event is kept in memory as a number. */
export function storedSize(type: Type): number {
  if (type.kind === "array") return storedSpacing(type.of) * type.length;
  return type.kind === "handle" ? 4 : sizeOf(type);
}

export function storedSpacing(type: Type): number {
  return type.kind === "numeric" ? spacingOf(type) : storedSize(type);
}

/** Whether its value is settled before the kernel runs. */
export function isConstant({ keyword }: Variable): boolean {
  return keyword === "const" || keyword === "override";
}

function declaredAlignment(b: Builder, attributes: readonly Attribute[], syntax: TypeSyntax): number {
  if (syntax.kind === "ArrayType") return declaredAlignment(b, attributes, syntax.of);
  const typedef = syntax.kind === "NamedType" ? b.analysis.declarationOf(syntax) : undefined;
  const own = attributes
    .filter(({ name }) => /^(__)?aligned(__)?$/.test(name))
    .map(({ args }) => Number((args[0] && b.analysis.constantOf(args[0])) ?? DEFAULT_ALIGNMENT));
  return Math.max(1, ...own, typedef?.kind === "Typedef" ? declaredAlignment(b, typedef.attributes, typedef.type) : 1);
}

export function layoutOf(b: Builder, node: Node, type: Type) {
  const declared = node.kind === "Variable" ? declaredAlignment(b, node.attributes, node.type) : 1;
  const name = node.kind === "Variable" ? quote(node) : "a temporary object";
  const natural = sizeOf(type) === 0 ? 4 : alignmentOf(type);
  return { name, type, size: storedSize(type), alignment: Math.max(declared, natural) };
}

/** A private object that belongs to the frame. */
export function frameBlock(b: Builder, node: Node, type: Type, index = b.blocks++): Evaluate<Allocation> {
  const options = { ...layoutOf(b, node, type), space: "private" } as const;
  const create = ({ run }: Frame): Allocation => {
    const block = run.allocate(options);
    if (b.language.rules.variablesStartAtZero) block.zero();
    return block;
  };
  return (frame) => {
    frame.blocks[index] ??= create(frame);
    return frame.blocks[index];
  };
}

export function blockOf(b: Builder, variable: Variable): Evaluate<Allocation> {
  const slot = b.slots.get(variable);
  if (slot && "block" in slot) return frameBlock(b, variable, b.typeOf(variable), slot.block);
  if (variable.specifiers.includes("extern") && !variable.init) return b.unsupported(variable, "an extern variable");
  if (b.unit.isPrivate(variable))
    return (frame) => frame.item.privates.get(variable) ?? createPrivate(b, variable, frame);
  return (frame) => frame.run.statics.get(variable) ?? createStatic(b, variable, frame);
}

function createPrivate(b: Builder, variable: Variable, { run, item }: Frame): Allocation {
  const block = run.allocate({ ...layoutOf(b, variable, b.typeOf(variable)), space: "private" });
  item.privates.set(variable, block);
  initialise(b, run, variable, block);
  return block;
}

/** It takes no steps, since it happens at the first use only for our convenience. */
function initialise(b: Builder, run: Run, variable: Variable, block: Allocation): void {
  block.zero();
  const { steps } = run;
  if (variable.init) resume(enter(run, b.unit.routineOf(variable), [block.pointer]));
  run.steps = steps;
}

function createStatic(b: Builder, variable: Variable, { run }: Frame): Allocation {
  const storage = b.analysis.storageOf(variable);
  const space = storage?.space === "local" || storage?.space === "constant" ? storage.space : "global";
  const block = run.allocate({ ...layoutOf(b, variable, b.typeOf(variable)), space });
  run.statics.set(variable, block);
  const inherited = run.options.inherited?.get(variable);
  if (space === "local") block.reset(b.language.rules);
  else if (inherited) block.copyFrom(inherited, 0, 0, block.size);
  else {
    initialise(b, run, variable, block);
    block.readOnly = space === "constant" || storage?.const === true;
  }
  if (!block.readOnly) run.share(block);
  return block;
}

export function stringBlock(b: Builder, node: StringLiteral): Evaluate<Allocation> {
  const data = Uint8Array.from([...(b.language.stringBytes?.(node.text) ?? []), 0]);
  return ({ run }) => {
    let block = run.statics.get(node.text);
    if (!block) {
      block = run.allocate({ name: "a string literal", space: "constant", size: data.length, alignment: 1, data });
      block.readOnly = true;
      run.statics.set(node.text, block);
    }
    return block;
  };
}

export function variableOf(b: Builder, node: Expression): Variable | undefined {
  const declaration = node.kind === "Name" ? b.analysis.declarationOf(node) : undefined;
  return declaration?.kind === "Variable" ? declaration : undefined;
}

export function registerOf(b: Builder, node: Expression): number | undefined {
  return b.registerOf(variableOf(b, node));
}
