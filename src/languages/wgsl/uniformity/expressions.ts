// The uniformity of expressions, with their calls and assignments.
import type { Binary, Call, Expression, FunctionDeclaration, Member, Name } from "../../../ir/tree.js";
import type { Type } from "../../../ir/types.js";
import { COLLECTIVES, type Collective } from "./builtins.js";
import { type Dependence, needing, nonUniform, type Vertex } from "./graph.js";
import type { FunctionState, View } from "./state.js";

type Operand = Vertex | View;

export function isView(operand: Operand): operand is View {
  return "root" in operand;
}

export function rvalue(f: FunctionState, node: Expression): Vertex {
  return load(f, evaluate(f, node));
}

/** As a `let` or a parameter gets it: a pointer stays one. */
export function argumentOf(f: FunctionState, node: Expression): Operand {
  return f.module.analysis.typeOf(node).kind === "pointer" ? evaluate(f, node) : rvalue(f, node);
}

export function evaluate(f: FunctionState, node: Expression): Operand {
  switch (node.kind) {
    case "Name":
      return named(f, node);
    case "Unary":
      return node.operator === "*" || node.operator === "&" ? evaluate(f, node.operand) : rvalue(f, node.operand);
    case "Binary":
      return binary(f, node);
    case "Member":
      return isWholeVector(f, node) ? evaluate(f, node.base) : partOf(evaluate(f, node.base), []);
    case "Index":
      return partOf(evaluate(f, node.base), [rvalue(f, node.index)]);
    case "Call":
      return call(f, node);
    case "Cast":
      return evaluate(f, node.operand);
    case "Assign":
    case "Update": {
      const target = evaluate(f, node.target);
      // The specification has the rest of a variable keep what it held before the statement, whatever a call stores.
      const old = node.operator || (isView(target) && !target.isWhole) ? load(f, target) : f.flow;
      const value = node.kind === "Assign" ? needing(old, rvalue(f, node.value)) : old;
      if (isView(target)) store(f, { ...target, isWhole: true }, value);
      return value;
    }
    default:
      return f.flow;
  }
}

function named(f: FunctionState, node: Name): Operand {
  const { analysis } = f.module;
  const root = analysis.declarationOf(node);
  if (root?.kind !== "Variable") return f.flow;
  const value = f.values.get(root);
  if (!value) return root.keyword ? f.flow : { root, address: f.flow, isWhole: true };
  return isView(value) ? { ...value, address: needing(f.flow, value.address) } : needing(f.flow, value);
}

/** An assignment to a swizzle of all lanes leaves nothing of the old value. */
function isWholeVector({ module: { analysis } }: FunctionState, node: Member): boolean {
  const type = analysis.typeOf(node.base);
  const vector = type.kind === "pointer" ? type.to : type;
  return vector.kind === "numeric" && vector.lanes === analysis.swizzleOf(node)?.length;
}

function partOf(whole: Operand, selectors: readonly Vertex[]): Operand {
  if (!isView(whole)) return needing(whole, ...selectors);
  return { root: whole.root, address: needing(whole.address, ...selectors), isWhole: false };
}

function addressOf(operand: Operand): Vertex {
  return isView(operand) ? operand.address : operand;
}

function load(f: FunctionState, operand: Operand): Vertex {
  if (!isView(operand)) return operand;
  const { root, address } = operand;
  const held = f.contents.get(root);
  if (held) return needing(address, held);
  const type = f.module.analysis.typeOf(root);
  const storage = type.kind === "pointer" ? type.storage : f.module.analysis.storageOf(root);
  return storage?.const ? address : nonUniform(root, type.kind === "pointer" ? `*${root.name}` : root.name);
}

function store(f: FunctionState, { root, address, isWhole }: View, value: Vertex): void {
  const old = f.contents.get(root);
  if (old) f.contents.set(root, isWhole ? needing(address, value) : needing(address, value, old));
}

function binary(f: FunctionState, { operator, left, right }: Binary): Vertex {
  const first = rvalue(f, left);
  if (operator !== "&&" && operator !== "||") return needing(first, rvalue(f, right));
  const [flow, mark] = [f.flow, f.contents.mark()];
  f.flow = first;
  const second = rvalue(f, right);
  // A call on the right may write through a pointer, or may not happen.
  f.contents.merge(mark, [f.contents.storesSince(mark), new Map()]);
  f.flow = flow;
  return second;
}

function call(f: FunctionState, node: Call): Operand {
  const { analysis, scope } = f.module;
  const args = node.args.map((arg) => argumentOf(f, arg));
  const declaration = analysis.declarationOf(node);
  if (declaration?.kind === "Function") return callFunction(f, node, declaration, args);
  const name = analysis.overloadOf(node)?.name ?? "";
  const collective = COLLECTIVES.get(name);
  const given = args.map(addressOf);
  if (collective?.scope === scope) demandUniform(f, node, collective, given);
  const varies = collective
    ? !collective.uniformIn.includes(scope)
    : name.startsWith("atomic") || (name === "textureLoad" && isWritable(analysis.typeOf(node.args[0])));
  if (varies) return nonUniform(node, `the result of ${name}`);
  return analysis.typeOf(node).kind === "pointer" ? partOf(args[0], given) : { needs: [f.flow, ...given] };
}

function isWritable(texture: Type): boolean {
  return texture.kind === "handle" && texture.access === "read_write";
}

function demandUniform(f: FunctionState, call: Call, collective: Collective, args: readonly Vertex[]): void {
  const severity = f.severities.get(collective.rule ?? "") ?? "error";
  if (severity !== "error" && severity !== "warning") return;
  f.demands.push({ vertex: f.flow, demand: { builtin: call, severity }, call });
  const argument = collective.uniformArgument;
  if (argument === undefined) return;
  f.demands.push({ vertex: args[argument], demand: { builtin: call, argument, severity }, call });
}

function callFunction(f: FunctionState, call: Call, callee: FunctionDeclaration, args: readonly Operand[]): Vertex {
  const { demands, result, outputs } = f.module.tagsOf(callee);
  const inputs = [f.flow, ...args.flatMap((arg) => [addressOf(arg), load(f, arg)])];
  const vertexOf = ({ cause, inputs: used }: Dependence): Vertex => ({
    needs: [f.flow, ...used.map((position) => inputs[position])],
    cause,
  });
  for (const [position, demand] of demands) f.demands.push({ vertex: inputs[position], demand, call });
  for (const [position, output] of outputs) {
    const arg = args[position];
    if (isView(arg)) store(f, arg, vertexOf(output));
  }
  return vertexOf(result);
}
