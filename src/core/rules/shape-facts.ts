import type { LayerType } from "../frameworks/layers.ts";

/** The fields of a `RemedyRequest` that describe tensor shapes and state dict keys. */
export interface ShapeFacts {
  /** `layer-input-size`, `flatten-samples`, `channels-first`: the layer that rejected its input. */
  layer?: LayerMismatch;
  /** `flatten-samples`: the arguments of the failing `view`, and the size of its input. */
  view?: { shape: number[]; elementCount: number };
  /** `flatten-samples`: the first dimensions of the loss's arguments. */
  rowCounts?: { output: number; target: number };
  /** `target-shape`: the shapes of the loss's arguments. Absent where class indices have an extra dimension. */
  lossShapes?: { output: number[]; target: number[] };
  /** `target-shape`: a regression loss only warned, and its warning may name no line of the project. */
  isBroadcast?: boolean;
  /** `padding-collator`: the shapes of two samples of one batch. */
  sampleShapes?: number[][];
  /** `state-dict-prefix`: the prefix that only one side has. `isExact`: it explains every listed key. */
  keyPrefix?: { prefix: string; isInCheckpoint: boolean; isExact: boolean };
  /** `state-dict-entry`: the top-level keys of the checkpoint. */
  checkpointKeys?: string[];
  /** `skip-checkpoint-head`, `checkpoint-size`: the tensors whose shapes differ. */
  sizeMismatches?: SizeMismatch[];
}

export interface LayerMismatch {
  type: LayerType;
  /** The size that the layer was built for, and that of its input. */
  expected: number;
  actual: number;
  outputSize?: number;
  /** A linear layer reports every leading dimension as one. */
  inputShape?: number[];
  kernelSize?: number;
}

export interface SizeMismatch {
  key: string;
  saved: number[];
  built: number[];
}
