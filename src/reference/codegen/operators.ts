// The code for an operator on one lane. What is rare goes to the closures' operator.
import { COMPARISONS } from "../../ir/operators.js";
import type { BinaryOperator } from "../../ir/tree.js";
import { isFloat, type Numeric, numeric, type ScalarName } from "../../ir/types.js";
import { causeCode } from "../bounds/intervals.js";
import { type Operator, operatorOf } from "../compile/operators.js";
import { INTEGERS } from "../numerics/convert.js";
import type { Site } from "../runtime/faults.js";
import { laneOf } from "../runtime/values.js";
import { type Emitter, isWide, type Parts } from "./emitter.js";
import { WRAPPING } from "./longs.js";
import { allowEitherZero } from "./slot-float-modes.js";
import { addProduct } from "./slot-sums.js";
import { areOrdered } from "./slots.js";
import { causeOfTest } from "./values.js";

const SAFE = Number.MAX_SAFE_INTEGER;

/** The JavaScript for each operator. Looking it up keeps the tree's own strings out of the code. */
export const SYMBOLS = Object.fromEntries([
  ..."+ - * / % & | ^ << >> < > <= >= && ||".split(" ").map((symbol) => [symbol, symbol]),
  ["==", "==="],
  ["!=", "!=="],
]) as Readonly<Record<BinaryOperator, string>>;

/** Takes a whole number, or one that is to lose its fraction, modulo the width of a type of up to 32 bits. */
export function wrapped(element: ScalarName, code: string): string {
  const { bits, signed } = INTEGERS[element];
  if (bits === 32) return signed ? `(${code})|0` : `(${code})>>>0`;
  return signed ? `(${code})<<${32 - bits}>>${32 - bits}` : `(${code})&${2 ** bits - 1}`;
}

export function rounded(element: ScalarName, code: string): string {
  return element === "float" ? `fround(${code})` : code;
}

interface Operation {
  readonly operator: BinaryOperator;
  /** A scalar. */
  readonly type: Numeric;
  readonly site: Site;
  readonly a: string;
  readonly b: string;
  general(): Parts;
}

/** Both operands have the type given. With `mayOverwrite`, a sum may be left in the slots of the left one. */
export function operate(
  e: Emitter,
  operator: BinaryOperator,
  type: Numeric,
  site: Site,
  left: Parts,
  right: Parts,
  mayOverwrite = false,
) {
  const scalar = numeric(type.element);
  const isTest = operator in COMPARISONS || operator === "&&" || operator === "||";
  const closure = operatorOf(operator, scalar, site, e.b.contracts);
  return left.map((a, lane) => {
    const b = right[lane];
    const general = (): Parts => {
      const call = e.call(closure, e.boxed(scalar, [a]), e.boxed(scalar, [b]), "run");
      if (isTest && isFloat(type) && e.isInCondition) return openTest(e, call);
      return e.unboxed(isTest ? numeric("int") : scalar, call, () => [a, b]);
    };
    const operation = { operator, type: scalar, site, a, b, general };
    if (isTest)
      return type.lanes > 1 && !e.b.language.rules.testsGiveBools
        ? e.temp(`0-${test(e, operation)}`)
        : test(e, operation);
    if (isFloat(type))
      return e.inSlots(type)
        ? onSlots(e, operation, closure, mayOverwrite && !right.includes(a))
        : onFloats(e, operation);
    return isWide(type.element) ? onLongs(e, operation) : onIntegers(e, operation);
  });
}

/** The operands of a product that is yet to be computed. */
export interface Factors {
  readonly site: Site;
  readonly left: Parts;
  readonly right: Parts;
}

/** `total + factors` or `total - factors`, on `float`s in the `intervals` style. */
export function addProducts(
  e: Emitter,
  operator: BinaryOperator,
  site: Site,
  total: Parts,
  factors: Factors,
  mayOverwrite = false,
): Parts {
  const scalar = numeric("float");
  const { left, right } = factors;
  return total.map((term, lane) => {
    const inPlace = mayOverwrite && !left.includes(term) && !right.includes(term);
    const rest = [left[lane], right[lane], operator === "-" ? -1 : 1, factors.site.id, causeCode("fusing", site)];
    const general = (): Parts =>
      operate(
        e,
        operator,
        scalar,
        site,
        [term],
        operate(e, "*", scalar, factors.site, [left[lane]], [right[lane]]),
        inPlace,
      );
    const sum = e.slotBy(scalar, (to) => e.call(addProduct, to, term, ...rest), general, inPlace ? term : undefined);
    return eitherZeroSlot(e, sum, site);
  });
}

/** Notes for the `if` around that the result may be another. */
function openTest(e: Emitter, code: string): Parts {
  const cell = e.temp(code);
  e.line(`${e.openCauses.at(-1)}??=${e.call(causeOfTest, cell)}`);
  return [e.temp(e.call(laneOf, cell))];
}

function test(e: Emitter, { operator, type, a, b, general }: Operation): string {
  const compare = (x: string, y: string): Parts => {
    const truth = operator in COMPARISONS ? `${x}${SYMBOLS[operator]}${y}` : `${x}!==0${SYMBOLS[operator]}${y}!==0`;
    return [e.temp(`${truth}?1:0`)];
  };
  if (!isFloat(type)) return compare(a, b)[0];
  requireFinite(e, a, b);
  if (e.inSlots(type)) {
    const isPlain = operator in COMPARISONS && type.element !== "half" ? e.call(areOrdered, a, b) : "false";
    const fast = (): Parts => compare(`${a}.value`, `${b}.value`);
    return e.either(numeric("int"), isPlain, fast, general)[0];
  }
  return compare(a, b)[0];
}

