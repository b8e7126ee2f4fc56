// The calls at which a workgroup waits. Each orders the accesses to one address space.
import { alignmentOf, sizeOf, type Type } from "../../../ir/types.js";
import type { CallSite } from "../../../reference/language-runtime.js";
import type { Site } from "../../../reference/runtime/faults.js";
import type { Collective } from "../../../reference/runtime/frame.js";
import { access, copy, LaneAccess } from "../../../reference/runtime/memory.js";
import type { Run } from "../../../reference/runtime/run.js";
import type { FatPointer, RuntimeValue } from "../../../reference/runtime/values.js";
import { fromCells } from "./arithmetic.js";

const CLOCKS = new Map<string, keyof Run["clocks"]>([
  ["workgroupBarrier", "local"],
  ["storageBarrier", "global"],
  ["textureBarrier", "texture"],
]);

export function isBarrier(name: string): boolean {
  return CLOCKS.has(name);
}

export function isCollective(name: string): boolean {
  return isBarrier(name) || name === "workgroupUniformLoad";
}

export function barrierFor(call: CallSite): Collective | undefined {
  const { name, result } = call.overload;
  if (!isCollective(name)) return undefined;
  const [site, clock] = [call.site({ scalar: true }), CLOCKS.get(name)];
  const perform: Collective["perform"] = (run, argsByItem) => {
    run.clocks[clock ?? "local"].advance();
    if (clock) return [];
    const value = load(run, argsByItem[0][0] as FatPointer, result, site);
    run.clocks.local.advance();
    return argsByItem.map(() => value);
  };
  return { site, perform, scope: "work-group" };
}

function load(run: Run, from: FatPointer, type: Type, site: Site): RuntimeValue {
  const size = sizeOf(type);
  access(run, from, size, 1, "read", site);
  if (type.kind === "numeric") return fromCells(new LaneAccess(type.element).readVector(run, from, type.lanes, site));
  const { pointer } = run.allocate({
    name: "a temporary object",
    space: "private",
    size,
    alignment: alignmentOf(type),
  });
  copy(run, from, pointer, size, site);
  return pointer;
}
