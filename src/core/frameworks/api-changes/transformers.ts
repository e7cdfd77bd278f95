import {
  defineKeywords,
  defineNames,
  formatPython,
  qualifyNames,
  selectValue,
  type ApiChange,
  type Keywords,
} from "./api-change.ts";

const library = "Transformers";
const ARGUMENTS = [
  ...qualifyNames("transformers", "TrainingArguments Seq2SeqTrainingArguments"),
  ...qualifyNames("trl", "SFTConfig DPOConfig GRPOConfig RewardConfig"),
];
const TRAINERS = qualifyNames("transformers", "Trainer Seq2SeqTrainer");
const LOADERS = ["transformers.AutoModel.from_pretrained"];
const VISION_MODELS = "ViT DeiT Beit CLIP ConvNext Detr Segformer Yolos MobileViT DPT VideoMAE Donut LayoutLMv3";

export const TRANSFORMERS_CHANGES: ApiChange[] = [
  ...defineKeywords(
    { library, version: "4.46", since: "4.41", callees: ARGUMENTS },
    {
      evaluation_strategy: "eval_strategy",
      dispatch_batches: (value) => ({ accelerator_config: { code: `{"dispatch_batches": ${formatPython(value)}}` } }),
    },
  ),
  ...defineKeywords(
    { library, version: "5", since: "4.46", callees: ARGUMENTS },
    {
      no_cuda: "use_cpu",
      per_gpu_train_batch_size: "per_device_train_batch_size",
      per_gpu_eval_batch_size: "per_device_eval_batch_size",
      push_to_hub_token: "hub_token",
      push_to_hub_model_id: "hub_model_id",
      torchdynamo: "torch_compile_backend",
      include_tokens_per_second: "include_num_input_tokens_seen",
      include_inputs_for_metrics: (value) => ({
        include_for_metrics: { code: value === true ? '["inputs"]' : `["inputs"] if ${formatPython(value)} else []` },
      }),
      adafactor: (value): Keywords =>
        value === false ? {} : { optim: selectValue(value, "adafactor", "adamw_torch") },
      overwrite_output_dir: null,
      logging_dir: null,
      use_mps_device: null,
      fp16_backend: null,
      fp16_opt_level: null,
      half_precision_backend: null,
      jit_mode_eval: null,
      use_legacy_prediction_loop: null,
    },
  ),
  ...defineKeywords(
    { library, version: "5", callees: ARGUMENTS },
    {
      // `warmup_steps` reads a value below 1 as a ratio.
      warmup_ratio: (value) => (value === 1 ? undefined : { warmup_steps: value }),
      group_by_length: (value) => ({ train_sampling_strategy: selectValue(value, "group_by_length", "random") }),
      save_safetensors: null,
    },
  ),
  ...defineKeywords({ library, version: "5", since: "4.46", callees: TRAINERS }, { tokenizer: "processing_class" }),
  ...defineKeywords({ library, version: "5", since: "4.32", callees: LOADERS }, { use_auth_token: "token" }),
  ...["load_in_8bit", "load_in_4bit"].flatMap((name) =>
    defineKeywords(
      { library, version: "5", callees: LOADERS, requiredImport: "transformers.BitsAndBytesConfig" },
      {
        [name]: (value): Keywords => {
          const config = `BitsAndBytesConfig(${name}=True)`;
          const code = value === true ? config : `${config} if ${formatPython(value)} else None`;
          return value ? { quantization_config: { code } } : {};
        },
      },
    ),
  ),
  ...defineNames(
    {
      library,
      version: "4.50",
      since: "4",
      defaults: [
        ["eps", 3, "1e-6"],
        ["weight_decay", 4, "0.0"],
      ],
      droppedKeywords: { correct_bias: "True", no_deprecation_warning: "True" },
    },
    { "transformers.AdamW": "torch.optim.AdamW", "transformers.optimization.AdamW": "torch.optim.AdamW" },
  ),
  ...defineNames(
    { library, version: "4.46", since: "4.33" },
    { "transformers.deepspeed": "transformers.integrations.deepspeed" },
  ),
  ...defineNames(
    { library, version: "4", since: "4" },
    Object.fromEntries(
      ["bert", "gpt2", "roberta", "t5"].flatMap((model) =>
        ["modeling", "configuration", "tokenization"].map((part) => [
          `transformers.${part}_${model}`,
          `transformers.models.${model}.${part}_${model}`,
        ]),
      ),
    ),
  ),
  ...defineNames(
    { library, version: "5", since: "4.46" },
    {
      "transformers.AutoModelForVision2Seq": "transformers.AutoModelForImageTextToText",
      ...Object.fromEntries(
        qualifyNames("transformers", VISION_MODELS).map((model) => [
          `${model}FeatureExtractor`,
          `${model}ImageProcessor`,
        ]),
      ),
    },
  ),
  ...defineNames(
    { library, version: "5", caveat: "A masked or encoder-decoder model needs its own auto class instead." },
    { "transformers.AutoModelWithLMHead": "transformers.AutoModelForCausalLM" },
  ),
  ...[
    { name: "tokenizer", replacement: "processing_class", owner: /Trainer$/, example: "transformers.Trainer" },
    {
      name: "evaluation_strategy",
      replacement: "eval_strategy",
      owner: /(?:Arguments|Config)$/,
      example: "transformers.TrainingArguments",
    },
  ].map(({ replacement, ...member }): ApiChange => ({
    ...member,
    type: "member",
    library,
    version: "4.46",
    rewrite: (receiver) => `${receiver}.${replacement}`,
  })),
  ...["encode_plus", "batch_encode_plus"].map((name): ApiChange => ({
    type: "member",
    library,
    version: "5",
    name,
    owner: /Tokenizer/,
    example: "transformers.BertTokenizer",
    rewrite: (receiver) => receiver,
  })),
  ...(
    [
      ["compute_loss", "num_items_in_batch", "4.46"],
      ["training_step", "num_items_in_batch", "4.46"],
      ["log", "start_time", "4.47"],
      ["_get_train_sampler", "train_dataset", "4.52"],
      ["create_optimizer", "model", "5"],
    ] as const
  ).map(([name, parameter, version]): ApiChange => ({
    type: "signature",
    library,
    version,
    // An optional parameter also works with the releases that do not pass it.
    since: "4",
    base: "transformers.Trainer",
    name,
    parameter,
    action: "add",
  })),
];
