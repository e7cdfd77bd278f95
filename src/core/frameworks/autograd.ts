/** Operation names are in lowercase without underscores, so that `leaky_relu`, `LeakyReLU` and `LeakyReluBackward0` agree. */
export function normalizeOperationName(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

/** The operations that save their own output for the backward pass. */
export const OUTPUT_SAVING_OPERATIONS: ReadonlySet<string> = new Set(
  `relu sigmoid tanh softmax logsoftmax exp expm1 sqrt rsqrt reciprocal tan norm vectornorm std logsumexp prod cumprod
  cdist amax amin`.split(/\s+/),
);

/** The tensor methods, without their trailing underscore, whose out-of-place variant takes the same arguments. */
export const IN_PLACE_METHODS: ReadonlySet<string> = new Set(
  `add sub mul div pow neg abs exp log sqrt relu sigmoid tanh clamp clip clamp_min clamp_max masked_fill masked_scatter
  scatter scatter_add index_add index_fill index_copy addcmul addcdiv lerp squeeze unsqueeze transpose t`.split(/\s+/),
);

/** The position of `inplace` in the constructors of the layers that accept it. */
export const INPLACE_POSITIONS: Record<string, number> = {
  ReLU: 0,
  ReLU6: 0,
  SiLU: 0,
  SELU: 0,
  Mish: 0,
  Hardswish: 0,
  LeakyReLU: 1,
  ELU: 1,
  Dropout: 1,
  Dropout1d: 1,
  Dropout2d: 1,
  Dropout3d: 1,
};

export const OPERATOR_NAMES: Record<string, string> = {
  "+=": "add",
  "-=": "sub",
  "*=": "mul",
  "/=": "div",
  "**=": "pow",
};

/** Matches the attributes and methods of a tensor that are no part of the autograd graph. */
export const NON_DIFFERENTIABLE_MEMBER =
  /^(?:item|size|shape|dim|ndim|numel|tolist|numpy|device|dtype|data|detach|grad)$/;
