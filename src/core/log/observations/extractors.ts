import type { Extractor } from "./observation.ts";

const PROGRAM = /^(?:\S{0,200}\/)?(?:python[\d.]{0,5}|torchrun|accelerate|deepspeed|srun|mpirun|uv) /;
/** `set -x`, DeepSpeed's launcher, and the headers that job scripts and schedulers print. */
const COMMAND_PREFIX = /^\+{1,4} |\] cmd = |^(?:Running |Executing |Full )?[Cc]ommand(?: line)?: /;
const ASSIGNMENTS = /^(?:\w{1,60}=\S{0,200} ){1,8}/;

const RUN_DIRECTORY = /wandb\/(?:offline-)?run-\w+-\w+|lightning_logs\/version_\d+|outputs\/[\d-]{10}\/[\d-]{8}/;
const PARAMETER_NAME = /batch|^bsz?$|worker|accum|len(?:gth)?$|(?:img|image|block|crop)_?(?:size|sz)$/i;
/** `name=1`, `'name': 1`, `name ...... 1` and `| name | int | 1 |`. */
const PAIR =
  /(?<![\w`-])(?:--)?((?:[a-z_]\w{0,40}\.){0,4}[a-z_][\w-]{0,60})["']?(?: {0,60}[:=]| \.{3,80}| {0,60}[|│](?: {1,20}int {1,20}[|│])?) {0,60}["']?(\d{1,9})(?![\w.`/])/gi;
/** The variable that contains the configuration is not part of a key path. */
const ROOT_OBJECT = /^(?:(?:self|args|opts?|cfg|config|hparams|FLAGS)\.)+/;
/** Labels in prose, with the parameter that each reports. Trainer's `Batch size = 8` is for evaluation. */
const LABELS = [
  [/Instantaneous batch size per (?:device|GPU) = (\d{1,9})$/, "per_device_train_batch_size"],
  [/Gradient Accumulation steps = (\d{1,9})$/, "gradient_accumulation_steps"],
  [/(?:^|[^\w ]) {0,20}Batch [Ss]ize {0,20}: {1,20}(\d{1,9})$/, "batch_size"],
] as const;
/** A line with fewer assignments, and other text around them, is more likely a message or source code than a dump. */
const MIN_DUMP_PAIR_COUNT = 4;

export const COMMAND_EXTRACTOR: Extractor = {
  kind: "command",
  triggers: [
    ...["python", "torchrun", "accelerate", "deepspeed", "srun", "mpirun", "uv run", "CUDA_VISIBLE"].flatMap(
      (program) => [`+ ${program}`, `d: ${program}`],
    ),
    "/bin/python",
  ],
  extract(text) {
    const prefix = COMMAND_PREFIX.exec(text);
    const value = prefix ? text.slice(prefix.index + prefix[0].length).trim() : "";
    const isProgram = PROGRAM.test(value.replace(ASSIGNMENTS, "")) && /\.py\b| -m /.test(value);
    return isProgram ? [{ value }] : [];
  },
};

export const EXTRACTORS: Extractor[] = [
  COMMAND_EXTRACTOR,
  {
    kind: "parameter",
    triggers: [
      ...["batch_size", "batch-size", "batchsize", "batchSize", "BATCH_SIZE", "_PER_BATCH"],
      ...["Batch size", "Batch Size", "Instantaneous batch", "Accumulation steps", "accumulation_steps"],
      ...["num_workers", "NUM_WORKERS", "seq_len", "max_length", "img_size", "image_size", "imgsz", "Namespace("],
    ],
    extract: extractParameters,
  },
  {
    kind: "config-file",
    triggers: [".yaml", ".yml", ".toml"],
    extract: (text) => splitPaths(text).flatMap((value) => (/\w\.(?:ya?ml|toml)$/.test(value) ? [{ value }] : [])),
  },
  {
    kind: "run-directory",
    triggers: ["wandb/run-", "wandb/offline-run-", "lightning_logs/version_", "outputs/20"],
    extract: (text) =>
      splitPaths(text).flatMap((path) => {
        const match = RUN_DIRECTORY.exec(path);
        return match ? [{ value: path.slice(0, match.index + match[0].length) }] : [];
      }),
  },
];

function extractParameters(text: string): { name: string; value: string }[] {
  const labelled = LABELS.flatMap(([pattern, name]) => {
    const value = pattern.exec(text.trimEnd())?.[1];
    return value === undefined ? [] : [{ name, value }];
  });
  if (labelled.length > 0) return labelled;
  const isDump = /Namespace\(|\{["']/.test(text) || text.split(/[=:] ?[\w"']/).length > MIN_DUMP_PAIR_COUNT + 2;
  return [...text.matchAll(PAIR)].flatMap(({ 0: pair, 1: name = "", 2: value = "", index }) => {
    const isWholeMessage =
      !/[a-z(] ?$/i.test(text.slice(Math.max(0, index - 2), index)) &&
      /^[\s"',|│]*$/.test(text.slice(index + pair.length));
    const isParameter = PARAMETER_NAME.test(name.slice(name.lastIndexOf(".") + 1));
    return isParameter && (isDump || isWholeMessage) ? [{ name: name.replace(ROOT_OBJECT, ""), value }] : [];
  });
}

function splitPaths(text: string): string[] {
  return text.split(/[\s"'=,()[\]]/).filter(({ length }) => length < 300);
}
