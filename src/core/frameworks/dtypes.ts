/** The names that PyTorch, NumPy and C++ use for a dtype, where they differ from `torch.<name>`. */
const DTYPE_ALIASES: Record<string, string> = {
  float: "float32",
  double: "float64",
  half: "float16",
  long: "int64",
  "long int": "int64",
  int: "int32",
  short: "int16",
  byte: "uint8",
  "unsigned char": "uint8",
};

const DTYPE_NAME =
  /\b(?:torch\.(?:cuda\.)?|CUDA|CPU|MPS)?(bfloat16|float(?:16|32|64)?|double|half|long(?: int)?|u?int(?:8|16|32|64)?|short|byte|unsigned char|bool)(?:Tensor|Type)?\b/gi;

/** Returns the distinct dtypes that `text` names, in order: `float64` for `Double` and `torch.DoubleTensor`. */
export function parseDtypes(text: string): string[] {
  const names = [...text.matchAll(DTYPE_NAME)].map(([, name = ""]) => name.toLowerCase());
  return [...new Set(names.map((name) => DTYPE_ALIASES[name] ?? name))];
}

export function isFloatDtype(dtype: string | undefined): boolean {
  return dtype?.includes("float") === true;
}

/** Tensor methods that are named after the dtype of their result. */
export const CAST_METHOD = /^(?:float|double|half|bfloat16|long|int|short|byte|bool)$/;

/** Tensor constructors that are named after the dtype of their result. `torch.Tensor` is float32. */
export const TYPED_CONSTRUCTOR = /^(?:Float|Double|Half|Long|Int|Short|Byte|Bool)?Tensor$/;

/** Functions that convert an array to a tensor of the same dtype. */
export const ARRAY_CONVERSION = /^torch\.(?:tensor|as_tensor|asarray|from_numpy)$/;

/** Tensor factories whose default dtype is float32. */
export const FLOAT_FACTORY = /^torch\.(?:randn?|zeros|ones|empty|eye|linspace|normal)$/;

/** Operations whose default result is int64. */
export const INT64_OPERATION = /^(?:randint|randperm|argmax|argmin|multinomial|one_hot|bucketize)$/;

/** Losses whose target is a class index, or a row of class probabilities. */
export const CLASS_INDEX_LOSS = /^(?:CrossEntropyLoss|NLLLoss|cross_entropy|nll_loss)$/;

/** Losses whose target has the floating-point dtype of the prediction. */
export const FLOAT_TARGET_LOSS =
  /^(?:(?:BCE|BCEWithLogits|MSE|L1|SmoothL1|Huber|KLDiv|SoftMargin)Loss|binary_cross_entropy(?:_with_logits)?|(?:mse|l1|smooth_l1|huber|soft_margin|sigmoid_focal)_loss|kl_div)$/;
