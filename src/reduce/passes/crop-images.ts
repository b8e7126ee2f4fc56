import type { Argument, ImageArgument } from "../../case/case.js";
import { imageBytes, regionOf } from "../../case/images.js";
import { pixelOf } from "../../case/pixels.js";
import type { Pass } from "../edits/edit.js";

/** Crops images: to the rows or layers that are used, and along each axis to the launch, to one pixel or to half. */
export const cropImages: Pass = {
  title: "image sizes",
  *propose({ launch: { args, global, offset }, trace, kernel, parameters }) {
    // With no trace, nothing would notice an access beyond the new edge.
    if (!trace || !kernel) return;
    for (const [index, image] of args.entries()) {
      if (image.kind !== "image") continue;
      const used = sizeHolding(image, trace.touched[index]?.end ?? 0);
      const guesses = image.size.flatMap((extent, axis) => {
        const launched = (global[axis] ?? 1) + (offset?.[axis] ?? 0);
        return [launched, 1, Math.ceil(extent / 2)].map((less) => image.size.with(axis, Math.min(less, extent)));
      });
      const sizes = new Map([used, ...guesses].map((size) => [`${size}`, size]));
      sizes.delete(`${image.size}`);
      for (const [variant, size] of sizes) {
        const changed = withImage(args, index, cropped(image, size));
        yield { on: parameters[index], variant, args: changed, gain: 1, risk: variant === `${used}` ? 0.05 : 0.7 };
      }
    }
  },
};

/** The least size that holds the pixels up to this byte. */
function sizeHolding(image: ImageArgument, end: number): number[] {
  let pixels = Math.max(1, Math.ceil(end / pixelOf(image).bytes));
  return image.size.map((extent) => {
    const needed = Math.min(extent, pixels);
    pixels = Math.ceil(pixels / extent);
    return needed;
  });
}

function cropped(image: ImageArgument, size: readonly number[]): ImageArgument {
  const smaller = { ...image, size };
  const [[oldWidth, oldHeight], [width, height, depth]] = [regionOf(image), regionOf(smaller)];
  const { bytes } = pixelOf(image);
  const data = new Uint8Array(imageBytes(smaller));
  for (let row = 0; row < height * depth; row++) {
    const start = (Math.floor(row / height) * oldHeight + (row % height)) * oldWidth * bytes;
    data.set(image.data.subarray(start, start + width * bytes), row * width * bytes);
  }
  return { ...smaller, data };
}

/** The image and its aliases, which have its size. */
function withImage(args: readonly Argument[], index: number, image: ImageArgument): Map<number, Argument> {
  const changed = new Map<number, Argument>([[index, image]]);
  for (const [at, other] of args.entries()) {
    if (other.kind === "alias" && other.of === index) changed.set(at, { ...other, bytes: image.data.length });
  }
  return changed;
}
