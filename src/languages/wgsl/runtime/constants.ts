// Const-expressions and override-expressions. One that computes on f32 or f16 is as free as at run time, so it is run.
import type { Analysis } from "../../../ir/analysis.js";
import { LANES, viewOf } from "../../../ir/lanes.js";
import type { Expression, Node, Variable } from "../../../ir/tree.js";
import {
  alignmentOf,
  type Constant,
  isFloat,
  type Lane,
  SCALARS,
  type ScalarName,
  sizeOf,
  someWithin,
  type Type,
} from "../../../ir/types.js";
import { nodesOf } from "../../../ir/walk.js";
import { sumsExactly } from "../../../reference/bounds/arithmetic.js";
import type { Builder } from "../../../reference/compile/builder.js";
import { evaluateAll } from "../../../reference/compile/calls.js";
import { roundTo, ulpOf } from "../../../reference/numerics/floats.js";
import { Allocation } from "../../../reference/runtime/allocation.js";
import type { Evaluate } from "../../../reference/runtime/frame.js";
import type { Numbers } from "../../../reference/runtime/values.js";
import { Arithmetic, fromCells } from "./arithmetic.js";
import { assemblerOf, partsOf } from "./composites.js";

/** The specification sets no bound on an abstract quotient or built-in. Compilers take them in f64 or in f32. */
const ABSTRACT_ULPS = 4;

/** How many ULPs a compiler may be off in a lane that has this value. */
type Tolerance = (lane: number, element: ScalarName) => number;

/** A folded value. Without a tolerance, every compiler gives just that. */
export interface Folded {
  readonly value: Constant;
  readonly tolerance: Tolerance | undefined;
}

/** Undefined for an expression that must be run. */
export function foldedOf(analysis: Analysis, node: Expression): Folded | undefined {
  const value = analysis.foldedOf?.(node);
  if (value === undefined || !isSettled(analysis, node)) return undefined;
  const type = analysis.typeOf(node);
  const nodes = sourcesOf(analysis, node);
  if (nodes.some((part) => passesOnError(analysis, part, type))) return undefined;
  return { value, tolerance: hasConcreteFloat(type) ? toleranceOf(analysis, nodes, type) : undefined };
}

/** Whether this part may be off by an error that a result of another type would show, as in `u32(tanh(0.3f) * 1e9)`. */
function passesOnError(analysis: Analysis, part: Node, result: Type): boolean {
  if (part.kind === "Call" && /^pack.*norm$/.test(part.callee)) return true;
  const type = analysis.typeOf(part);
  if (!hasConcreteFloat(type) || (hasHalf(type) ? hasHalf(result) : hasConcreteFloat(result))) return false;
  const lanes = [analysis.foldedOf?.(part) ?? [], givenNumbers(analysis, part)] as unknown[];
  return lanes.flat(Infinity).some((lane) => !sumsExactly(Number(lane)) || Object.is(lane, -0));
}

function hasHalf(type: Type): boolean {
  return someWithin(type, (part) => part.kind === "numeric" && part.element === "half");
}

function hasConcreteFloat(type: Type): boolean {
  return someWithin(type, (part) => part.kind === "numeric" && isFloat(part) && !part.abstract);
}

/** The initialiser that gives the name its value. An override may get another. */
function definitionOf(analysis: Analysis, node: Node): Expression | undefined {
  const variable = node.kind === "Name" ? (analysis.declarationOf(node) as Variable | undefined) : undefined;
  if (!variable?.init) return undefined;
  const isOverridden =
    variable.keyword === "override" && analysis.foldedOf?.(variable) !== analysis.foldedOf?.(variable.init);
  return isOverridden ? undefined : variable.init;
}

