import { TRANSFORMERS_SIZE_OPTIONS } from "../../../frameworks/layers.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { hasSameStart, type ValueDefinition } from "../../../resolve/model/definition.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { findArgument, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { parseLayer } from "../../analysis/layers.ts";
import { findSizeDefinition, findSizeSources } from "../shapes/size-sources.ts";
import { combineChanges, type RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed, proposeValue } from "../../propose/candidates.ts";
import { findFailingLoad, inferLoadPurpose } from "./failing-load.ts";

const DETAIL = "The model then has the dimensions of the one that was saved.";

/** One dimension of a tensor in which the checkpoint and the model differ. */
interface Difference {
  key: string;
  dimension: number;
  saved: number;
  built: number;
}

export const checkpointSize: RemedyProvider = {
  id: "checkpoint-size",
  description: "Restores the hidden size or class count with which the checkpoint was saved",
  preconditions: {
    unsafe:
      "The changed sizes do not explain every mismatch, or training continues with another input size or class count",
  },
  cost: "To train a model of the new size instead, start without this checkpoint.",
  async propose(context) {
    const program = await context.getProgram();
    const load = await findFailingLoad(context);
    const differences = (context.request.sizeMismatches ?? []).flatMap(({ key, saved, built }) =>
      built.flatMap((size, dimension) =>
        saved[dimension] === size ? [] : { key, dimension, saved: saved[dimension] ?? 0, built: size },
      ),
    );
    const changes: (Difference & { definition: ValueDefinition })[] = [];
    for (const difference of differences) {
      if (changes.some(({ saved, built }) => saved === difference.saved && built === difference.built)) continue;
      const sizes = [...findLayerSizes(load?.model, difference, program), ...findConfigSizes(difference, program)];
      const [source] = await flatMapAsync(sizes, (size) => findSizeSources(size, difference.built, context));
      const definition = source && (await findSizeDefinition(source, difference.built, context));
      if (definition && difference.saved > 0 && !changes.some((change) => hasSameStart(change.definition, definition)))
        changes.push({ ...difference, definition });
    }
    const candidates = await flatMapAsync(changes, ({ definition, saved }) =>
      proposeValue(definition, saved, { detail: DETAIL }, context),
    );
    const [first] = candidates;
    if (!first) return undefined;

    const isExplained = differences.every(({ saved, built }) =>
      changes.some((change) => saved * change.built === built * change.saved),
    );
    // A hidden size is the output of one layer and the input of another. Any other size is fixed by the data.
    const isHidden = ({ saved, built }: Difference): boolean =>
      new Set(differences.filter((one) => one.saved * built === one.built * saved).map(({ dimension }) => dimension))
        .size > 1;
    const combined = {
      ...first,
      ...combineChanges(...candidates),
      action: candidates.map(({ action }) => action).join("; "),
      unconfirmed: candidates.flatMap(({ unconfirmed = [] }) => unconfirmed),
    };
    return [
      addUnconfirmed(
        combined,
        !isExplained && "Other dimensions differ too, and their definitions were not found.",
        inferLoadPurpose(program) !== "evaluation" &&
          !changes.every(isHidden) &&
          "The current data may need the current size.",
      ),
    ];
  },
};

/** Returns the constructor arguments that give `dimension` of the parameter `key` of `model`. */
function findLayerSizes(model: SyntaxNode | undefined, { key, dimension }: Difference, program: Program): SyntaxNode[] {
  return findOrigins(model, program, {}, key.split(".").slice(0, -1)).flatMap(({ node }) => {
    const layer = parseLayer(node, program);
    if (!layer || dimension > 1) return [];
    const isInput = layer.type === "embedding" ? dimension === 0 : dimension === 1 && !key.includes("_hh_");
    return (isInput ? layer.inputSize : layer.outputSize) ?? [];
  });
}

/** Returns the values that the program gives the Transformers option for `dimension` of `key`, latest first. */
function findConfigSizes({ key, dimension }: Difference, program: Program): SyntaxNode[] {
  const options =
    TRANSFORMERS_SIZE_OPTIONS.find(([pattern, index]) => index === dimension && pattern.test(key))?.[2] ?? [];
  return program
    .getNodes("assignment", "call")
    .toReversed()
    .flatMap((node) => {
      if (node.type === "call") return options.flatMap((option) => findArgument(node, option) ?? []);
      const target = node.getField("left");
      return target?.type === "attribute" && options.includes(getLastName(target)) ? node.getFields("right") : [];
    });
}
