const MIB = 2 ** 20;

export const LIMITS = {
  /** A case file, a kernel or any other text. */
  textBytes: 32 * MIB,
  /** All buffers and images of a launch together. */
  bufferBytes: 2000 * MIB,
  localBytes: 16 * MIB,
  workItems: 2 ** 32,
  arguments: 1024,
} as const;

export function describeBytes(bytes: number): string {
  return bytes < MIB ? `${bytes} bytes` : `${Number((bytes / MIB).toFixed(1))} MiB`;
}
