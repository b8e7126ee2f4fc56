// The code that moves values to and from memory.
import type { Node, Variable } from "../../ir/tree.js";
import { isFloat, type Numeric, SCALARS, type ScalarName, sizeOf, type Type } from "../../ir/types.js";
import { isExpression } from "../../ir/walk.js";
import { wholeOf } from "../compile/addresses.js";
import { readerOf, writerOf } from "../compile/load-store.js";
import { layoutOf } from "../compile/variables.js";
import { INTEGERS } from "../numerics/convert.js";
import { Allocation, SHADOW } from "../runtime/allocation.js";
import type { Site } from "../runtime/faults.js";
import { memberBytes, typeCode } from "../stored-types.js";
import { ALL_UNSET, beforeRead, beforeWrite, copyPlainly, locate } from "./accesses.js";
import * as affine from "./affine-slots.js";
import { type Emitter, isWide, type Layout, NotGenerated, type Parts } from "./emitter.js";
import { readLong, writeLong } from "./longs.js";
import * as slots from "./slot-memory.js";

/** Generated code has its private objects from the start, and one for each work-item if it waits. */
const MOST_PRIVATE_BYTES = 1 << 20;

/** The name of a private object for a variable or a temporary. */
export function privateBlock(e: Emitter, node: Node, type: Type): string {
  const options = { ...layoutOf(e.b, node, type), space: "private", address: 0 } as const;
  if (options.size > MOST_PRIVATE_BYTES) throw new NotGenerated();
  const allocate = (): Allocation => {
    const block = new Allocation(options);
    const [values, states] = [block.view, block.shadowView()].map(
      ({ buffer }) => new Int32Array(buffer, 0, block.size >> 2),
    );
    block.words = { values, states };
    return block;
  };
  const shared = e.waits && !e.sharesStorage ? undefined : allocate();
  const name = shared ? e.constant(shared) : e.module.name();
  const [view, shadow] = shared
    ? [e.constant(shared.view), e.constant(shared.shadowView())]
    : [`${name}.view`, `${name}.shadowAsView`];
  if (shared && !e.module.keepsPointers) e.regions.set(name, e.constant(shared.pointer));
  if (!e.b.analysis.storageOf(node)?.const) e.layouts.set(regionOf(e, name), { ...options, block: name, view, shadow });
  if (!shared) e.prologue.push(`const ${name}=${e.constant([])}[run.item.index]??=${e.call(allocate)};`);
  return name;
}

/** Whether a pointer into the variable may be kept, and so outlive it. */
export function hasPointers({ b, module }: Emitter, variable: Variable): boolean {
  const isPointedTo = (node: Node): boolean => {
    const parent = b.parentOf(node);
    if (parent && isExpression(parent) && wholeOf(b, parent) === node) return isPointedTo(parent);
    // A struct's value is its address, which `?:`, a cast or an assignment passes on.
    const passesOn = parent && isExpression(parent) && parent.kind !== "Call";
    if (passesOn && b.typeOf(node).kind === "record" && b.typeOf(parent).kind === "record") return isPointedTo(parent);
    return b.typeOf(node).kind === "array" || (parent?.kind === "Unary" && parent.operator === "&");
  };
  return module.keepsPointers && b.analysis.usesOf(variable).some(isPointedTo);
}

export function regionOf(e: Emitter, block: string): string {
  return e.regions.get(block) ?? `${block}.pointer`;
}

export interface Access {
  readonly site: Site;
  readonly size: number;
  readonly alignment: number;
}

/** Checks the bounds that a pointer has beside its region's. For an object with a known layout, that is all of them. */
function checkLimits(e: Emitter, [region, at, start, end]: Parts, size: number, alignment: number): string | undefined {
  if (start !== undefined) e.bailIf(`${at}<${start}||${at}+${size}>${end}`);
  const layout = e.layouts.get(region);
  if (!layout || alignment > layout.alignment) return undefined;
  e.bailIf(`${at}<0||${at}>${layout.size - size}||(${at}&${alignment - 1})!==0`);
  return layout.block;
}

