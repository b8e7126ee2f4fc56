type Method = (...args: never[]) => unknown;

/** Gives one object another method, and leaves its class alone. `replace` gets the method that it had. */
export function intercept<Target extends object, Name extends keyof Target>(
  target: Target,
  name: Name,
  replace: (original: Target[Name]) => Target[Name],
): void {
  const original = target[name] as Method | undefined;
  if (!original) return;
  const value = replace(original.bind(target) as Target[Name]);
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** The descriptor with some other members. The program's own object is not changed. */
export function amended<Descriptor extends object>(descriptor: Descriptor, changes: Partial<Descriptor>): Descriptor {
  return Object.create(descriptor, Object.getOwnPropertyDescriptors(changes));
}

/** Why a dispatch cannot be recorded, as a clause. */
export class Unrecordable extends Error {}
