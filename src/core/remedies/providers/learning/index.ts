import { lowerLearningRate } from "./lower-learning-rate.ts";
import { optimizerStep } from "./optimizer-step.ts";
import { unmaskLabels } from "./unmask-labels.ts";
import { zeroGradients } from "./zero-gradients.ts";

export const learning = {
  "optimizer-step": optimizerStep,
  "zero-gradients": zeroGradients,
  "lower-learning-rate": lowerLearningRate,
  "unmask-labels": unmaskLabels,
};
