/** Learning rates of an optimizer: one that is usually stable, and the lowest that is rarely so. */
export interface LearningRateRange {
  typical: number;
  excessive: number;
  /** The lowest rate that explains a loss that does not decrease. */
  stalling: number;
}

const ADAPTIVE = { typical: 1e-3, excessive: 0.1, stalling: 0.5 };
const TRANSFORMERS = { typical: 5e-5, excessive: 0.01, stalling: 0.05 };

/** By the name of the class that takes the rate. Adadelta and LBFGS are absent: their default rate is 1. */
export const LEARNING_RATE_RANGES = new Map<string, LearningRateRange>([
  ["SGD", { typical: 0.01, excessive: 1, stalling: 50 }],
  ...["Adam", "AdamW", "Adamax", "NAdam", "RAdam", "RMSprop"].map((name) => [name, ADAPTIVE] as const),
  ...["TrainingArguments", "Seq2SeqTrainingArguments", "SFTConfig"].map((name) => [name, TRANSFORMERS] as const),
]);

export const OPTIMIZER_CLASS = /^(?:SGD|ASGD|[NR]?Adam(?:W|ax)?|SparseAdam|RMSprop|Rprop|Adagrad|Adadelta|Adafactor)$/;
export const SCHEDULER_FACTORY = /LR$|^ReduceLROnPlateau$|WarmRestarts$|[sS]chedule/;