/** Checks only the bounds and the alignment. Gives the name of the block. */
export function located(e: Emitter, pointer: Parts, size: number, alignment: number): string {
  return checkLimits(e, pointer, size, alignment) ?? e.temp(e.call(locate, pointer[0], pointer[1], size, alignment));
}

/** Gives the name of the block. */
export function checked(e: Emitter, pointer: Parts, mode: "read" | "write", { site, size, alignment }: Access): string {
  e.module.accessSites.add(site);
  const own = checkLimits(e, pointer, size, alignment);
  if (own) return own;
  const [region, at] = pointer;
  const check = e.call(
    mode === "read" ? beforeRead : beforeWrite,
    "run",
    region,
    at,
    size,
    alignment,
    e.constant(site),
  );
  if (mode === "write") return e.temp(check);
  const last = e.module.checkedRegion();
  const isOutside = `${at}<${region}.start||${at}>${region}.end-${size}${alignment > 1 ? `||(${at}&${alignment - 1})!==0` : ""}`;
  const hasEnded = e.module.keepsPointers ? `||${region}.generation!==${region}.block.generation` : "";
  e.line(`if(${region}!==${last}||${isOutside}${hasEnded})${last}=${check}`);
  return e.temp(`${region}.block`);
}

/** The name in DataView's methods. */
function viewType(element: ScalarName): string {
  const { bytes, class: kind } = SCALARS[element];
  if (element === "half") throw new NotGenerated();
  return `${{ float: "Float", signed: "Int", unsigned: "Uint" }[kind]}${8 * bytes}`;
}

/** Undefined unless the name is that of a private object of the function, which has a shadow and is no output. */
function ownLayout(e: Emitter, block: string): Layout | undefined {
  return e.layouts.get(regionOf(e, block));
}

function viewOf(e: Emitter, block: string): string {
  return ownLayout(e, block)?.view ?? `${block}.view`;
}

function hasShadow(e: Emitter, block: string): string {
  return ownLayout(e, block) ? "true" : `${block}.shadow!==undefined`;
}

/** The calls on a block's shadow that cover these bytes, as few as may be. */
function shadowCells(
  e: Emitter,
  block: string,
  at: string,
  size: number,
  call: (method: string, place: string) => string,
) {
  const step = Math.min(4, size & -size);
  const shadow = ownLayout(e, block)?.shadow ?? `${block}.shadowView()`;
  const onCell = (index: number): string => call(`Int${8 * step}`, `${at}+${index * step}`);
  return Array.from({ length: size / step }, (_, index) => `${shadow}.${onCell(index)}`);
}

/** The code for whether these bytes are known. */
function isKnown(e: Emitter, block: string, at: string, size: number): string {
  const states = shadowCells(e, block, at, size, (method, place) => `get${method}(${place},true)`);
  return `!(${hasShadow(e, block)}&&(${states.join("|")})!==0)`;
}

/** Up to this size, an object is unset in line. */
const SMALL_OBJECT = 32;

export function unset(e: Emitter, block: string): void {
  const size = ownLayout(e, block)?.size ?? Infinity;
  const cell = (method: string, place: string): string => `set${method}(${place},${ALL_UNSET},true)`;
  e.line(size <= SMALL_OBJECT ? `${shadowCells(e, block, "0", size, cell)}` : `${block}.unset()`);
}

export function readLanes(e: Emitter, block: string, at: string, type: Numeric): Parts {
  const { element, lanes } = type;
  const { bytes } = SCALARS[element];
  const places = Array.from({ length: lanes }, (_, lane) => `${at}+${lane * bytes}`);
  if (element === "float" && e.inSlots(type)) {
    const loaded = e.variable(type);
    places.forEach((place, lane) => {
      const args = [loaded[lane], block, place];
      e.line(e.isAffine ? e.call(affine.load, "run", ...args) : e.call(slots.load, ...args));
    });
    return loaded;
  }
  // Within an open branch, all that comes of the value loses its bound anyway.
  const mayIgnoreTaint = `(${e.openCauses.join("??")})&&${block}.has(${at},${lanes * bytes},${SHADOW.cause})`;
  e.bailIf(`!(${isKnown(e, block, at, lanes * bytes)}${e.openCauses.length > 0 ? `||${mayIgnoreTaint}` : ""})`);
  const view = e.temp(viewOf(e, block));
  return places.map((place) => {
    if (isWide(element)) return e.temp(e.call(readLong, view, place, INTEGERS[element].signed));
    const code = `${view}.get${viewType(element)}(${place},true)`;
    if (isFloat(type)) return e.normal(element, code);
    const value = e.temp(code);
    if (element === "bool") e.bailIf(`${value}>1`);
    return value;
  });
}

