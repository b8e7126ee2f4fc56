// Writes an expression as a formula. Only the outermost node may change anything, and it does so last.
import { pathToField } from "../../language/check/records.js";
import type { Assign, Binary, Call, Expression, Member, Node, Unary, Update, Variable } from "../../language/tree.js";
import { type Numeric, numeric, sameType, sizeOf, type Type } from "../../language/types.js";
import type { Builder } from "../compile/builder.js";
import { isRestrict } from "../compile/functions.js";
import { registerOf, variableOf } from "../compile/places.js";
import { isPointerLike, strideOf, targetOf } from "../compile/pointers.js";
import { type Element, operationOf } from "./arithmetic.js";
import { isOrdinary } from "./evaluate.js";
import { Formula, isRefusal, LANE_BYTES, Op, refuse, type Slot, type Slots } from "./formula.js";

const LANES = [...Array(16).keys()];

type Supported = Numeric & { readonly element: Element };

export function isSupported(type: Type): type is Supported {
  return type.kind === "numeric" && (type.element === "float" || (type.element === "int" && type.lanes === 1));
}

function supported(type: Type): Supported {
  return isSupported(type) ? type : refuse();
}

function everyLane({ lanes }: Numeric): number[] {
  return LANES.slice(0, lanes);
}

export function translate(b: Builder, node: Expression, used: boolean): Formula | undefined {
  // The result of a formula is the value that it stores.
  if (node.kind === "Update" && !node.prefix && used) return undefined;
  const formula = new Formula();
  try {
    formula.result = new Translator(b, formula).root(node);
    return formula;
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}

class Translator {
  /** The parameters and variables of the functions that are written out in place. */
  private readonly values = new Map<Node | undefined, Slots>();
  private readonly pointers = new Map<Node | undefined, Slot>();

  constructor(
    private readonly b: Builder,
    private readonly formula: Formula,
  ) {}

  root(node: Expression): Slots {
    return node.kind === "Assign" || node.kind === "Update" ? this.change(node) : this.value(node);
  }

  private change(node: Assign | Update): Slots {
    const { b, formula } = this;
    const type = supported(b.typeOf(node.target));
    const operator = node.kind === "Update" ? node.operator[0] : node.operator;
    if (node.kind === "Assign" && operator && !sameType(b.analysis.operandTypeOf(node), type)) refuse();
    const operand = node.kind === "Update" ? [formula.constant(1)] : this.converted(node.value, type);
    const result = operator ? operationOf(operator, type.element)(formula, this.value(node.target), operand) : operand;
    formula.target = registerOf(b, node.target);
    if (formula.target === undefined) this.store(node.target, result);
    return result;
  }

  private store(target: Expression, value: Slots): void {
    const { b, formula } = this;
    const { whole, lanes } = this.swizzle(target) ?? { whole: target };
    const type = supported(b.typeOf(whole));
    const address = this.accessed(whole, Op.Writable);
    const op = type.element === "int" ? Op.StoreInt : Op.StoreFloat;
    for (const [index, slot] of value.entries()) formula.add(op, address, (lanes?.[index] ?? index) * LANE_BYTES, slot);
    if (!lanes && type.lanes === 3) formula.add(Op.Unset, address, 3 * LANE_BYTES);
  }

  private converted(node: Expression, to: Type): Slots {
    const { element, lanes } = supported(to);
    const from = supported(this.b.typeOf(node));
    if (from.element !== element && element === "int") refuse();
    const own = this.value(node);
    const value = from.element === element ? own : [this.formula.add(Op.Round, own[0])];
    return value.length === lanes ? value : new Array(lanes).fill(value[0]);
  }

  private value(node: Expression): Slots {
    const type = supported(this.b.typeOf(node));
    switch (node.kind) {
      case "Number":
        return this.constant(node);
      case "Name":
        return variableOf(this.b, node) ? this.lanesOf(node, everyLane(type)) : this.constant(node);
      case "Index":
      case "Member": {
        const { whole, lanes } = this.swizzle(node) ?? { whole: node, lanes: everyLane(type) };
        return whole === node || this.isStored(whole) ? this.lanesOf(whole, lanes) : pick(this.value(whole), lanes);
      }
      case "Unary":
        return this.unary(node, type);
      case "Binary":
        return this.binary(node);
      case "Call":
        return this.call(node);
      case "Cast":
        return this.converted(node.operand, type);
      case "VectorLiteral":
        if (node.args.length === 1) return this.converted(node.args[0], type);
        return node.args.flatMap((arg) => this.converted(arg, numeric("float", supported(this.b.typeOf(arg)).lanes)));
      default:
        return refuse();
    }
  }

  private constant(node: Expression): Slots {
    const value = this.b.analysis.constantOf(node);
    return typeof value === "number" && isOrdinary(value) ? [this.formula.constant(value)] : refuse();
  }

  private unary(node: Unary, type: Supported): Slots {
    const { formula } = this;
    if (node.operator === "*") return this.lanesOf(node, everyLane(type));
    const operand = this.converted(node.operand, type);
    if (node.operator === "~") return operationOf("^", type.element)(formula, operand, [formula.constant(-1)]);
    if (node.operator !== "-") refuse();
    if (type.element === "int") return operationOf("-", "int")(formula, [formula.constant(0)], operand);
    return operand.map((lane) => formula.add(Op.Negate, lane));
  }

  private binary(node: Binary): Slots {
    if (node.operator === ",") refuse();
    const type = supported(this.b.analysis.operandTypeOf(node));
    const operate = operationOf(node.operator, type.element);
    return operate(this.formula, this.converted(node.left, type), this.converted(node.right, type));
  }

  private call(node: Call): Slots {
    const { b, formula } = this;
    const callee = b.unit.calleeOf(node);
    if (!callee) {
      const { name, params } = b.analysis.overloadOf(node) ?? refuse();
      const operate = operationOf(name, supported(params[0] ?? refuse()).element);
      const [first, second] = node.args.map((arg, index) => this.converted(arg, params[index]));
      return operate(formula, first, second);
    }
    const body = callee.body?.body ?? [];
    const last = body.at(-1);
    if (last?.kind !== "Return" || !last.value) refuse();
    // An argument may call the same function, so all are evaluated before any is bound.
    for (const bind of callee.params.map((param, index) => this.binding(param, node.args[index]))) bind();
    for (const statement of body.slice(0, -1)) {
      if (statement.kind !== "Variable" || b.unit.isStatic(statement)) refuse();
      this.binding(statement, statement.init)();
    }
    formula.steps += body.length;
    return this.converted(last.value, b.typeOf(callee));
  }

  private binding(variable: Variable, init: Expression | undefined): () => void {
    const type = this.b.typeOf(variable);
    if (!init || isRestrict(variable)) refuse();
    if (type.kind !== "pointer") {
      const value = this.converted(init, type);
      return () => this.values.set(variable, value);
    }
    if (!sameType(targetOf(this.b.typeOf(init)), type.to)) refuse();
    const address = this.pointer(init);
    return () => this.pointers.set(variable, address);
  }

  private swizzle(node: Expression): { whole: Expression; lanes: readonly number[] } | undefined {
    const lanes = this.b.analysis.swizzleOf(node);
    if (!lanes || node.kind !== "Member") return undefined;
    if (Math.max(...lanes) >= supported(this.b.typeOf(node.base)).lanes) refuse();
    return { whole: node.base, lanes };
  }

  private isStored(node: Expression): boolean {
    if (node.kind === "Unary") return node.operator === "*";
    return node.kind === "Name" || node.kind === "Index" || (node.kind === "Member" && !this.swizzle(node));
  }

  /** Reads lanes of a variable or of memory. */
  private lanesOf(node: Expression, lanes: readonly number[]): Slots {
    const { b, formula } = this;
    const bound = this.values.get(variableOf(b, node));
    if (bound) return pick(bound, lanes);
    const type = supported(b.typeOf(node));
    const register = registerOf(b, node);
    if (register !== undefined)
      return lanes.map((lane) => formula.add(type.lanes > 1 ? Op.Lane : Op.Scalar, register, lane));
    const address = this.accessed(node, Op.Readable);
    return lanes.map((lane) =>
      formula.add(type.element === "int" ? Op.LoadInt : Op.LoadFloat, address, lane * LANE_BYTES),
    );
  }

  private accessed(node: Expression, check: Op): Slot {
    if (this.b.analysis.storageOf(node)?.volatile) refuse();
    const address = this.address(node);
    this.formula.add(check, address, sizeOf(this.b.typeOf(node)));
    return address;
  }

  private address(node: Expression): Slot {
    const { b, formula } = this;
    if (node.kind === "Member") return this.member(node);
    if (node.kind === "Unary" && node.operator === "*") return this.pointer(node.operand);
    if (node.kind === "Index") {
      const base = this.pointer(node.base);
      const [index] = this.converted(node.index, numeric("int"));
      return formula.add(Op.Element, base, index, strideOf(b.typeOf(node.base)));
    }
    const home = b.homes.get(variableOf(b, node) ?? refuse());
    return home && "block" in home ? formula.add(Op.Variable, home.block) : refuse();
  }

  private member(node: Member): Slot {
    const { b, formula } = this;
    const record = targetOf(b.typeOf(node.base));
    if (record.kind !== "record") refuse();
    const offset = pathToField(record, node.name).reduce((sum, field) => sum + field.offset, 0);
    const base = node.arrow ? this.pointer(node.base) : this.address(node.base);
    return formula.add(Op.Part, base, offset, sizeOf(b.typeOf(node)));
  }

  private pointer(node: Expression): Slot {
    const { b, formula } = this;
    const type = b.typeOf(node);
    if (!isPointerLike(type)) refuse();
    if (type.kind === "array") return formula.add(Op.Part, this.address(node), 0, sizeOf(type));
    if (node.kind === "Unary" && node.operator === "&") return this.address(node.operand);
    return this.pointers.get(variableOf(b, node)) ?? formula.add(Op.Pointer, registerOf(b, node) ?? refuse());
  }
}

function pick(value: Slots, lanes: readonly number[]): Slots {
  return lanes.map((lane) => value[lane]);
}
