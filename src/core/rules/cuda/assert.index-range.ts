import { findContextLine, findFrame } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { LONG_INPUT_WARNING, requestEmbeddingRemedies, requestLabelRemedies } from "../tensor/index-requests.ts";
import { ASSERTION_TRIGGERS, createAssertionPattern, findAssertion } from "./assertion.ts";
import { describeStickyFault } from "./status.ts";

const INDEX_CHECK = createAssertionPattern(
  /out of (?:bounds|range)|(?:src|dst)Index <|indexValue >= 0|(?:idx|ind|index|idx_dim) (?:< ?\w|>= ?[0-])|< numRows|<= index\b/,
);

export const cudaAssertIndexRangeRule = defineRule({
  kind: "cuda.assert.index-range",
  name: "Index out of bounds (device-side assert)",
  about:
    "An embedding, `gather`, `scatter` or `x[index]` kernel received an out-of-bounds index. In language models it is nearly always a token id beyond the vocabulary, or a sequence longer than the position embeddings. The Python error that follows, often a cuBLAS status, is only a symptom.",
  priority: 29,
  triggers: ASSERTION_TRIGGERS,
  contextTriggers: [LONG_INPUT_WARNING],
  match: (context) => findAssertion(context, INDEX_CHECK),
  explain(assertion, context) {
    const lookUp = /srcSelectDimSize|vectorized gather|numRows|[Ee]mbedding/.test(assertion.text);
    const scatter = /Scatter|dstAddDimSize|indexValue/.test(assertion.text);
    const tooLong = findContextLine(context, new RegExp(LONG_INPUT_WARNING));
    const layer = findFrame(context, /embed/i);
    return {
      title: `An index is out of bounds in a GPU ${lookUp ? "embedding lookup" : scatter ? "gather or scatter" : "indexing operation"}`,
      verdict: lookUp
        ? "An embedding or `index_select` received an index outside its number of rows."
        : "An index tensor contains a value outside the size of the indexed dimension.",
      confidence: "certain",
      causes: [
        tooLong && ["The tokenizer warned that an input is longer than the model allows.", tooLong],
        lookUp && [
          "An id is not below `num_embeddings`: tokens were added without resizing the model, or the tokenizer belongs to another model.",
          assertion,
          layer,
        ],
        lookUp && !tooLong && "A sequence is longer than `max_position_embeddings`.",
        scatter && ["`gather`, `scatter` or `one_hot` received a value like -100, 255 or the class count.", assertion],
        !lookUp && !scatter && ["`x[index]` used indices computed for a tensor of another size.", assertion],
        !lookUp && "The indices come from NaN or infinite values that were cast to integers.",
      ],
      advice: [
        "Run the same batch on the CPU: it raises an `IndexError` at the failing line.",
        lookUp &&
          "Compare `ids.max()` with `num_embeddings`. After adding tokens, call `model.resize_token_embeddings(len(tokenizer))`.",
        tooLong && "Tokenize with `truncation=True` and the model's `max_length`.",
      ],
      site: lookUp ? "embedding" : scatter ? "gather" : undefined,
      // Recent builds run embedding lookups and `gather` on the same kernels.
      ...describeStickyFault(
        context,
        { id: "clamp-gather-index" },
        ...(lookUp || scatter ? requestEmbeddingRemedies(context) : []),
        ...(scatter ? requestLabelRemedies() : []),
      ),
    };
  },
});
