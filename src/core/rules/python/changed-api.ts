import type { ApiChange } from "../../frameworks/api-changes/api-change.ts";
import { describeChange } from "../../frameworks/api-changes/index.ts";
import type { Explanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";
import { findApiChanges, requestApiUpdates } from "./api-changes.ts";

const IMPORT = /cannot import name '(\w{1,100})' from (?:partially initialized module )?'([\w.]{1,200})'/;
const ATTRIBUTE = /module '([\w.]{1,200})' has no attribute '(\w{1,100})'/;
const FOREIGN_LIGHTNING_OBJECT =
  /`model` must be a `LightningModule`|Please switch to a single import style|^ValueError: Expected a parent$/;

export const pythonChangedApiRule = defineRule<() => Explanation>({
  kind: "python.changed-api",
  name: "Changed library API",
  about:
    "The code uses a name, keyword argument or hook that the installed library does not have. It was usually written for another version of that package; a circular import gives the same error for a name.",
  priority: -50,
  match(context) {
    const { text, failure } = context;
    const changes = text.includes("No module named") ? [] : findApiChanges(context);
    const [change] = changes;
    if (change) return () => explainKnownChange(change, changes);
    if (FOREIGN_LIGHTNING_OBJECT.test(text) && failure?.frames.at(-1)?.path.includes("lightning"))
      return explainForeignLightningObject;
    if (text.includes("Found more than one stateful callback")) return explainDuplicateCallback;
    const imported = IMPORT.exec(text);
    const read = ATTRIBUTE.exec(text);
    const [name, module] = imported ? [imported[1], imported[2]] : [read?.[2], read?.[1]];
    return name && module ? () => explainMissingName(name, module, text.includes("partially initialized")) : undefined;
  },
  explain: (createExplanation) => createExplanation(),
});

function explainKnownChange(change: ApiChange, changes: ApiChange[]): Explanation {
  const { type, library, name } = change;
  const titles: Partial<Record<ApiChange["type"], string>> = {
    keyword: `Unexpected keyword argument ${name}`,
    signature: `${library} calls ${name}() with different arguments`,
  };
  return {
    title: titles[type] ?? `${library} no longer has ${name}`,
    verdict: describeChange(change),
    confidence: "likely",
    causes: [
      `The code was written for an older version of ${library} than the installed one.`,
      type === "keyword" && "The callee is the project's own, and has no such parameter.",
    ],
    advice: `To run the code unchanged, install the version of ${library} that the project was written for.`,
    remedies: requestApiUpdates(changes),
  };
}

function explainForeignLightningObject(): Explanation {
  return {
    title: "The Trainer does not recognize the class of a model or callback",
    verdict: "The object does not extend the base class of the Lightning package that the `Trainer` comes from.",
    confidence: "likely",
    causes: [
      "The project imports both `lightning` and `pytorch_lightning`, whose classes are distinct.",
      "The model is a plain `nn.Module`, or a class was passed instead of an instance.",
    ],
    advice: "Import the `Trainer`, modules and callbacks from one package.",
    remedies: [{ id: "unify-lightning-imports" }],
  };
}

function explainDuplicateCallback(): Explanation {
  return {
    title: "The Trainer has two callbacks with the same state key",
    verdict: "Lightning cannot save the state of two callbacks of one type with equal settings.",
    confidence: "likely",
    causes: [
      "The callback comes from the other of `lightning` and `pytorch_lightning`, so the `Trainer` added its own.",
      "`callbacks` lists two of them with the same `monitor`, `mode` and frequency.",
    ],
    advice: "Import the `Trainer` and its callbacks from one package, and pass each callback once.",
    remedies: [{ id: "unify-lightning-imports" }],
  };
}

function explainMissingName(name: string, module: string, circular: boolean): Explanation {
  const [top] = module.split(".");
  return {
    title: `${module} has no attribute ${name}`,
    verdict: circular
      ? `\`${module}\` was used while it was still being imported, before \`${name}\` was defined.`
      : `The copy of \`${top}\` that Python loaded does not define \`${name}\` there.`,
    confidence: "likely",
    causes: [
      circular
        ? "Two modules import each other (a circular import)."
        : `The name was added, moved or removed in another version of \`${top}\`.`,
      `A local file named \`${top}.py\` shadows the installed package.`,
    ],
    advice: circular
      ? "Move one of the two imports into the function that needs it."
      : `Compare \`${top}.__version__\` with the project's requirements, and check \`${top}.__file__\`.`,
  };
}
