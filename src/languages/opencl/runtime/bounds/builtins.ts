// Finds what bounds the result of each pure built-in.

import type { Overload } from "../../../../ir/analysis.js";
import type { Numeric } from "../../../../ir/types.js";
import { reinterpreted } from "../../../../reference/bounds/inexact.js";
import { type Bounder, lanewiseBounder } from "../../../../reference/builtins/bounders.js";
import { bindingOf, type PureBuiltin } from "../../../../reference/builtins/lanewise.js";
import { type Cell, causeOfAll, laneOf, taint, untainted } from "../../../../reference/runtime/values.js";
import { laneAt } from "../../../../reference/vectors.js";
import { pureBuiltin } from "../pure/lookup.js";
import { geometricBounder } from "./geometric.js";

export function bounderOf(overload: Overload, builtin: PureBuiltin, stored?: Numeric): Bounder {
  const bounder = ordinaryBounder(overload, builtin, stored);
  const { name, type, result } = bindingOf(overload);
  if (!name.startsWith("as_") || type === result.element) return bounder;
  // The sign and the payload of a NaN may be any.
  return (args, how) => {
    const [boundOf, values] = [bounder(args, how), args.map(untainted)];
    return (value, lane) => {
      const lanes = builtin.sources?.(values, lane).map(([, from]) => from) ?? [lane];
      const isOfNan = lanes.some((from) => Number.isNaN(laneOf(laneAt(args[0], from))));
      return isOfNan ? taint(value, how.causes.at("unbounded", how.site)) : boundOf(value, lane);
    };
  };
}

function ordinaryBounder(overload: Overload, builtin: PureBuiltin, stored?: Numeric): Bounder {
  const { params, result } = bindingOf(overload);
  const name = overload.name.replace(/^(half|native|fast)_/, "");
  if (name.startsWith("as_") && builtin.lanewise) {
    return ([arg]) =>
      (value, lane) =>
        reinterpreted(laneAt(arg, lane), params[0].element, value, result.element);
  }
  const geometric = geometricBounder(name, builtin);
  if (geometric) return geometric;
  if (builtin.lanewise && !builtin.sources) return lanewiseBounder(overload, pureBuiltin, name, stored);
  const moves = /^(select|shuffle)/.test(name);
  return (args) => (value, lane) => {
    const places = builtin.sources?.(args.map(untainted), lane);
    const sources = places?.flatMap(([arg, from]) => laneAt(args[arg], from) ?? []) ?? args;
    const cause = causeOfAll(moves ? sources.slice(1) : sources);
    return taint(moves ? (sources[0] as Cell) : value, cause);
  };
}
