// The code for calls of built-ins. The common ones are written in line, and the others call the closures' built-in.
import { isFloat, type Numeric, SCALARS } from "../../../../ir/types.js";
import { requireBounded } from "../../../../reference/codegen/affine-slots.js";
import { generalCall } from "../../../../reference/codegen/calls.js";
import { type Emitter, NotGenerated, type Parts } from "../../../../reference/codegen/emitter.js";
import { checked, readLanes, writeLanes } from "../../../../reference/codegen/load-store.js";
import { advanced } from "../../../../reference/codegen/lvalues.js";
import { requireTight } from "../../../../reference/codegen/slot-memory.js";
import { targetOf } from "../../../../reference/compile/pointers.js";
import type { CallSite } from "../../../../reference/language-runtime.js";
import { aliasOf } from "../../../../reference/runtime/memory.js";
import { QUERIES } from "../work-items.js";
import { imageCall } from "./images.js";
import { pureCall } from "./pure.js";

export function generateCall(e: Emitter, call: CallSite, args: readonly Parts[]): Parts {
  const { name, params } = call.overload;
  // Printed text is not undone, nor is the bound of a sum that other work-groups have added to.
  if (name === "printf" || (name.startsWith("atom") && params.map(targetOf).some(isFloat))) throw new NotGenerated();
  if (/^(vstore|write_image)/.test(name)) {
    const index = name.startsWith("vstore") ? 0 : args.length - 1;
    const isNarrowed = name.includes("half") || index > 0;
    const check = e.isAffine ? requireBounded : requireTight;
    if (isNarrowed && e.inSlots(params[index])) for (const lane of args[index]) e.line(e.call(check, lane));
  }
  return (
    workItemQuery(e, call, args) ??
    vectorAccess(e, call, args) ??
    imageCall(e, call, args) ??
    pureCall(e, call, args) ??
    generalCall(e, call, args)
  );
}

function workItemQuery(e: Emitter, call: CallSite, [[dimension] = ["0"]]: readonly Parts[]): Parts | undefined {
  const query = QUERIES.get(call.overload.name);
  if (!query || (query.followsLocalSize && e.module.guessedGrid)) return undefined;
  return [e.temp(`${dimension}<3?${e.call(query.read, "run", dimension)}:${query.beyond}`)];
}

function vectorAccess(e: Emitter, call: CallSite, args: readonly Parts[]): Parts | undefined {
  const { name, params } = call.overload;
  const [, direction, digits] = /^v(load|store)(\d+)$/.exec(name) ?? [];
  if (!direction) return undefined;
  const element = targetOf(params[params.length - 1]) as Numeric;
  const type = { ...element, lanes: Number(digits) };
  const alignment = SCALARS[type.element].bytes;
  const access = { site: call.site({ alias: aliasOf(type), scalar: false }), size: type.lanes * alignment, alignment };
  const [[count], base] = args.slice(-2);
  const pointer = advanced(e, base, count, params[params.length - 2] as Numeric, access.size);
  if (direction === "load") return readLanes(e, checked(e, pointer, "read", access), pointer[1], type);
  writeLanes(e, checked(e, pointer, "write", access), pointer[1], type, args[0]);
  return [];
}
