import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findMaskedLabels } from "../../../resolve/flow/training-inputs.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

export const unmaskLabels: RemedyProvider = {
  id: "unmask-labels",
  description: "Replaces labels that are all -100 with a copy of `input_ids`",
  preconditions: {
    omitted: "The model is not a causal language model, or the labels are assigned again",
    unsafe: "The inputs are padded, or the program distinguishes prompts from responses",
  },
  cost: "The model is trained on every token.",
  async propose(context) {
    const program = await context.getProgram();
    const sourceMatches = (pattern: RegExp): boolean => program.modules.some(({ text }) => pattern.test(text));
    if (!sourceMatches(/ForCausalLM|LMHeadModel/)) return undefined;
    const edits = findMaskedLabels(program).flatMap(({ labels, inputText }) => {
      const isTensor = findOriginNodes(labels, program).some(({ text }) => text.startsWith("torch."));
      return inputText ? [replaceNode(labels, isTensor ? `${inputText}.clone()` : `list(${inputText})`)] : [];
    });
    return proposeEdits(
      "Use input_ids as the labels",
      "A causal language model shifts the labels itself, and learns to predict each next token.",
      edits,
      sourceMatches(/padding ?=|pad_sequence|pad_token_id\]/) && "Padding tokens should remain masked.",
      sourceMatches(/prompt/i) && "The prompt's tokens may have to remain masked.",
    );
  },
};
