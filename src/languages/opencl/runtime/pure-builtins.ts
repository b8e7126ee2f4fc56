import { pureCall } from "../../../reference/builtins/pure-calls.js";
import type { Builtin, CallSite } from "../../../reference/language-runtime.js";
import { bounderOf } from "./bounds/builtins.js";
import { pureBuiltin } from "./pure/lookup.js";

export function pureFor(call: CallSite): Builtin | undefined {
  return pureCall(call, { lookup: pureBuiltin, bounderOf });
}
