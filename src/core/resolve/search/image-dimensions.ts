import { createListDefinition } from "../model/command-entries.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { PARAMETERS, toSnakeCase, type ParameterSpec } from "../model/parameters.ts";
import { findFilesContaining } from "../model/source-files.ts";
import type { TraceContext, TraceResult } from "../model/trace-context.ts";
import { findByName } from "./by-name.ts";

const IMAGE = "(?:train_)?(?:img|image|im|input|crop|resize|target)_(?:size_)?";
const RESIZES = /Resize|Crop|resize[(_]/;

function createDimensionSpec(dimension: "height" | "width"): ParameterSpec {
  return {
    names: new RegExp(`^(?:${IMAGE}(?:${dimension}|${dimension[0]})|${dimension})$`),
    prefilter: /height|(?:img|image|im|input|crop|size)_h\b/i,
    excludedSections: /vis|plot|render|window|camera|generat|sampl/,
    accepts: PARAMETERS["image-size"].accepts,
    split: "train",
  };
}

/** Returns an image size that is defined as two values, such as `--height` and `--width`, as one list. */
export async function findImageDimensions(context: TraceContext): TraceResult {
  // Where nothing resizes, the two describe the files, and the data would no longer fit the model.
  if ((await findFilesContaining(RESIZES, context.run)).length === 0) return [];
  const height = await findUniqueDimension("height", context);
  const width = height && (await findUniqueDimension("width", context));
  if (!height || !width || getKeyStem(height) !== getKeyStem(width)) return [];
  const both = height.range.file === width.range.file ? createListDefinition([height, width]) : undefined;
  return both ? [{ ...both, name: `${height.name} and ${width.name}` }] : [];
}

async function findUniqueDimension(
  dimension: "height" | "width",
  context: TraceContext,
): Promise<ValueDefinition | undefined> {
  const found = await findByName(createDimensionSpec(dimension), context);
  // A bare `height` in the code is as likely to be a figure's or a window's.
  const [first, ...others] = found.filter(
    ({ name, syntax }) => syntax !== "python" || name.toLowerCase() !== dimension,
  );
  return others.every(({ range }) => range.start === first?.range.start) ? first : undefined;
}

function getKeyStem({ keys }: ValueDefinition): string {
  return toSnakeCase(keys.join(".")).replace(/(?:height|width|h|w)$/, "");
}
