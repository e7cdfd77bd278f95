import { channelsFirst } from "./channels-first.ts";
import { flattenSamples } from "./flatten-samples.ts";
import { layerInputSize } from "./layer-input-size.ts";
import { paddingCollator } from "./padding-collator.ts";
import { targetShape } from "./target-shape.ts";

export const shapes = {
  "layer-input-size": layerInputSize,
  "flatten-samples": flattenSamples,
  "channels-first": channelsFirst,
  "target-shape": targetShape,
  "padding-collator": paddingCollator,
};
