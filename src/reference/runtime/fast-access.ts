// The commonest accesses: of known `int`s and `float`s, at a place where no check has anything to say or to record.
import type { Type } from "../../ir/types.js";
import { vectorOf } from "../vectors.js";
import { SHADOW } from "./allocation.js";
import type { Run } from "./run.js";
import type { FatPointer, Numbers, RuntimeValue } from "./values.js";

/** A value of one type, `skip` bytes on from a pointer. What it declines goes through `access`. */
export class FastAccess {
  /** Those of `size` that hold lanes: all but the fourth of a 3-vector. */
  private readonly laneBytes: number;

  private constructor(
    private readonly isFloat: boolean,
    private readonly lanes: number,
    private readonly skip: number,
    private readonly size: number,
    private readonly alignment: number,
  ) {
    this.laneBytes = 4 * lanes;
  }

  static of(type: Type, skip: number, size: number, alignment: number): FastAccess | undefined {
    if (type.kind !== "numeric") return undefined;
    const { element, lanes } = type;
    const isCommon = element === "float" ? lanes !== 2 && lanes <= 4 : element === "int" && lanes === 1;
    return isCommon ? new FastAccess(element === "float", lanes, skip, size, alignment) : undefined;
  }

  read(run: Run, pointer: FatPointer): Numbers | undefined {
    const { block } = pointer;
    const at = pointer.offset + this.skip;
    if (!this.passes(run, pointer, at) || !block.isKnown(at, this.laneBytes)) return undefined;
    const { view } = block;
    if (!this.isFloat) return view.getInt32(at, true);
    const x = view.getFloat32(at, true);
    if (this.lanes === 1) return x;
    const y = view.getFloat32(at + 4, true);
    const z = view.getFloat32(at + 8, true);
    return this.lanes === 3 ? vectorOf(x, y, z) : vectorOf(x, y, z, view.getFloat32(at + 12, true));
  }

  /** Whether it has stored the value. */
  write(run: Run, pointer: FatPointer, value: RuntimeValue): boolean {
    const { block } = pointer;
    const at = pointer.offset + this.skip;
    if (block.space !== "private" || block.readOnly || block.borrowed || run.item.watches.length > 0) return false;
    if (!this.passes(run, pointer, at)) return false;
    const { view } = block;
    if (this.lanes === 1) {
      if (!isKnownNumber(value)) return false;
      if (this.isFloat) view.setFloat32(at, value, true);
      else view.setInt32(at, value, true);
    } else {
      const cells = value as number[];
      for (let lane = 0; lane < this.lanes; lane++) if (!isKnownNumber(cells[lane])) return false;
      for (let lane = 0; lane < this.lanes; lane++) view.setFloat32(at + 4 * lane, cells[lane], true);
    }
    block.setShadow(at, this.laneBytes, SHADOW.known);
    if (this.size > this.laneBytes) block.setShadow(at + this.laneBytes, this.size - this.laneBytes, SHADOW.unset);
    return true;
  }

  private passes(run: Run, pointer: FatPointer, at: number): boolean {
    const { block } = pointer;
    return (
      pointer.history === undefined &&
      pointer.generation === block.generation &&
      at >= pointer.start &&
      at + this.size <= pointer.end &&
      (at & (this.alignment - 1)) === 0 &&
      this.alignment <= block.alignment &&
      block.restrictions === undefined &&
      block.accesses === undefined &&
      !block.writeOnly &&
      (run.recorder === undefined || block.space === "private")
    );
  }
}

/** The bits of a NaN are not known. */
function isKnownNumber(value: RuntimeValue): value is number {
  return typeof value === "number" && !Number.isNaN(value);
}
