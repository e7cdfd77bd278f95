import { parseDtypes } from "../../frameworks/dtypes.ts";
import { findFrame } from "../evidence.ts";
import { captureGroups, createMessageMatcher, getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";
import { requestDtypeRemedies } from "./dtype-remedies.ts";
import { matchesOperatorError } from "./operator-error.ts";

const matchDtypeMessage = createMessageMatcher(
  /[Ee]xpected (?:object of )?scalar type \w{1,20} but (?:found|got)|(?:must|to) have the same dtype|[Ii]nput type \([^)]{1,40}\) and (?:weight|bias) type|Found dtype \w{1,20} but expected|[Ee]xpected (?:target )?dtype (?:to be )?[\w:]{1,20}.{0,40} but got|Expected object of type [\w.[\]]{1,50} but found type|to have (?:one of the following )?scalar types?|result type \w{1,20} can't be cast to the desired output type|tensors with uniform dtype|source and destination dtypes match|have the same type as (?:input )?tensor|RNN input dtype \(|input must have the type torch/,
  /not implemented for '(?:torch\.)?(?:cuda\.)?(?:Long|Int|Short|Byte|Char|Bool|Float|Double|UInt\d\d)(?:Tensor)?'|tensors used as indices must be|[Ee]xpected dtype int64 for index|only applicable to index tensor|Expected floating point type for target|Input dtype must be either a floating point|Can only calculate the mean of floating types|only supports boolean masks|Only Tensors of floating point|Cannot convert a MPS Tensor to float64|Expected attn_mask dtype|with (?:a bool tensor|two bool tensors) is not supported|only support fp16 and bf16|only implemented on integer and Boolean|expected type torch\.[\w.]{1,30} but got torch|and dtype \w{1,10} but got|mixed dtype \(CPU\)|should be a float tensor|can't convert np\.ndarray of type|expected condition to be a boolean tensor/,
  /was expected to be a \w{1,20} tensor but is a|has type \w{1,20} that does not match (?:expected )?type|Tensor conversion requested dtype|requires arguments to have the same dtypes|not in list of allowed values: .{0,40}float|requires real- or complex-valued inputs|Invalid dtype: (?:str|object|bytes)|Unsupported object type|Cast string to \w{1,10} is not supported/,
);
/** A layer can fail on the line that computes the loss, as in `cross_entropy(model(x), y)`. */
const LAYER_FRAME = /torch[\\/]nn[\\/]modules[\\/](?:linear|conv|rnn|normalization)\.py/;
const DTYPE_WORDS = /\b(?:dtypes?(?!=)|scalar type|floating point|same type as)\b/;
/** Messages that say more than their dtypes do. */
const KNOWN: [RegExp, [reason: string, advice: string]][] = [
  [
    /Found dtype/,
    [
      "A loss such as `MSELoss` or `BCELoss` got a target whose dtype differs from the prediction's. The error may be raised only in `backward()`.",
      "Call `.float()` on both the prediction and the target where the loss is computed.",
    ],
  ],
  [
    /argument #\d 'indices' to have/,
    [
      "An embedding received token ids that are not int64 or int32, as after casting the whole batch to float.",
      "Create the ids with `dtype=torch.long`, and exclude them from casts to the model's dtype.",
    ],
  ],
  [
    /used as indices/,
    [
      "A tensor of floats is used as an index, as after a division with `/`.",
      "Divide with `//`, or call `.long()` on the index.",
    ],
  ],
  [
    /can't be cast to the desired output type/,
    [
      "An operation such as `clamp_`, `+=` or `/=` would store a float result in a tensor of integers.",
      "Convert the float operand, such as a bound, with `.long()`, or use the out-of-place operation.",
    ],
  ],
  [
    /Invalid dtype: |Unsupported object type|Cast string to|np\.ndarray of type/,
    [
      "The data contains strings or ragged rows, so NumPy created an object array.",
      'Encode text labels as numbers, pad rows to one length, and call `astype("float32")`.',
    ],
  ],
  [
    /only support fp16 and bf16/,
    [
      "FlashAttention got float32, which it does not support.",
      'Load the model in bfloat16 or float16, or use `attn_implementation="sdpa"`.',
    ],
  ],
];