/** Some float modes promise nothing of NaNs and infinities. */
export function requireFinite(e: Emitter, ...lanes: Parts): void {
  const field = e.findsBounds ? ".value" : "";
  if (e.module.floatMode.finiteOnly) e.bailIf(`${lanes.map((lane) => `${lane}${field}*0`).join("+")}!==0`);
}

/** The slot, after the code that lets a zero in it have either sign, if the float mode says so. */
export function eitherZeroSlot(e: Emitter, slot: string, site: Site): string {
  if (e.module.floatMode.unsignedZeros) e.line(e.call(allowEitherZero, slot, causeCode("relaxed", site)));
  return slot;
}

function onIntegers(e: Emitter, { operator, type: { element }, a, b }: Operation): string {
  const { bits, signed, min } = INTEGERS[element];
  if (operator === "<<" || operator === ">>") {
    const symbol = operator === ">>" && !signed ? ">>>" : SYMBOLS[operator];
    return e.temp(wrapped(element, `${a}${symbol}(${b}&${bits - 1})`));
  }
  const code = `${a}${SYMBOLS[operator]}${b}`;
  if (operator === "/" || operator === "%") e.bailIf(signed ? `${b}===0||${b}===-1&&${a}===${min}` : `${b}===0`);
  if (!signed || !"+-*".includes(operator) || e.b.language.rules.signedOverflowWraps)
    return e.temp(wrapped(element, operator === "*" ? `imul(${a},${b})` : code));
  const exact = e.temp(code);
  const result = e.temp(wrapped(element, exact));
  e.bailIf(`${result}!==${exact}`);
  return result;
}

function onLongs(e: Emitter, { operator, type, a, b, general }: Operation): string {
  const inRange = (lane: string, end: number): string => `${lane}>=0&&${lane}<${end}`;
  const symbol = SYMBOLS[operator];
  const bitwise = [`${inRange(a, 2 ** 32)}&&${inRange(b, 2 ** 32)}`, `(${a}${symbol}${b})>>>0`];
  const byOperator: Partial<Record<BinaryOperator, string[]>> = {
    "/": [`${b}!==0`, `(${a}-${a}%${b})/${b}+0`],
    "%": [`${b}!==0`, `${a}%${b}+0`],
    "<<": [inRange(b, 31), `${a}*(1<<${b})`],
    ">>": [inRange(b, 61), `floor(${a}/(1<<(${b}>>1))/(1<<(${b}+1>>1)))`],
    "&": bitwise,
    "|": bitwise,
    "^": bitwise,
  };
  const [applies, code] = byOperator[operator] ?? ["true", `${a}${symbol}${b}+0`];
  const value = e.temp(`typeof ${a}==="number"&&typeof ${b}==="number"&&${applies}?${code}:${2 * SAFE}`);
  const fits = `${value}>=${INTEGERS[type.element].signed ? -SAFE : 0}&&${value}<=${SAFE}`;
  const wrapping = INTEGERS[type.element].signed ? undefined : WRAPPING[operator];
  return e.either(type, fits, () => [value], wrapping ? () => [e.temp(e.call(wrapping, a, b))] : general)[0];
}

/** The code for whether the run has noted all that an operation could tell it, so that only the rounding is left. */
export function isSettled(e: Emitter, element: ScalarName, ...choices: readonly ("error" | "either")[]): string {
  const { style, floatMode } = e.module;
  if (style !== "nearest" || element === "half") return "false";
  const needed = new Set(choices);
  if (floatMode.unsignedZeros) needed.add("either");
  if (floatMode.relaxed) needed.add("error");
  return [...needed].map((choice) => `seen.${choice}===true`).join("&&") || "true";
}

function onFloats(e: Emitter, { operator, type, a, b, general }: Operation): string {
  const { element } = type;
  const { relaxed, divisionUlps } = e.module.floatMode;
  const code = `${a}${SYMBOLS[operator]}${b}`;
  let applies = isSettled(e, element);
  if (operator === "*" && applies === "true" && element === "float")
    applies = `seen.either===true||fround(${code})===${code}`;
  else if (operator === "*") applies = isSettled(e, element, "either");
  else if (operator === "/" && divisionUlps[element] > 0) applies = isSettled(e, element, "error");
  if (operator === "/" && relaxed) applies = "false";
  const fast = (): Parts => {
    const result = e.normal(element, rounded(element, code));
    requireFinite(e, a, b, result);
    return [result];
  };
  return e.either(type, applies, fast, general)[0];
}

function onSlots(
  e: Emitter,
  { operator, type, site, a, b }: Operation,
  closure: Operator,
  mayOverwrite: boolean,
): string {
  const { floatMode } = e.module;
  const { contracts } = e.b;
  const { product, quotient, sum, operateOnCells } = e.onSlots;
  const [id, accuracy] = [contracts ? site.id : -site.id, causeCode("accuracy", site)];
  const to = mayOverwrite && "+-".includes(operator) ? a : e.slot();
  const fast = (): string => {
    if (operator === "*") return e.call(product, to, a, b, id, accuracy, 0);
    if (operator === "/") return e.call(quotient, to, a, b, id, accuracy, floatMode.divisionUlps.float);
    const sign = operator === "-" ? -1 : 1;
    return e.call(sum, to, a, b, sign, contracts || floatMode.mad, causeCode("fusing", site), 0);
  };
  // It is one call, since V8 does not optimize a function with much code, even if that is never run.
  const general = e.call(operateOnCells, "run", e.constant(closure), to, a, b);
  e.line(type.element === "float" ? `if(${fast()}===false)${general}` : general);
  return to;
}