export function writeLanes(e: Emitter, block: string, at: string, type: Numeric, value: Parts): void {
  const { element } = type;
  const { bytes } = SCALARS[element];
  const size = value.length * bytes;
  if (!ownLayout(e, block))
    e.line(`if(${block}.stored!==undefined)${block}.noteStored(${at},${size},${typeCode(element)})`);
  const clears = shadowCells(e, block, at, size, (method, place) => `set${method}(${place},${SHADOW.known},true)`);
  e.line(`if(${hasShadow(e, block)})${clears}`);
  const view = e.temp(viewOf(e, block));
  value.forEach((lane, index) => {
    const place = `${at}+${index * bytes}`;
    if (element === "float" && e.inSlots(type)) e.line(e.call(e.onSlots.store, "run", block, place, lane));
    else if (isWide(element)) e.line(e.call(writeLong, view, place, lane));
    else {
      const number = e.inSlots(type) ? e.temp(e.call(slots.plainValueIn, lane)) : lane;
      if (isFloat(type)) e.bailIf(`${number}!==${number}`);
      e.line(`${view}.set${viewType(element)}(${place},${number},true)`);
    }
  });
}

/** From a place that has passed its checks. The value of a struct is its address. */
export function read(e: Emitter, block: string, pointer: Parts, type: Type, site: Site): Parts {
  if (type.kind === "numeric") return readLanes(e, block, pointer[1], type);
  if (e.b.isAggregate(type)) return pointer;
  if (type.kind !== "pointer") throw new NotGenerated();
  return e.unboxed(type, e.call(readerOf(e.b, type, site), "run", e.boxed(type, pointer.slice(0, 2))));
}

/** To a place that has passed its checks. */
export function write(e: Emitter, block: string, [region, at]: Parts, type: Type, site: Site, value: Parts): void {
  if (type.kind === "numeric") {
    writeLanes(e, block, at, type, value);
    const { bytes } = SCALARS[type.element];
    if (type.lanes === 3 && !type.tight) e.line(`${block}.setShadow(${at}+${3 * bytes},${bytes},${SHADOW.unset})`);
    return;
  }
  if (e.b.isAggregate(type)) {
    copyObject(e, block, [region, at], type, site, value);
    return;
  }
  if (type.kind !== "pointer") throw new NotGenerated();
  // The addresses of private objects are not those that the closures give, so they must not reach shared memory.
  e.bailIf(`${block}.space!=="private"`);
  e.line(e.call(writerOf(e.b, type, site), "run", e.boxed(type, [region, at]), e.boxed(type, value)));
}

function copyObject(
  e: Emitter,
  block: string,
  [region, at]: Parts,
  type: Type,
  site: Site,
  [source, from]: Parts,
): void {
  const size = sizeOf(type);
  e.nested(
    `if(!(${mayCopyWhole(e, block, type)}&&${e.call(copyPlainly, block, at, source, from, size)}===true))`,
    () => {
      e.line(e.call(writerOf(e.b, type, site), "run", e.boxed(type, [region, at]), e.boxed(type, [source, from])));
      if (e.module.style === "intervals") e.line(e.call(slots.requireTightCopy, block, source, from, size));
    },
  );
}

/** The code for whether a store to the block may copy an object's padding like its members. */
function mayCopyWhole({ b }: Emitter, block: string, type: Type): string {
  if (memberBytes(type, "all").every(Boolean)) return "true";
  return b.language.rules.storesKeepPadding ? `!${block}.output` : "false";
}

/** A struct's value is its address, so one that must outlive its source is copied. */
export function temporaryCopy(e: Emitter, node: Node, type: Type, value: Parts): Parts {
  const block = privateBlock(e, node, type);
  const pointer = [regionOf(e, block), "0"];
  write(e, block, pointer, type, e.b.site(node), value);
  return pointer;
}