/** Whether no operation on concrete floats leads to a float of this folded expression. */
function isSettled(analysis: Analysis, node: Expression): boolean {
  const isConcrete = (part: Node): boolean => hasConcreteFloat(analysis.typeOf(part));
  if (!isConcrete(node)) return true;
  const settled = (part: Expression | undefined): boolean => !part || isSettled(analysis, part);
  switch (node.kind) {
    case "Name":
      return settled(definitionOf(analysis, node));
    case "Unary":
      return settled(node.operand);
    case "Index":
    case "Member":
      return settled(node.base);
    case "Binary":
      return !isConcrete(node.left) && !isConcrete(node.right);
    case "Call":
      if (analysis.overloadOf(node)?.name === "construct") return node.args.every(settled);
      return !node.args.some(isConcrete) && node.args.some((arg) => someWithin(analysis.typeOf(arg), isFloat));
    default:
      return true;
  }
}

/** The expression, its parts, and those of the initialisers that it names. */
function sourcesOf(analysis: Analysis, node: Expression): Node[] {
  const roots = new Set([node]);
  const nodes: Node[] = [];
  for (const root of roots) {
    for (const part of nodesOf(root)) {
      nodes.push(part);
      roots.add(definitionOf(analysis, part) ?? root);
    }
  }
  return nodes;
}

/** The numbers that this node stands for before they are rounded. For an override, that may be any of the pipeline's. */
function givenNumbers(analysis: Analysis, node: Node): number[] {
  if (node.kind === "Number") return [Number.parseFloat(node.text)];
  const declaration = analysis.declarationOf(node);
  const isOverride = declaration?.kind === "Variable" && declaration.keyword === "override";
  return isOverride ? Object.values(analysis.dialect.overrides ?? {}) : [];
}

/** Some compilers round to the nearest f16, and others toward zero. */
function toleranceOf(analysis: Analysis, nodes: readonly Node[], type: Type): Tolerance | undefined {
  const approximates = nodes.some((part) => {
    if (!someWithin(analysis.typeOf(part), isFloat)) return false;
    return part.kind === "Call"
      ? analysis.overloadOf(part)?.name !== "construct"
      : part.kind === "Binary" && "/%".includes(part.operator);
  });
  if (!approximates && !hasHalf(type)) return undefined;
  const literals = nodes.flatMap((part) => givenNumbers(analysis, part));
  const areHalves = literals.every((literal) => roundTo(literal, "half") === literal);
  return (lane, element) => {
    if (element === "half") return areHalves && (nodes[0].kind === "Number" || sumsExactly(lane)) ? 0 : 1;
    return approximates && element === "float" && !sumsExactly(lane) ? ABSTRACT_ULPS : 0;
  };
}

export function constantOf(b: Builder, node: Expression, type: Type, { value, tolerance }: Folded): Evaluate {
  if (type.kind === "numeric") {
    const lanes = [value].flat() as number[];
    const errors = lanes.map((lane) => (tolerance?.(lane, type.element) ?? 0) * ulpOf(Number(lane), type.element));
    const exact = fromCells(lanes);
    if (!errors.some(Boolean)) return () => exact;
    const math = new Arithmetic(b.site.bind(b, node), type.element);
    return ({ run }): Numbers => fromCells(lanes.map((lane, index) => math.in(run).widened(lane, errors[index])));
  }
  if (tolerance) {
    const assemble = assemblerOf(b, node, type);
    const parts = evaluateAll(
      partsOf(type).map((part, index) =>
        constantOf(b, node, part.type, { value: (value as Constant[])[index], tolerance }),
      ),
    );
    return (frame) => assemble(frame, parts(frame));
  }
  const data = new Uint8Array(sizeOf(type));
  write(viewOf(data), 0, type, value);
  const block = new Allocation({
    name: b.quote(node),
    space: "private",
    size: data.length,
    address: 0,
    alignment: alignmentOf(type),
    data,
  });
  block.readOnly = true;
  return () => block.pointer;
}

function write(view: DataView, offset: number, type: Type, value: Constant): void {
  if (type.kind === "numeric") {
    const { bytes } = SCALARS[type.element];
    for (const [index, lane] of ([value].flat() as Lane[]).entries())
      LANES[type.element].write(view, offset + index * bytes, lane);
  }
  for (const [index, part] of partsOf(type).entries())
    write(view, offset + part.offset, part.type, (value as Constant[])[index]);
}
