// The code for lvalues: where they are, and how to read and write them.
import type { Expression, Index, Member, Variable } from "../../ir/tree.js";
import { type Numeric, numeric, pathToField, SCALARS, sizeOf, spacingOf } from "../../ir/types.js";
import { alignmentAt, checkOf, followsPointer } from "../compile/addresses.js";
import { isPointerLike, strideOf, targetOf } from "../compile/pointers.js";
import { isAddressable, isLanes } from "../compile/swizzles.js";
import { blockOf, storedSize, variableOf } from "../compile/variables.js";
import type { Allocation } from "../runtime/allocation.js";
import type { Frame } from "../runtime/frame.js";
import type { Run } from "../runtime/run.js";

import { type Emitter, isWide, NotGenerated, type Parts, type Register } from "./emitter.js";
import { checked, located, read, readLanes, regionOf, write, writeLanes } from "./load-store.js";
import { signedCount } from "./longs.js";

/** An lvalue that has been located. */
export interface Location {
  read(): Parts;
  write(value: Parts): void;
}

/** `stride` is negative to move back. */
export function advanced(e: Emitter, [region, at, ...limits]: Parts, count: string, type: Numeric, stride: number) {
  const elements = isWide(type.element) ? e.call(signedCount, count) : count;
  return [region, e.temp(`${at}${stride < 0 ? "-" : "+"}${elements}*${Math.abs(stride)}`), ...limits];
}

export function offsetBy(e: Emitter, base: Expression, index: Expression, sign: number): Parts {
  const [type, indexType] = [e.b.typeOf(base), e.b.typeOf(index)];
  if (!isPointerLike(type) || indexType.kind !== "numeric") throw new NotGenerated();
  const pointer = e.expression(base);
  return advanced(e, pointer, e.expression(index)[0], indexType, sign * strideOf(type));
}

/** The pointer, bound to the object of this size that starts there. */
export function limited(e: Emitter, [region, at, start, end]: Parts, size: number): Parts {
  if (size === 0) throw new NotGenerated();
  if (start === undefined) return [region, at, at, e.temp(`${at}+${size}`)];
  return [region, at, e.temp(`max(${at},${start})`), e.temp(`min(${at}+${size},${end})`)];
}

function staticRegion(e: Emitter, variable: Variable): string {
  const blockIn = blockOf(e.b, variable);
  // Its initialiser runs once, and is not undone.
  const find = (run: Run): Allocation => {
    const { journal } = run;
    run.journal = undefined;
    try {
      return blockIn({ run, item: run.item } as Frame);
    } catch (error) {
      run.statics.delete(variable);
      throw error;
    } finally {
      run.journal = journal;
    }
  };
  const region = regionOf(e, e.call(find, "run"));
  return e.temp(e.b.unit.isPrivate(variable) ? region : `${e.module.runVariable()}??=${region}`);
}

/** The address of a member is not yet bound to it, since an access to the whole member needs no such check. */
export function addressOf(e: Emitter, node: Expression): Parts {
  const { b } = e;
  const own = b.isAggregate(b.typeOf(node)) && b.language.generateExpression?.(e, node);
  if (own) return own;
  switch (node.kind) {
    case "Name": {
      const variable = variableOf(b, node);
      if (variable && b.unit.isStatic(variable)) return [staticRegion(e, variable), "0"];
      const block = variable && e.blocks.get(variable);
      if (!block) throw new NotGenerated();
      return [regionOf(e, block), "0"];
    }
    case "Index":
      if (b.language.rules.arraysAreValues) return elementAddress(e, node);
      return b.typeOf(node.base).kind === "numeric"
        ? offsetBy(e, node.index, node.base, 1)
        : offsetBy(e, node.base, node.index, 1);
    case "Member": {
      const record = targetOf(b.typeOf(node.base));
      const path = record.kind === "record" ? pathToField(record, node.name) : [];
      if (path.length === 0) throw new NotGenerated();
      const [region, at, ...limits] = followsPointer(b, node) ? e.expression(node.base) : addressOf(e, node.base);
      return [region, e.temp(`${at}+${path.reduce((sum, field) => sum + field.offset, 0)}`), ...limits];
    }
    case "String":
    case "CompoundLiteral":
      throw new NotGenerated();
    default:
      return e.expression(node.kind === "Unary" && node.operator === "*" ? node.operand : node);
  }
}

function elementAddress(e: Emitter, { base, index }: Index): Parts {
  const type = e.b.typeOf(base);
  const array = type.kind === "pointer" ? type.to : type;
  if (array.kind !== "array") throw new NotGenerated();
  const [region, at] = type === array ? addressOf(e, base) : e.expression(base);
  const stride = spacingOf(array.of);
  const count = indexBelow(e, index, array.unsized ? `floor((${region}.end-${at})/${stride})` : array.length);
  return [region, e.temp(`${at}+${count}*${stride}`)];
}

function indexBelow(e: Emitter, index: Expression, length: string | number): string {
  const [count] = e.expression(index);
  e.bailIf(`${count}<0||${count}>=${length}`);
  return count;
}

function registerOf(e: Emitter, node: Expression): Register | undefined {
  const variable = variableOf(e.b, node);
  return variable && e.registers.get(variable);
}

