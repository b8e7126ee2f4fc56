// What a launch's options mean to WebGPU.
import { preprocessorOptions, splitOptions, withoutPreprocessorOptions } from "../../case/build-options.js";
import { constantsOf } from "../../case/shader/constants.js";
import { InputError } from "../../errors.js";

const TOGGLES = /^(?:--)?((?:en|dis)able-dawn-features)=([\w,]*)$/;

export interface ShaderOptions {
  /** The values of overrides, by name or id. */
  readonly constants: Readonly<Record<string, number>>;
  /** Dawn's, with each name once, since Dawn would keep only the last. */
  readonly flags: readonly string[];
}

export function readOptions(options: string): ShaderOptions {
  const constants = constantsOf(options);
  const unset = Object.keys(constants).find((name) => !Number.isFinite(constants[name]));
  if (unset !== undefined) throw new InputError(`The override ${unset} needs a finite number, true or false.`);
  const foreign = preprocessorOptions(options).flatMap(({ flag, value }) => (flag === "-D" ? [] : flag + value));
  const toggles = new Map<string, string[]>();
  for (const word of [...foreign, ...splitOptions(withoutPreprocessorOptions(options))]) {
    const [, flag, names] = TOGGLES.exec(word) ?? [];
    if (!flag) throw unknownOption(word);
    toggles.set(flag, [...(toggles.get(flag) ?? []), names]);
  }
  return { constants, flags: [...toggles].map(([flag, names]) => `${flag}=${names.join(",")}`).sort() };
}

function unknownOption(word: string): InputError {
  const remedy = /^(?:--)?backend=/.test(word)
    ? "Name the back end in the device, as in dawn/opengles."
    : "Write -DNAME=VALUE for an override, and enable-dawn-features=A,B or disable-dawn-features=A,B for Dawn's toggles.";
  return new InputError(`WebGPU has no option "${word}". ${remedy}`);
}
