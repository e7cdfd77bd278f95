import type { Explanation } from "../explanation.ts";
import { compareShapes, createSide, formatShape, parseShape } from "./shapes.ts";

/** The explanation of two mismatched shapes. */
export type Conflict = Pick<Explanation, "title" | "verdict" | "advice" | "picture"> & { reason: string };

export function explainMatmul([first = "", second = ""]: string[]): Conflict {
  const [input, weight] = [parseShape(first), parseShape(second)];
  const [given = "?", expected = "?"] = [input.at(-1), weight[0]];
  return {
    title: `Shapes cannot be multiplied: the input has ${given} features, but the layer expects ${expected}`,
    verdict: `The last dimension of \`${formatShape(input)}\` must equal the first of \`${formatShape(weight)}\`.`,
    reason:
      input[0] === expected
        ? "The input's other dimension matches, so it is probably transposed, or was flattened the wrong way."
        : "The layer's `in_features` was computed for a different input size or preceding layer.",
    advice: `If the input is right, build the layer with \`in_features=${given}\`.`,
    picture: { type: "shapes", sides: [createSide("input", input, -1), createSide("weight", weight, 0)] },
  };
}

export function explainChannels([weightText = "", inputText = "", expected = "", given = ""]: string[]): Conflict {
  const [weight, input] = [parseShape(weightText), parseShape(inputText)];
  const last = input.at(-1) === expected;
  return {
    title: `The convolution expects ${expected} channels, but its input has ${given}`,
    verdict: `Dimension 1 of the input \`${formatShape(input)}\` is read as its channels.`,
    reason: last
      ? "The last dimension has the right size, so the input is probably channels-last."
      : "The data, or the layer before, has another channel count: grayscale, RGB and RGBA have 1, 3 and 4.",
    advice: last
      ? "Convert to channels-first with `permute`, as in `x.permute(0, 3, 1, 2)`."
      : `Convert the input, or build the layer with \`in_channels=${given}\`.`,
    picture: { type: "shapes", sides: [createSide("input", input, 1), createSide("weight", weight, 1)] },
  };
}

export function explainBroadcast([first = "", second = "", dimension = ""]: string[]): Conflict {
  // The message has one size for each tensor, so the preceding dimensions are unknown.
  const padShape = (size: string): string[] => [...Array<string>(Math.min(Number(dimension), 8)).fill("?"), size];
  return {
    title: `Sizes ${first} and ${second} do not match in dimension ${dimension}`,
    verdict: "An element-wise operation needs each dimension of its two tensors to be equal, or 1.",
    reason: explainUnequalSizes(Number(first), Number(second)),
    advice: "Print both shapes at the failing line, and trace the unexpected one to where it is created.",
    picture: {
      type: "shapes",
      sides: [createSide("first", padShape(first), -1), createSide("second", padShape(second), -1)],
    },
  };
}

function explainUnequalSizes(first: number, second: number): string {
  if (first === 0 || second === 0) {
    return "One tensor is empty: a mask selected nothing, or ZeRO-3 or FSDP has sharded this weight and did not gather it.";
  }
  return Math.abs(first - second) === 1
    ? "They differ by one, as after rounding in a strided layer, a shift of tokens or an added class token."
    : "One tensor was created for a fixed length, image size or batch size, and this input has another.";
}

export function explainReshape(shapeText: string, size: string): Conflict {
  const shape = parseShape(shapeText);
  const fixed = shape.reduce((product, length) => product * Math.abs(Number(length) || 0), 1);
  return {
    title: `Shape ${formatShape(shape)} is invalid for an input of ${size} elements`,
    verdict: `That shape requires ${shape.includes("-1") ? "a multiple of " : ""}${fixed} elements, and reshaping preserves the element count.`,
    reason: "A size in the new shape is hard-coded, and the batch size or input size differs.",
    advice: "Take the sizes from the tensor itself, as in `x.reshape(x.shape[0], -1)`.",
  };
}

