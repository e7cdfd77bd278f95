import { captureGroups } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { LayerMismatch } from "../shape-facts.ts";
import { parseSizes } from "./shapes.ts";

const EXTRA_TARGET_DIMENSION = /multi-target not supported|only batches of spatial targets supported/;

/** Returns the remedies for the PyTorch shape error `message`, with the sizes that it reports. */
export function requestShapeRemedies(message: string): RemedyRequest[] {
  const layer = parseLayerMismatch(message);
  if (layer) {
    const layout = layer.type === "convolution" ? "channels-first" : "flatten-samples";
    return [
      { id: layout, layer },
      { id: "layer-input-size", layer },
    ];
  }
  const [shape, elementCount] = captureGroups(
    message,
    /shape '\[([\d, -]{1,80})\]' is invalid for input of size (\d{1,15})/,
  );
  if (shape) return [{ id: "flatten-samples", view: { shape: parseSizes(shape), elementCount: Number(elementCount) } }];
  const [outputRows, targetRows] = captureGroups(
    message,
    /input batch_size \((\d{1,15})\) to match target batch_size \((\d{1,15})/,
  );
  if (outputRows)
    return [{ id: "flatten-samples", rowCounts: { output: Number(outputRows), target: Number(targetRows) } }];
  const [target, output] = captureGroups(
    message,
    /arget size \(torch\.Size\(\[([\d, ]{0,80})\]\)\) [a-z ]{1,40} input size \(torch\.Size\(\[([\d, ]{0,80})/,
  );
  if (target !== undefined)
    return [{ id: "target-shape", lossShapes: { output: parseSizes(output), target: parseSizes(target) } }];
  return EXTRA_TARGET_DIMENSION.test(message) ? [{ id: "target-shape" }] : [];
}

function parseLayerMismatch(message: string): LayerMismatch | undefined {
  const captureSizes = (pattern: RegExp): number[] => captureGroups(message, pattern).map(Number);
  const [rowCount, actual = 0, expected = 0, outputSize] = captureSizes(
    /mat1 and mat2 shapes cannot be multiplied \((\d{1,15})x(\d{1,15}) and (\d{1,15})x(\d{1,15})/,
  );
  if (rowCount !== undefined) return { type: "linear", expected, actual, outputSize, inputShape: [rowCount, actual] };

  const [weight, input] = captureGroups(
    message,
    /Given groups=1, weight of size \[([\d, ]{1,80})\], expected input ?\[([\d, ]{1,80})\] to have/,
  ).map(parseSizes);
  if (weight && input) {
    const [channelCount, inputChannelCount = 0, kernelSize] = weight;
    const sizes = { expected: inputChannelCount, actual: input[1] ?? 0, outputSize: channelCount };
    return { type: "convolution", ...sizes, inputShape: input, kernelSize };
  }
  const [inputSize, given = 0] = captureSizes(/must be equal to input_size\. Expected (\d{1,15}), got (\d{1,15})/);
  if (inputSize !== undefined) return { type: "recurrent", expected: inputSize, actual: given };
  const [channels, featureCount = 0] = captureSizes(/running_mean should contain (\d{1,15}) elements not (\d{1,15})/);
  return channels === undefined ? undefined : { type: "normalization", expected: featureCount, actual: channels };
}
