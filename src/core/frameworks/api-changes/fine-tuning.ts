import { defineKeywords, defineNames, formatPython, qualifyNames, selectValue, type ApiChange } from "./api-change.ts";

const ACCELERATOR = ["accelerate.Accelerator"];

/** The changes of Accelerate, PEFT and TRL. */
export const FINE_TUNING_CHANGES: ApiChange[] = [
  ...defineKeywords(
    { library: "Accelerate", version: "0.15", callees: ACCELERATOR },
    { fp16: (value) => ({ mixed_precision: selectValue(value, "fp16", "no") }) },
  ),
  ...defineKeywords({ library: "Accelerate", version: "0.18", callees: ACCELERATOR }, { logging_dir: "project_dir" }),
  ...["dispatch_batches", "even_batches", "use_seedable_sampler"].flatMap((name) =>
    defineKeywords(
      {
        library: "Accelerate",
        version: "1.0",
        callees: ACCELERATOR,
        requiredImport: "accelerate.DataLoaderConfiguration",
      },
      {
        [name]: (value) => ({ dataloader_config: { code: `DataLoaderConfiguration(${name}=${formatPython(value)})` } }),
      },
    ),
  ),
  {
    type: "member",
    library: "Accelerate",
    version: "1.0",
    name: "use_fp16",
    owner: /^Accelerator(?:State)?$/,
    example: "accelerate.Accelerator",
    rewrite: (receiver) => `(${receiver}.mixed_precision != "no")`,
  },
  ...defineNames(
    { library: "PEFT", version: "0.10", since: "0.4" },
    {
      "peft.prepare_model_for_int8_training": "peft.prepare_model_for_kbit_training",
      "peft.utils.prepare_model_for_int8_training": "peft.utils.prepare_model_for_kbit_training",
    },
  ),
  ...defineKeywords(
    { library: "TRL", version: "0.12", callees: qualifyNames("trl", "SFTTrainer DPOTrainer RewardTrainer") },
    { tokenizer: "processing_class" },
  ),
  ...defineKeywords(
    { library: "TRL", version: "0.20", since: "0.16", callees: ["trl.SFTConfig"] },
    { max_seq_length: "max_length", dataset_batch_size: null },
  ),
  ...defineKeywords(
    // `since` assumes a release from 0.16, where `SFTConfig` has `max_length`.
    {
      library: "TRL",
      version: "0.13",
      since: "0.12",
      callees: ["trl.SFTTrainer"],
      destination: { argumentsClass: "trl.SFTConfig" },
    },
    {
      max_seq_length: "max_length",
      dataset_text_field: "dataset_text_field",
      dataset_num_proc: "dataset_num_proc",
      dataset_kwargs: "dataset_kwargs",
      packing: "packing",
      neftune_noise_alpha: "neftune_noise_alpha",
    },
  ),
  ...defineKeywords(
    {
      library: "TRL",
      version: "0.13",
      since: "0.12",
      callees: ["trl.DPOTrainer"],
      destination: { argumentsClass: "trl.DPOConfig" },
    },
    { beta: "beta", loss_type: "loss_type", max_length: "max_length" },
  ),
  ...defineNames(
    { library: "TRL", version: "0.26" },
    Object.fromEntries(
      ["ORPO", "CPO"].flatMap((method) =>
        ["Trainer", "Config"].map((role) => [
          `trl.${method}${role}`,
          `trl.experimental.${method.toLowerCase()}.${method}${role}`,
        ]),
      ),
    ),
  ),
];
