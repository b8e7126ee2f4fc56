import {
  alignmentOf,
  type FieldLayout,
  type Numeric,
  numeric,
  SCALARS,
  type ScalarName,
  sizeOf,
  spacingOf,
  type Type,
} from "../ir/types.js";

/** One scalar within an object. `path` leads to it from the object, as in `.position.y`. */
export interface LanePlace {
  readonly element: ScalarName;
  readonly offset: number;
  readonly path: string;
}

function laneOfVector({ element, lanes }: Numeric, lane: number): LanePlace {
  const name = lanes <= 4 ? `.${"xyzw"[lane]}` : `.s${lane.toString(16)}`;
  return { element, offset: lane * SCALARS[element].bytes, path: lanes === 1 ? "" : name };
}

function within(lane: LanePlace, offset: number, path: string): LanePlace {
  return { element: lane.element, offset: offset + lane.offset, path: path + lane.path };
}

function fieldPath(name: string): string {
  return name && `.${name}`;
}

// Nested unions reach one type by exponentially many paths, so results are cached by type.
const lanesByType = new WeakMap<Type, LanePlace[]>();
const paddingByType = new WeakMap<Type, Set<number>>();

/** The scalars of a type, without padding or pointers. In a union, each byte goes to the first member that has it. */
export function lanesOf(type: Type): LanePlace[] {
  const lanes = lanesByType.get(type) ?? listLanes(type);
  lanesByType.set(type, lanes);
  return lanes;
}

function listLanes(type: Type): LanePlace[] {
  switch (type.kind) {
    case "numeric":
      return Array.from({ length: type.lanes }, (_, lane) => laneOfVector(type, lane));
    case "array": {
      const lanes = lanesOf(type.of);
      const element = (index: number) => lanes.map((lane) => within(lane, index * spacingOf(type.of), `[${index}]`));
      return Array.from({ length: type.length }, (_, index) => element(index)).flat();
    }
    case "record": {
      const lanes = type.fields.flatMap((field) =>
        lanesOf(field.type).map((lane) => within(lane, field.offset, fieldPath(field.name))),
      );
      if (type.keyword === "struct") return lanes;
      return lanes.filter((lane) => find(type, lane.offset + SCALARS[lane.element].bytes - 1)?.path === lane.path);
    }
    default:
      return [];
  }
}

function findInArray(of: Type, byte: number): LanePlace | undefined {
  const size = spacingOf(of);
  const index = Math.floor(byte / size);
  const lane = find(of, byte % size);
  return lane && within(lane, index * size, `[${index}]`);
}

function find(type: Type, byte: number): LanePlace | undefined {
  if (!(byte >= 0 && byte < sizeOf(type))) return undefined;
  if (type.kind === "array") return findInArray(type.of, byte);
  if (type.kind === "numeric") {
    const lane = Math.floor(byte / SCALARS[type.element].bytes);
    return lane < type.lanes ? laneOfVector(type, lane) : undefined;
  }
  if (type.kind !== "record" || paddingByType.get(type)?.has(byte)) return undefined;
  for (const field of type.fields) {
    const lane = find(field.type, byte - field.offset);
    if (lane) return within(lane, field.offset, fieldPath(field.name));
  }
  paddingByType.set(type, (paddingByType.get(type) ?? new Set<number>()).add(byte));
  return undefined;
}

/**
 * The scalar that holds a byte of a buffer of `elementType`, with a path such as `[3].position.y`.
 * Undefined in padding. A type with no size, such as `void`, is taken for bytes.
 */
export function laneAt(
  elementType: Type,
  byte: number,
): { element: ScalarName; start: number; path: string } | undefined {
  if (sizeOf(elementType) === 0) return { element: "uchar", start: byte, path: `[${byte}]` };
  const lane =
    elementType.kind === "record" && elementType.whole ? find(elementType, byte) : findInArray(elementType, byte);
  return lane && { element: lane.element, start: lane.offset, path: lane.path };
}

/** The runtime-sized array that a shader's resource is or ends in, with its offset. */
export function tailOf(type: Type): { readonly of: Type; readonly offset: number } | undefined {
  const last = type.kind === "record" ? type.fields.at(-1) : { type, offset: 0 };
  return last?.type.kind === "array" && last.type.unsized ? { of: last.type.of, offset: last.offset } : undefined;
}

/** The element type by which to read a buffer of so many bytes, if it is bound to a shader's variable of this type. */
export function boundElementOf(type: Type, bytes: number): Type {
  if (type.kind === "array" && !type.matrix)
    return type.of.kind === "numeric" ? numeric(type.of.element, type.of.lanes) : type.of;
  const withLength = (field: FieldLayout): FieldLayout => {
    if (field.type.kind !== "array" || !field.type.unsized) return field;
    const { of } = field.type;
    return { ...field, type: { kind: "array", of, length: Math.floor((bytes - field.offset) / spacingOf(of)) } };
  };
  const declaration = {
    kind: "Field",
    name: "",
    attributes: [],
    type: { kind: "NamedType", name: "", qualifiers: [] },
  } as const;
  const fields = type.kind === "record" ? type.fields.map(withLength) : [{ name: "", type, offset: 0, declaration }];
  return { kind: "record", keyword: "struct", fields, bytes, alignment: alignmentOf(type), whole: true };
}
