import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";

export const pythonWrappedModelRule = defineRule({
  kind: "python.wrapped-model",
  name: "Attribute behind a parallel wrapper",
  about:
    "`DataParallel` and `DistributedDataParallel` forward only the call of the model. Its other methods and attributes are on `model.module`.",
  priority: -50,
  match({ text }) {
    const [wrapper, name] = captureGroups(text, /'(\w{0,40}DataParallel)' object has no attribute '(\w{1,100})'/);
    return wrapper && name ? { wrapper, name } : undefined;
  },
  explain: ({ wrapper, name }) => ({
    title: `${wrapper} has no attribute ${name}`,
    verdict: `The model is wrapped, and \`${wrapper}\` does not forward \`${name}\` to it.`,
    confidence: "likely",
    causes: ["The code uses the wrapper as if it were the model, as it is in a run with one process."],
    advice: `Use \`model.module.${name}\`, or \`accelerator.unwrap_model(model).${name}\` under Accelerate.`,
    remedies: [{ id: "unwrap-model", unknownName: name }],
  }),
});
