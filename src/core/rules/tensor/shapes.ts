import type { ShapesChart } from "../result.ts";

type Side = ShapesChart["sides"][number];

/** Parses `8x32`, `[8, 32]` and `(None, 32)`. */
export function parseShape(text: string): string[] {
  return text.match(/-?\d+|None|\?|\*/g) ?? [];
}

/** Parses a shape in which every size is a number. */
export function parseSizes(text = ""): number[] {
  return parseShape(text).map(Number);
}

export function formatShape(dimensions: string[]): string {
  return `[${dimensions.join(", ")}]`;
}

/** A negative index counts from the end. */
export function createSide(label: string, dimensions: string[], ...bad: number[]): Side {
  return { label, dimensions, bad: bad.map((index) => (index < 0 ? dimensions.length + index : index)) };
}

/** Aligns two shapes at their last dimension, and marks where they differ. */
export function compareShapes(
  labels: [string, string],
  first: string[],
  second: string[],
  broadcasts = false,
): ShapesChart {
  const isCompatible = (size: string, other: string | undefined): boolean =>
    size === other ||
    [size, other].some((free) => free === "None" || free === "?" || (broadcasts && (free === "1" || !free)));
  const createComparedSide = (label: string, own: string[], other: string[]): Side =>
    createSide(
      label,
      own,
      ...own.flatMap((size, index) => (isCompatible(size, other[index + other.length - own.length]) ? [] : [index])),
    );
  return {
    type: "shapes",
    sides: [createComparedSide(labels[0], first, second), createComparedSide(labels[1], second, first)],
  };
}