export function explainBatchSizes([outputs = "", labels = ""]: string[]): Conflict {
  return {
    title: `The loss got ${outputs} predictions for ${labels} targets`,
    verdict: "The first dimension of the model's output must equal that of the labels.",
    reason: "A `view(-1, …)` moved elements into the batch dimension, or only one side was flattened or shifted.",
    advice: "Print the shape after each reshape in `forward`, and find where the first dimension changes.",
    picture: compareShapes(["output", "target"], [outputs], [labels]),
  };
}

export function explainTargetShape([first = "", second = ""]: string[]): Conflict {
  const [target, output] = [parseShape(first), parseShape(second)];
  const squeezeShape = (shape: string[]): string => shape.filter((size) => size !== "1").join();
  const onlyOnes = squeezeShape(target) === squeezeShape(output);
  return {
    title: `The target is ${formatShape(target)}, but the output is ${formatShape(output)}`,
    verdict: "This loss is element-wise, so both tensors need the same shape.",
    reason: onlyOnes
      ? "They differ only by a dimension of size 1."
      : "The labels are encoded for another loss, as class indices or one-hot, or the last layer has another size.",
    advice: onlyOnes
      ? "Use `unsqueeze` or `squeeze` on that dimension."
      : "Match the last layer and the loss to the labels.",
    picture: compareShapes(["target", "output"], target, output),
  };
}

export function explainConcatenation([dimension = "", first = "", second = "", bad]: string[]): Conflict {
  return {
    title: `Tensors of sizes ${first} and ${second}${bad ? ` in dimension ${bad}` : ""} cannot be concatenated`,
    verdict: `They are joined along dimension ${dimension}, and must agree in all the others.`,
    reason: "In a skip connection, this happens when the input's size is not divisible by the network's total stride.",
    advice: "Pad or resize the input to a multiple of the stride, such as 32, or check the `dim` of the call.",
  };
}

export function explainElementwise([first = "", second = ""]: string[]): Conflict {
  const [left, right] = [parseShape(first), parseShape(second)];
  return {
    title: `Shapes ${formatShape(left)} and ${formatShape(right)} are incompatible`,
    verdict: "The operation requires shapes that are equal or broadcastable.",
    reason: "One array has an extra dimension, a different dimension order, or a hard-coded size.",
    advice: "Find where each is created, and resize, pad or transpose the one that is wrong.",
    picture: compareShapes(["first", "second"], left, right, true),
  };
}

export function explainLayerInput([first = "", second = ""]: string[]): Conflict {
  const [expected, given] = [parseShape(first.replace("*", "?")), parseShape(second)];
  return {
    title: `A layer expects ${formatShape(expected)}, but got ${formatShape(given)}`,
    verdict: "The layer was built for one shape and called with another.",
    reason:
      "The data is preprocessed to a different size than the model declares, or its batch dimension is missing or fixed.",
    advice: "Print one batch's shape, and make the preprocessing and the model agree.",
    picture: compareShapes(["expected", "given"], expected, given),
  };
}

export function explainLastAxis([size = "", givenText = ""]: string[]): Conflict {
  const others = parseShape(givenText).slice(0, -1);
  return explainLayerInput([[...others, size].join(), givenText]);
}

export function explainSampleCounts([inputs = "", labels = ""]: string[]): Conflict {
  return {
    title: `There are ${inputs} samples for ${labels} labels`,
    verdict: "The first dimension of every array given to `fit` counts the samples, so all must agree in it.",
    reason: "Only one of the arrays was filtered, split or reshaped, or a list of arrays was read as several inputs.",
    advice: "Print each array's shape before `fit`, and turn a list of samples into one array with `np.stack`.",
    picture: compareShapes(["inputs", "labels"], [inputs], [labels]),
  };
}

export function explainHiddenState(groups: string[]): Conflict {
  return {
    ...explainLayerInput(groups),
    verdict: "A recurrent layer's state is `[layers × directions, batch, hidden]`, also with `batch_first=True`.",
    reason:
      "The hidden state was created for a fixed batch size and the last batch is smaller, or `batch_first` is wrong.",
    advice: "Create the hidden state from each input's own batch size, or pass none to start from zeros.",
  };
}
