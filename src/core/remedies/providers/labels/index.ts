import { bceWithLogits } from "./bce-with-logits.ts";
import { clampGatherIndex } from "./clamp-gather-index.ts";
import { classCount } from "./class-count.ts";
import { ignoreIndex } from "./ignore-index.ts";
import { positionLimit } from "./position-limit.ts";
import { resizeTokenEmbeddings } from "./resize-token-embeddings.ts";
import { vocabularySize } from "./vocabulary-size.ts";
import { zeroBasedLabels } from "./zero-based-labels.ts";

export const labels = {
  "class-count": classCount,
  "zero-based-labels": zeroBasedLabels,
  "ignore-index": ignoreIndex,
  "bce-with-logits": bceWithLogits,
  "resize-token-embeddings": resizeTokenEmbeddings,
  "vocabulary-size": vocabularySize,
  "position-limit": positionLimit,
  "clamp-gather-index": clampGatherIndex,
};