export const tensorDtypeMismatchRule = defineRule({
  kind: "tensor.dtype-mismatch",
  name: "Dtype mismatch",
  about:
    "An operation got a dtype that it does not support, or two that differ. NumPy defaults to float64 where models use float32, class labels and indices must be int64, and a model in half precision needs inputs to match.",
  priority: -4,
  triggers: ["expected scalar type ", "must have the same dtype"],
  match: (context) =>
    matchDtypeMessage(context) ?? (matchesOperatorError(context, DTYPE_WORDS) ? getMessage(context) : undefined),
  explain(message, context) {
    // These messages list the permitted dtypes, which are not the dtypes of the operands.
    const [receivedType] = parseDtypes(
      captureGroups(message, /following scalar types: .{1,80}; but got (\S{1,40})/).join(),
    );
    const types = receivedType ? [receivedType] : message.includes("used as indices") ? [] : parseDtypes(message);
    const loss =
      (findFrame(context, /cross_entropy|nll_loss|CrossEntropy/) !== undefined && !findFrame(context, LAYER_FRAME)) ||
      /nll_loss|'target'|target dtype/.test(message);
    const labels = loss && !/binary_cross/.test(findFrame(context, /entropy/)?.text ?? "") && expectsLong(message);
    const [reason, advice] = KNOWN.find(([pattern]) => pattern.test(message))?.[1] ?? describeDtypes(types, labels);
    return {
      title: labels
        ? "The loss needs its class labels as int64"
        : formatTitle(types, receivedType !== undefined && message.includes("'indices'")),
      verdict: "The operation does not cast implicitly, so its inputs must already have the expected dtype.",
      confidence: "certain",
      causes: [reason],
      advice,
      remedies: labels ? [{ id: "long-targets" }] : requestDtypeRemedies(types, context),
    };
  },
});

function formatTitle([first, second]: string[], isIndex: boolean): string {
  if (isIndex) return `Indices must be int64 or int32, but are ${first}`;
  if (second) return `Dtypes do not match: ${first} and ${second}`;
  return first ? `Wrong dtype for this operation: the error names ${first}` : "An input has an unexpected dtype";
}

function expectsLong(message: string): boolean {
  return /(?:type|be) (?:torch\.(?:cuda\.)?)?Long(?:Tensor)? (?:or Byte,? )?but|nll_loss\w{0,60}" not implemented/.test(
    message,
  );
}

function describeDtypes(types: string[], labels: boolean): [reason: string, advice: string] {
  if (labels) {
    return [
      "The labels are floats or narrow integers, as they come from NumPy or an image.",
      "Convert class indices in the dataset, with `dtype=torch.long`. Do not cast soft labels: pass one probability for each class, or use `label_smoothing=`.",
    ];
  }
  if (types.includes("float64")) {
    return [
      "NumPy and pandas default to float64, while models use float32.",
      "Call `.float()` on the data, or `astype(np.float32)` in the dataset.",
    ];
  }
  if (types.includes("float16") || types.includes("bfloat16")) {
    return [
      "Part of the model or the data is in half precision, and the rest is not.",
      "Run the step under `torch.autocast`, or cast the input to the weights' dtype.",
    ];
  }
  if (types.some((type) => /int|bool/.test(type))) {
    return [
      "Integers and floats are mixed up: indices must be integers, and images and regression targets floats.",
      "Use `.long()` for indices, `.bool()` for masks and `.float()` for the rest.",
    ];
  }
  return [
    "The input's dtype differs from that of the weights or of the other operand.",
    "Print `.dtype` of each tensor in the failing line, and cast the one that differs.",
  ];
}
