/** An argument of a layer's constructor. */
export type SizeParameter = readonly [name: string, position: number];

export type LayerType = "linear" | "convolution" | "recurrent" | "normalization" | "embedding";

export interface LayerSpec {
  type: LayerType;
  /** Matches the class names in `torch.nn`. */
  pattern: RegExp;
  inputSize: SizeParameter;
  outputSize: SizeParameter;
}

/** The layers of `torch.nn` whose parameter shapes follow from two constructor arguments. */
export const LAYERS: LayerSpec[] = [
  { type: "linear", pattern: /^Linear$/, inputSize: ["in_features", 0], outputSize: ["out_features", 1] },
  { type: "convolution", pattern: /^Conv[123]d$/, inputSize: ["in_channels", 0], outputSize: ["out_channels", 1] },
  { type: "recurrent", pattern: /^(?:LSTM|GRU|RNN)$/, inputSize: ["input_size", 0], outputSize: ["hidden_size", 1] },
  {
    type: "normalization",
    pattern: /^BatchNorm[123]d$/,
    inputSize: ["num_features", 0],
    outputSize: ["num_features", 0],
  },
  {
    type: "embedding",
    pattern: /^Embedding(?:Bag)?$/,
    inputSize: ["num_embeddings", 0],
    outputSize: ["embedding_dim", 1],
  },
];

/** The first convolution of each torchvision architecture: its path in the model, and its remaining arguments. */
export const TORCHVISION_STEMS: [architecture: RegExp, path: string, options: string][] = [
  [/^(?:wide_)?res(?:net|next)\d/, ".conv1", "stride=2, padding=3, bias=False"],
  [/^(?:mobilenet_v|efficientnet_)/, ".features[0][0]", "stride=2, padding=1, bias=False"],
  [/^densenet\d/, ".features.conv0", "stride=2, padding=3, bias=False"],
  [/^vgg\d/, ".features[0]", "padding=1"],
  [/^alexnet$/, ".features[0]", "stride=4, padding=2"],
  [/^squeezenet1_/, ".features[0]", "stride=2"],
  [/^convnext_/, ".features[0][0]", "stride=4"],
  [/^regnet_/, ".stem[0]", "stride=2, padding=1, bias=False"],
  [/^shufflenet_v2/, ".conv1[0]", "stride=2, padding=1, bias=False"],
];

/** The option of a Transformers configuration that gives a dimension of the parameters whose key matches. */
export const TRANSFORMERS_SIZE_OPTIONS: [key: RegExp, dimension: number, options: string[]][] = [
  [/(?:word_embeddings|embed_tokens|wte)\.weight$/, 0, ["vocab_size"]],
  [/(?:word_embeddings|embed_tokens|wte)\.weight$/, 1, ["hidden_size", "n_embd", "dim", "d_model"]],
  [/(?:position_embeddings|wpe)\.weight$/, 0, ["max_position_embeddings", "n_positions"]],
  [/(?:intermediate\.dense|up_proj)\.weight$/, 0, ["intermediate_size"]],
  [/^(?:classifier|score)(?:\.out_proj)?\.weight$/, 0, ["num_labels"]],
];