/** `writer` is the assignment, if there is one. */
export function locationOf(e: Emitter, node: Expression, writer: Expression = node): Location {
  const { b } = e;
  if (isLanes(b, node)) return lanesLocation(e, node, writer);
  const register = registerOf(e, node);
  if (register) return inRegister(e, node, register, [...register.parts.keys()]);
  const type = b.typeOf(node);
  const pointer = addressOf(e, node);
  if (storedSize(type) === 0) throw new NotGenerated();
  return {
    read() {
      const load = checkOf(b, node, type, node, "read");
      return read(e, checked(e, pointer, "read", load), pointer, type, load.site);
    },
    write(value) {
      const store = checkOf(b, node, type, writer, "write");
      write(e, checked(e, pointer, "write", store), pointer, type, store.site, value);
    },
  };
}

function inRegister(e: Emitter, node: Expression, { parts, mask }: Register, picked: readonly number[]): Location {
  const own = picked.map((lane) => parts[lane]);
  const bits = picked.reduce((all, lane) => all | (1 << lane), 0);
  return {
    read() {
      if (mask) e.bailIf(`(${mask}&${bits})!==${bits}`);
      return own;
    },
    write(value) {
      e.assign(e.b.typeOf(node), own, value);
      if (mask) e.line(`${mask}|=${bits}`);
    },
  };
}

/** The vector under any swizzles, and which of its lanes they pick. */
function resolveLanes(e: Emitter, node: Expression): { vector: Expression; picked: readonly number[] } {
  const { b } = e;
  if (!isLanes(b, node))
    return { vector: node, picked: [...new Array((targetOf(b.typeOf(node)) as Numeric).lanes).keys()] };
  const inner = resolveLanes(e, node.base);
  const own = node.kind === "Member" ? b.analysis.swizzleOf(node) : [Number(b.analysis.constantOf(node.index))];
  const picked = own?.map((lane) => inner.picked[lane]);
  if (!picked || picked.some((lane) => lane === undefined)) throw new NotGenerated();
  return { vector: inner.vector, picked };
}

function lanesLocation(e: Emitter, node: Member | Index, writer: Expression): Location {
  if (node.kind === "Index" && e.b.language.rules.variablesStartAtZero && !isLanes(e.b, node.base))
    return indexedLane(e, node, writer);
  const { vector, picked } = resolveLanes(e, node);
  const isPointer = isPointerLike(e.b.typeOf(vector));
  const register = isPointer ? undefined : registerOf(e, vector);
  if (register) return inRegister(e, node, register, picked);
  if (isPointer || isAddressable(e.b, vector)) return lanesInMemory(e, node, vector, () => picked, writer);
  if (writer !== node) throw new NotGenerated();
  return inRegister(e, node, { parts: e.expression(vector) }, picked);
}

/** For a vector with no lane that is unset. */
function indexedLane(e: Emitter, node: Index, writer: Expression): Location {
  const { base, index } = node;
  const type = e.b.typeOf(base);
  const pick = (): string => indexBelow(e, index, (targetOf(type) as Numeric).lanes);
  const isInMemory = type.kind === "pointer" || (!registerOf(e, base) && isAddressable(e.b, base));
  if (isInMemory) return lanesInMemory(e, node, base, () => [pick()], writer);
  const parts = e.expression(base);
  const picked = pick();
  const element = e.b.typeOf(node);
  const onPicked = (assign: (part: string) => void): void => {
    for (const [lane, part] of parts.entries()) e.nested(`if(${picked}===${lane})`, () => assign(part));
  };
  return {
    read() {
      const value = e.variable(element);
      onPicked((part) => e.assign(element, value, [part]));
      return value;
    },
    write: (value) => onPicked((part) => e.assign(element, [part], value)),
  };
}

function lanesInMemory(
  e: Emitter,
  node: Expression,
  vector: Expression,
  pick: () => readonly (number | string)[],
  writer: Expression,
) {
  const { b } = e;
  const isPointer = isPointerLike(b.typeOf(vector));
  const type = targetOf(b.typeOf(vector)) as Numeric;
  const [size, element] = [sizeOf(type), numeric(type.element)];
  const pointer = isPointer ? e.expression(vector) : addressOf(e, vector);
  const [region, start] = pointer;
  const { accessesAreAligned, laneStoresWriteVector } = b.language.rules;

  const block = located(e, pointer, size, isPointer && !accessesAreAligned ? size : alignmentAt(b, vector, type));
  const places = pick().map((lane) => e.temp(`${start}+${lane}*${SCALARS[type.element].bytes}`));
  const location: Location = {
    read() {
      const load = checkOf(b, isPointer ? node : vector, element, node, "read");
      const lanes = places.flatMap((at) => readLanes(e, checked(e, [region, at], "read", load), at, element));
      if (!laneStoresWriteVector)
        e.line(`${block}.accesses?.checkOtherLanes(run,${start},${size},"read",${e.constant(load.site)})`);
      return lanes;
    },
    write(value) {
      const store = checkOf(b, isPointer ? node : vector, element, writer, "write");
      for (const [index, at] of places.entries())
        writeLanes(e, checked(e, [region, at], "write", store), at, element, [value[index]]);
      if (laneStoresWriteVector) {
        e.line(`${block}.accesses?.record(run,${start},${size},"write",${e.constant(store.site)})`);
        return;
      }
      e.line(`${block}.accesses?.recordLaneStore(run,${start},${e.constant(store.site)})`);
      e.line(`${block}.accesses?.checkOtherLanes(run,${start},${size},"write",${e.constant(store.site)})`);
    },
  };
  return location;
}
