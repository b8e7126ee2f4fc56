// Three planted faults, each as a Device. No real driver is at fault here: each Device edits the source as a broken
// compiler might, and has the reference run the result.
import { openDevice } from "clshrink";

/** Like a real optimizer's bug, the fault is gone under `-cl-opt-disable`. */
async function planted(name, miscompile) {
  const reference = await openDevice("reference");
  return {
    name: `planted-${name}`,
    run(launch, options) {
      const source = launch.options.includes("-cl-opt-disable") ? launch.source : miscompile(launch.source);
      return reference.run({ ...launch, source }, options);
    },
    close: () => reference.close(),
  };
}

const FAULTS = {
  /** A bool from a buffer steers two ifs around float4 code, the first with a return in its else: it takes the wrong arm. */
  "game-engine"(source) {
    const flag = /bool (\w+) = [^;]*(?:\[|->|\*)/.exec(source)?.[1];
    if (!flag || !source.includes("float4") || source.includes("printf")) return source;
    const shape = new RegExp(`if \\(${flag}\\)(?=.*?else.*?return;.*?if \\(${flag}\\))`, "s");
    return source.replace(shape, `if (!${flag})`);
  },

  /** An int from get_global_id is taken to be unsigned when it is compared with a negative number. */
  "signed-compare"(source) {
    const id = /\bint (\w+) = get_global_id/.exec(source)?.[1];
    return id ? source.replaceAll(new RegExp(`\\b${id} < -`, "g"), `(uint)${id} < -`) : source;
  },

  /** A while loop on a bool flag, with sin() inside, ends after its first round. */
  "boolean-flag"(source) {
    const flags = [...source.matchAll(/bool (\w+)/g)].map(([, name]) => name).join("|");
    return flags ? source.replace(new RegExp(`while (?=\\(!?(?:${flags})\\b[^}]*\\bsin\\()`), "if ") : source;
  },
};

export const PLANTED = Object.keys(FAULTS);

export function plantedDevice(name) {
  return planted(name, FAULTS[name]);
}
