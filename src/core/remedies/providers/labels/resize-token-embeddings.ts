import { getReceiver } from "../../../syntax/python.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { getLineIndent, insertLinesBelow } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findNamedValues, findTransformersModels, POSITION_LOOKUP } from "./layers.ts";
import { findName, findOuterStatement, getScope, listCommonScopes, precedes } from "./scopes.ts";

export const resizeTokenEmbeddings: RemedyProvider = {
  id: "resize-token-embeddings",
  description: "Calls `model.resize_token_embeddings(len(tokenizer))` after tokens are added to the tokenizer",
  preconditions: {
    omitted: "The model is already resized or sized after the tokens are added, or the position table failed",
    unsafe: "The optimizer or an adapter is created before the call",
  },
  cost: "The new rows start untrained, and earlier checkpoints no longer load.",
  async propose(context) {
    const program = await context.getProgram();
    const addition = findCalls(/^add_(?:special_)?tokens$/, program).at(-1);
    const tokenizer = addition && getReceiver(addition);
    if (!addition || !tokenizer || hasMatchingFrame(context, POSITION_LOOKUP)) return [];
    const sizings = [
      ...findCalls(/^resize_token_embeddings$/, program),
      ...findNamedValues(/^vocab_size$/, program)
        .flatMap((value) => findOriginNodes(value, program))
        .filter(({ text }) => text.startsWith("len(")),
    ];
    if (
      sizings.some((sizing) =>
        listCommonScopes(addition, sizing, program).some(([first, second]) => precedes(first, second, program)),
      )
    )
      return [];

    const insertions = findTransformersModels(program).flatMap((model) =>
      listCommonScopes(addition, model, program)
        .flatMap(([first, second]) => {
          const anchor = precedes(first, second, program)
            ? findOuterStatement(second, first)
            : findOuterStatement(first, second);
          const [modelName, tokenizerName] = [model, tokenizer].map(
            (value) => anchor && findName(value, anchor, program),
          );
          return anchor && modelName && tokenizerName
            ? [{ anchor, text: `${modelName}.resize_token_embeddings(len(${tokenizerName}))` }]
            : [];
        })
        .slice(0, 1),
    );
    const isTooLate = findCalls(/^(?:AdamW?|SGD|Adafactor|get_peft_model)$/, program).some((call) =>
      insertions.some(
        ({ anchor }) => getScope(call, program) === getScope(anchor, program) && precedes(call, anchor, program),
      ),
    );
    return proposeEdits(
      "Resize the token embeddings",
      "Tokens were added to the tokenizer, so their ids are beyond the model's embedding table.",
      insertions.map(({ anchor, text }) =>
        insertLinesBelow(anchor.source, anchor.end, [getLineIndent(anchor.source.text, anchor.start) + text]),
      ),
      isTooLate && "The optimizer or adapter is created earlier, so it may not train the resized layers.",
    ).map((candidate) => ({ ...candidate, changesParameterShapes: true }));
  },
};
