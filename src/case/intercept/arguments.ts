// The arguments in a dump of the Intercept Layer. It keeps a record of each kind for each argument, and erases none,
// so a folder also has files of earlier calls. The parameter's type decides which of them count.
import type { Type } from "../../ir/types.js";
import type { Argument } from "../case.js";
import { type ImageType, imageTypeFor } from "../images.js";
import { LIMITS } from "../limits.js";
import { wholeFrom } from "../numbers.js";
import { argumentOfSize, argumentOfValue, dataTypeOf } from "../parameters.js";
import { kindsFor } from "../signature.js";
import { AGAIN, type Contents, type Dump, USE_CAPTURE } from "./dump.js";
import { readImage, readSampler } from "./images.js";

/** A type is undefined where nothing tells it. */
export async function readArguments(dump: Dump, types: readonly (Type | undefined)[]): Promise<Argument[]> {
  const args: Argument[] = [];
  for (const type of types) args.push(await readArgument(dump, args, type));
  return withOffsets(dump, args);
}

/** Reads the argument that follows the `earlier` ones. */
async function readArgument(dump: Dump, earlier: readonly Argument[], type?: Type): Promise<Argument> {
  const index = earlier.length;
  const kinds = type ? kindsFor(type) : [];
  const mayBe = (kind: Argument["kind"]) => kinds.length === 0 || kinds.includes(kind);
  const [valueFile, localFile, samplerFile] = [`Argument${index}.bin`, `Local${index}.txt`, `Sampler${index}.txt`];
  const value = dump.has(valueFile) ? await dump.bytes(valueFile, LIMITS.textBytes) : undefined;
  const size = dump.has(localFile) ? wholeFrom(await dump.text(localFile), 1, dump.where(localFile)) : undefined;
  const byValue = value?.length ? argumentOfValue(value, type) : undefined;
  if (byValue?.kind === "null") return byValue;
  const contents = value?.every((byte) => byte === 0) ? undefined : dump.contentsOf(index);
  if (contents && mayBe(contents.isImage ? "image" : "buffer")) {
    if (!contents.isImage && size !== undefined && size === value?.length) await requireWritten(dump, contents);
    const of = earlier.findIndex(
      (other, at) => other.kind !== "scalar" && "data" in other && isSame(dump.contentsOf(at), contents),
    );
    if (of >= 0) return { kind: "alias", of, offset: 0, bytes: contents.bytes };
    if (contents.isImage) return readImage(dump, contents, imageTypeFor(type));
    return { kind: "buffer", type: dataTypeOf(type), data: await dump.before(contents) };
  }
  if (dump.has(samplerFile) && mayBe("sampler")) return readSampler(dump, samplerFile);
  // A buffer that was released before the null pointer took its place leaves a handle, and no contents.
  const isNull = mayBe("null") && (!value || (dump.has("Pre") && [4, 8].includes(size ?? 0)));
  if (size !== undefined && (mayBe("local") || isNull)) return argumentOfSize(size, type);
  if (byValue && mayBe("scalar")) return byValue;
  throw dump.where().error(whyMissing(index, value !== undefined, imageTypeFor(type)));
}

function isSame(a: Contents | undefined, b: Contents): boolean {
  return a?.allocation === b.allocation && a.bytes === b.bytes;
}

/** A null pointer is recorded as local memory of a pointer's size. Only a write shows that the buffer came later. */
async function requireWritten(dump: Dump, contents: Contents): Promise<void> {
  const { index } = contents;
  const isShared = dump.contents.some((other) => other !== contents && isSame(other, contents));
  if (!isShared && dump.after(contents)?.equals(await dump.before(contents)) === false) return;
  throw dump
    .where()
    .error(
      `argument ${index} was set both to a buffer and to a null pointer, and the Intercept Layer does not record ` +
        `which came last. Delete Pre/${contents.name} if it was null, or else Local${index}.txt.`,
    );
}

function whyMissing(index: number, wasSet: boolean, image?: ImageType): string {
  if (!wasSet) {
    const unseen = "what clCloneKernel copies, nor a pointer to memory that OpenCL has not allocated";
    return `argument ${index} is not recorded. The Intercept Layer does not see ${unseen}. ${USE_CAPTURE}`;
  }
  if (image === "1d_array")
    return `argument ${index} is a 1-D image array, whose pixels the Intercept Layer fails to read. ${USE_CAPTURE}`;
  return `the data of argument ${index} is missing. Copy the whole folder, with Pre in it. A pipe is never recorded.`;
}

/** Only a pointer into shared memory has an offset. It may reach the whole allocation, also the part before it. */
async function withOffsets(dump: Dump, args: readonly Argument[]): Promise<Argument[]> {
  const offsets: number[] = [];
  for (const [index, { kind }] of args.entries()) {
    const name = `SVM_Arg_Offset_${index}.txt`;
    const contents = kind === "buffer" || kind === "alias" ? dump.contentsOf(index) : undefined;
    const [offset = 0] = contents && dump.has(name) ? (await dump.numbers(name)).flat() : [];
    if (contents && offset >= contents.bytes)
      throw dump.where(name).error(`the offset is past the end of the allocation. ${AGAIN}`);
    offsets.push(offset);
  }
  const owners = args.map((argument, index) => (argument.kind === "alias" ? argument.of : index));
  return args.map((argument, index) => {
    const offset = offsets[index];
    if (argument.kind === "alias") return { ...argument, offset, bytes: argument.bytes - offset };
    const isShared = owners.some((owner, user) => owner === index && offsets[user] > 0);
    return argument.kind === "buffer" && isShared ? { ...argument, svm: { offset } } : argument;
  });
}
