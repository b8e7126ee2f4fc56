import fc from "fast-check";

/** Keys that end in `?` are sometimes left out. */
export function node(kind, fields = {}) {
  const entries = Object.entries({ kind: fc.constant(kind), ...fields });
  const requiredKeys = entries.map(([key]) => key).filter((key) => !key.endsWith("?"));
  return fc.record(Object.fromEntries(entries.map(([key, value]) => [key.replace("?", ""), value])), { requiredKeys });
}

export const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
