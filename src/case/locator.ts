import { InputError } from "../errors.js";
import type { ScalarName } from "../ir/types.js";

export type Key = string | number;

/** The location of a value in the user's input. Its line is looked up only for an error. */
export class Locator {
  constructor(
    private readonly locate: (path: readonly Key[]) => string,
    private readonly path: readonly Key[] = [],
    /** The name that the input's language has for a type. */
    readonly typeName: (element: ScalarName) => string = (element) => element,
  ) {}

  withTypeNames(typeName: Locator["typeName"]): Locator {
    return new Locator(this.locate, this.path, typeName);
  }

  at(...keys: readonly Key[]): Locator {
    return new Locator(this.locate, [...this.path, ...keys], this.typeName);
  }

  error(message: string): InputError {
    const steps = this.path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
    const name = steps.join("").replace(/^\./, "");
    return new InputError([this.locate(this.path), name, message].filter(Boolean).join(": "));
  }
}

/** A location in a file that has no finer places. */
export function locatorFor(place: string): Locator {
  return new Locator(() => place);
}
