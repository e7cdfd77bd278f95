import { findContextLine, getFrames } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { MatchContext } from "../rule.ts";

export const LONG_INPUT_WARNING = "Token indices sequence length is longer than";

/** Matches a line that names a position table, or that slices a member to the input's length. */
const POSITION_SOURCE =
  /(?:\b|_)(?:pos|positions?|positional|w?pe)(?:\b|_)|buffered_token_type_ids|self\.\w{1,40}\[(?::, ?)?: ?\w/;

/** Requests the remedies for a label out of range. A device-side assert does not give the `label`. */
export function requestLabelRemedies(label?: number): RemedyRequest[] {
  return (["ignore-index", "class-count", "zero-based-labels"] as const).map((id) => ({ id, label }));
}

/** Requests the remedies for an id beyond an embedding table. */
export function requestEmbeddingRemedies(context: MatchContext): RemedyRequest[] {
  const warning = findContextLine(context, new RegExp(LONG_INPUT_WARNING))?.text ?? "";
  const [sequenceLength, positionCount] = captureGroups(warning, /\((\d{1,9}) > (\d{1,9})\)/).map(Number);
  return [
    { id: "position-limit", sequenceLength, positionCount },
    { id: "resize-token-embeddings" },
    { id: "vocabulary-size" },
  ];
}

/** Requests `position-limit` if the error is a failed broadcast against a slice of a position table. */
export function requestPositionLimit(context: MatchContext): RemedyRequest | undefined {
  const [first, second] = captureGroups(
    getMessage(context),
    /size of (?:tensor a|the tensor) \((\d{1,9})\) must match the (?:size of tensor b|existing size) \((\d{1,9})\)/,
  ).map(Number);
  if (!first || !second || !POSITION_SOURCE.test(getFrames(context).at(-1)?.source ?? "")) return undefined;
  return { id: "position-limit", sequenceLength: Math.max(first, second), positionCount: Math.min(first, second) };
}
