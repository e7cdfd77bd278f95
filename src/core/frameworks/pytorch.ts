import type { Framework } from "./framework.ts";

export const PYTORCH: Framework = { packages: "torch(?:vision|audio)?", backend: "torch", skipsVendoredCopy: true };

/** Matches the layers that normalize over the batch, captured with their dimension count. */
export const BATCH_NORM_LAYER = /\b(?:Lazy)?BatchNorm([123])d\b/;

/** Matches torchvision and timm architectures that contain trainable BatchNorm layers. */
export const BATCH_NORM_ARCHITECTURE =
  /\b(?:(?:wide_)?resnet\d|resnext\d|densenet\d|efficientnet_|mobilenet_?v\d|regnet_|inception_v3|deeplabv3_|vgg\d\d_bn)/;

/** Matches the names of optimizer classes and factories. */
export const OPTIMIZER_NAME = /optim|adam|^(?:SGD|RMSprop|Adagrad|Adadelta|Adafactor|LBFGS|Lion|Muon)/i;

/** The calls that take the process group's `timeout`, each with the packages that define it. */
export const TIMEOUT_CALL_PACKAGES: Record<string, string[]> = {
  init_process_group: ["torch"],
  init_distributed: ["deepspeed"],
  InitProcessGroupKwargs: ["accelerate"],
  DDPStrategy: ["lightning", "pytorch_lightning", "lightning_fabric"],
  FSDPStrategy: ["lightning", "pytorch_lightning", "lightning_fabric"],
};

/** The names of calls that every rank of a group must make. */
export const COLLECTIVE_NAME =
  /^(?:(?:monitored_)?barrier|wait_for_everyone|all_(?:reduce|gather|to_all)\w{0,20}|(?:broadcast|gather|scatter|reduce_scatter)\w{0,20}|reduce)$/;

/** The names in a condition that selects ranks. */
export const RANK_CONDITION = /rank|main_process|is_main|master|global_zero|process_zero|process_index/i;

const createNameSet = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** Functions and methods of PyTorch and NumPy whose result has whole values and no gradient. */
export const INTEGER_OPERATIONS = createNameSet(
  `arange argmax argmin argsort bool bucketize byte digitize eq ge gt int integers le len linear_sum_assignment long lt multinomial ne
  nonzero numel permutation randint randint_like randperm range searchsorted size`,
);

/** Operations whose result has whole values, whatever their input. */
export const ROUNDING_OPERATIONS = createNameSet(
  "bernoulli ceil floor ones ones_like rint round trunc zeros zeros_like",
);

/** Operations whose result has fractional values. */
export const FRACTIONAL_OPERATIONS = createNameSet(
  "beta Beta dirichlet lerp log_softmax normal rand rand_like randn randn_like random sigmoid softmax tanh uniform",
);

/** torchvision datasets whose items are `(image, class index)`. */
export const CLASSIFICATION_DATASETS = createNameSet(
  "CIFAR10 CIFAR100 EMNIST FashionMNIST ImageFolder ImageNet KMNIST MNIST STL10 SVHN",
);

/** Calls that differentiate their receiver or argument. */
export const BACKWARD_CALLS = createNameSet("backward grad manual_backward");

/** Methods whose return value a trainer differentiates. */
export const TRAINING_HOOKS = createNameSet("compute_loss training_step");

/** Methods that a trainer calls with gradients disabled. */
export const EVALUATION_HOOKS = createNameSet("predict_step prediction_step test_step validation_step");

/** The calls with which a hand-written training loop saves a checkpoint. */
export const PYTORCH_SAVE = {
  prefilter: /\bsave(?:_on_master|_file|_state)?\(/,
  callee: /^(?:torch\.save|(?:\w{1,20}\.){0,3}(?:accelerator\.save|save_on_master|save_file|save_state))$/,
};

/** PyTorch reads the first of these that is set, and every version that has the option reads the first. */
export const ALLOCATOR_VARIABLES = ["PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_HIP_ALLOC_CONF", "PYTORCH_ALLOC_CONF"] as const;

/** `DataLoader` arguments that raise an error with `num_workers=0`. */
export const WORKER_OPTIONS = ["persistent_workers", "prefetch_factor", "multiprocessing_context", "timeout"];

/** Classes that accept `find_unused_parameters`. */
export const DDP_WRAPPERS = [
  "DistributedDataParallel",
  "MMDistributedDataParallel",
  "DDPStrategy",
  "DDPPlugin",
  "DistributedDataParallelKwargs",
];

/** The rendezvous port of torchrun and of the launchers that are built on it. */
export const DEFAULT_MASTER_PORT = 29500;

/** The classes that configuration files commonly instantiate, by module. */
export const INSTANTIABLE_CLASSES = new Map(
  Object.entries({
    "torch.optim":
      "Adadelta Adafactor Adagrad Adam Adamax AdamW ASGD LBFGS Muon NAdam RAdam RMSprop Rprop SGD SparseAdam",
    "torch.optim.lr_scheduler": `ChainedScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR
      ExponentialLR LambdaLR LinearLR MultiplicativeLR MultiStepLR OneCycleLR PolynomialLR ReduceLROnPlateau SequentialLR StepLR`,
    "torch.nn": `BCELoss BCEWithLogitsLoss CrossEntropyLoss CTCLoss HuberLoss KLDivLoss L1Loss MSELoss NLLLoss SmoothL1Loss
      BatchNorm1d BatchNorm2d Conv1d Conv2d Dropout ELU Embedding Flatten GELU GroupNorm GRU Identity LayerNorm LeakyReLU
      Linear LSTM Mish ReLU SELU Sequential Sigmoid SiLU Softmax Softplus Tanh`,
    "torch.utils.data": "ConcatDataset DataLoader Subset TensorDataset",
  }).map(([module, names]) => [module, names.split(/\s+/)]),
);
