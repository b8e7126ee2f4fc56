// Operators and built-ins on ordinary values, as the usual run computes them.
import { type Formula, Op, refuse, type Slot, type Slots } from "./formula.js";

type Operation = (formula: Formula, a: Slots, b: Slots) => Slots;

/** A scalar second operand stands for itself in every lane. */
function lanewise(op: Op): Operation {
  return (formula, a, b) => a.map((x, lane) => formula.add(op, x, b[lane] ?? b[0]));
}

function swapped(op: Op): Operation {
  return (formula, [a], [b]) => [formula.add(op, b, a)];
}

function skipping(choice: keyof Formula["skips"], operation: Operation): Operation {
  return (formula, a, b) => {
    formula.skips[choice] = true;
    return operation(formula, a, b);
  };
}

function sumOfProducts(formula: Formula, a: Slots, b: Slots): Slot {
  let sum = formula.add(Op.Product, a[0], b[0]);
  for (let lane = 1; lane < a.length; lane++) sum = formula.add(Op.Accumulate, a[lane], b[lane], sum);
  return sum;
}

const dot: Operation = (formula, a, b) => [formula.add(Op.Round, sumOfProducts(formula, a, b))];
const length: Operation = (formula, a) => [formula.add(Op.Root, sumOfProducts(formula, a, a))];
const cross: Operation = (formula, a, b) => {
  const minor = (i: number, j: number): Slot => formula.add(Op.Minor, a[i], b[j], a[j], b[i]);
  return [minor(1, 2), minor(2, 0), minor(0, 1), formula.constant(0)].slice(0, a.length);
};

const COMPARISONS: readonly [string, Operation][] = [
  ["<", lanewise(Op.Less)],
  ["<=", lanewise(Op.AtMost)],
  [">", swapped(Op.Less)],
  [">=", swapped(Op.AtMost)],
  ["==", lanewise(Op.Equal)],
  ["!=", lanewise(Op.Unequal)],
];

const OPERATIONS = {
  float: new Map<string, Operation>([
    ...COMPARISONS,
    ["+", lanewise(Op.Add)],
    ["-", lanewise(Op.Subtract)],
    ["*", skipping("either", lanewise(Op.Multiply))],
    ["/", skipping("error", lanewise(Op.Divide))],
    ["fmin", lanewise(Op.Least)],
    ["fmax", lanewise(Op.Greatest)],
    ["dot", skipping("error", dot)],
    ["length", skipping("error", length)],
    ["cross", skipping("error", cross)],
  ]),
  int: new Map<string, Operation>([
    ...COMPARISONS,
    ["+", lanewise(Op.AddInts)],
    ["-", lanewise(Op.SubtractInts)],
    ["*", lanewise(Op.MultiplyInts)],
    ["&", lanewise(Op.And)],
    ["|", lanewise(Op.Or)],
    ["^", lanewise(Op.Xor)],
    ["<<", lanewise(Op.ShiftLeft)],
    [">>", lanewise(Op.ShiftRight)],
  ]),
};

export type Element = keyof typeof OPERATIONS;

/** An operator or a built-in, on operands with lanes of this type. */
export function operationOf(name: string, element: Element): Operation {
  return OPERATIONS[element].get(name) ?? refuse();
}
