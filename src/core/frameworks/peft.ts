/** Matches source that trains adapters on a frozen base model. */
export const PEFT_USAGE = /\b(?:get_peft_model|LoraConfig|PeftModel|peft_config)\b/;

/** Matches what lets gradients reach adapters through Transformers 4's reentrant gradient checkpointing. */
export const PEFT_CHECKPOINTING_SETUP = /enable_input_require_grads|prepare_model_for_kbit_training|use_reentrant/;

/** Each pattern matches the names that architectures give to one linear layer of a transformer block. */
export const LAYER_ROLES = [
  ...["q|query", "k|key", "v|value"].map(
    (names) =>
      new RegExp(
        `^(?:(?:to_|w_?)?(?:${names})(?:_(?:proj|lin|linear|layer))?|c_attn|query_key_value|w?qkv(?:_proj)?|in_proj)$`,
        "i",
      ),
  ),
  /^(?:o|w_?o|(?:o|out)_(?:proj|lin)|to_out|dense|attn\.c_proj|c_proj|attention\.output\.dense)$/,
  /^(?:up_proj|gate_up_proj|fc1|fc_in|c_fc|lin1|wi|dense_h_to_4h|intermediate\.dense)$/,
  /^(?:down_proj|fc2|fc_out|lin2|dense_4h_to_h|mlp\.c_proj)$/,
];

/** The linear layers of each architecture. The first pattern that matches a class, `model_type` or repository applies. */
export const ARCHITECTURE_LAYERS: [name: RegExp, layers: string][] = [
  [/distilbert/i, "q_lin k_lin v_lin out_lin lin1 lin2"],
  [/modernbert/i, "Wqkv"],
  [/deberta[-_]?v[23]/i, "query_proj key_proj value_proj attention.output.dense intermediate.dense"],
  [/deberta/i, "in_proj attention.output.dense intermediate.dense"],
  [/albert/i, "query key value"],
  [/hubert|wav2vec2|gpt[-_]?neo(?![-_]?x)|gpt[-_]?j/i, "q_proj k_proj v_proj out_proj"],
  [/bert|electra/i, "query key value attention.output.dense intermediate.dense"],
  [/gpt-?2|dialogpt|bigcode/i, "c_attn attn.c_proj c_fc mlp.c_proj"],
  [/neo[-_]?x|pythia|bloom|falcon(?![-_]?(?:3|h1|mamba))/i, "query_key_value dense dense_h_to_4h dense_4h_to_h"],
  [/phi-?[34]/i, "qkv_proj o_proj gate_up_proj down_proj"],
  [/phi(?:-[12]|For|Model|Config|$)/i, "q_proj k_proj v_proj dense fc1 fc2"],
  [/llama|mistral|qwen[1-3]|gemma|smollm|olmo/i, "q_proj k_proj v_proj o_proj up_proj down_proj"],
  [/^opt(?:-|For|Model|Config|$)|bart|whisper|^clip/i, "q_proj k_proj v_proj out_proj fc1 fc2"],
  [/(?:^|-)m?t5/i, "q k v o"],
];
