/** The label that these losses skip by default. */
export const DEFAULT_IGNORE_INDEX = -100;

/** The losses that take probabilities, each with its counterpart for logits. */
export const LOGIT_LOSSES: Record<string, string> = {
  BCELoss: "BCEWithLogitsLoss",
  binary_cross_entropy: "binary_cross_entropy_with_logits",
};

/** The layers that determine a model's output size, with the keyword and position of that argument. */
export const OUTPUT_SIZE_ARGUMENTS: [layer: RegExp, keyword: string, position: number][] = [
  [/^Linear$/, "out_features", 1],
  [/^LazyLinear$/, "out_features", 0],
  [/^Conv(?:Transpose)?[123]d$/, "out_channels", 1],
];

/** The class count in the model constructors of torchvision, timm, Transformers and segmentation_models_pytorch. */
export const CLASS_COUNT_KEYWORDS = ["num_classes", "num_labels", "classes"];

/** The `num_labels` of a Transformers config that does not set it. */
export const DEFAULT_LABEL_COUNT = 2;

/** The class counts of the datasets of torchvision and scikit-learn. */
export const DATASET_CLASS_COUNTS: Record<string, number> = {
  CIFAR10: 10,
  CIFAR100: 100,
  Country211: 211,
  DTD: 47,
  EuroSAT: 10,
  FashionMNIST: 10,
  Flowers102: 102,
  Food101: 101,
  GTSRB: 43,
  ImageNet: 1000,
  KMNIST: 10,
  load_digits: 10,
  load_iris: 3,
  load_wine: 3,
  MNIST: 10,
  StanfordCars: 196,
  STL10: 10,
  SVHN: 10,
};
