import { ARCHITECTURE_LAYERS, LAYER_ROLES } from "../../../frameworks/peft.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { getDataNode, getStrings } from "../../../syntax/data-node.ts";
import { parseData } from "../../../syntax/data.ts";
import { findArgument, getLastName, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getBaseName, resolve } from "../../../workspace/paths.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import { setArgument } from "../../edit/arguments.ts";
import { quoteString, replaceNode } from "../../edit/splice.ts";
import type { Change, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { changeStrings, findFailingDependencies, isEmptyChange, listConfigDefinitions } from "./config-values.ts";
import { findNearestName } from "./nearest-name.ts";

type Translate = (name: string) => string[];

export const loraTargets: RemedyProvider = {
  id: "lora-targets",
  description: "Replaces LoRA's `target_modules` with the base model's names for the same layers",
  preconditions: { unsafe: 'The architecture is unknown, so it targets `"all-linear"`' },
  cost: "Adapters that were saved with other target modules do not load into this model.",
  async propose(context) {
    const program = await context.getProgram();
    const dependencies = await findFailingDependencies(context);
    const configs = findCalls(/^LoraConfig$/, program);
    const config =
      configs.find((call) => dependencies.includes(call)) ?? (configs.length === 1 ? configs[0] : undefined);
    if (!config) return [];
    const layers = (await findArchitectureLayers(dependencies, context)) ?? listProjectLayers(program);
    const change = await changeTargets(config, (name) => translateLayer(name, layers), context);
    if (!isEmptyChange(change))
      return [
        {
          ...change,
          action: "Use the model's layer names in target_modules",
          detail: "Each architecture has its own names for these layers.",
        },
      ];
    return proposeEdits(
      'Set target_modules="all-linear"',
      "PEFT then adapts every linear layer except the output layer.",
      setArgument(config, "target_modules", quoteString("all-linear", config)),
      "The intended layers are unknown, and adapting all of them trains more parameters.",
    );
  },
};

/** Returns the members of `layers` that have the role of the layer `name`. A fused projection has several roles. */
function translateLayer(name: string, layers: string[]): string[] {
  if (layers.includes(name)) return [];
  const roles = LAYER_ROLES.filter((pattern) => pattern.test(name));
  const matches = layers.filter((layer) => roles.some((pattern) => pattern.test(layer)));
  const nearest = findNearestName(name, layers);
  return matches.length > 0 || !nearest || nearest.basis === "partial" ? matches : [nearest.name];
}

async function changeTargets(config: SyntaxNode, translate: Translate, context: RemedyContext): Promise<Change> {
  const argument = findArgument(config, "target_modules");
  const [list, other] = findOriginNodes(argument, await context.getProgram());
  if (list && !other && /^(?:list|tuple|set)$/.test(list.type)) {
    const names = new Set(list.children.flatMap((child) => translate(getStringValue(child) ?? "")));
    const text = `[${[...names].map((name) => quoteString(name, list)).join(", ")}]`;
    return { edits: names.size > 0 ? [replaceNode(list, text)] : [] };
  }
  const traced = argument ? await findExpressionDefinitions(argument, context) : [];
  const definitions =
    traced.length > 0
      ? traced
      : (await listConfigDefinitions(context)).filter(({ name }) => name.endsWith("target_modules"));
  const replacements = definitions
    .slice(0, 1)
    .flatMap((definition) => definition.items ?? definition)
    .flatMap((item) => {
      const text = String(item.value).replace(/[\w.]+/g, (name) => translate(name)[0] ?? name);
      return text === item.value ? [] : [[item, text] as const];
    });
  return changeStrings(replacements, context);
}

/** Returns the linear layers of the one Transformers architecture that the failing statement depends on. */
async function findArchitectureLayers(
  dependencies: SyntaxNode[],
  context: RemedyContext,
): Promise<string[] | undefined> {
  const program = await context.getProgram();
  const getName = (call: SyntaxNode): string => getQualifiedName(call.getField("function"), program) ?? "";
  const calls = program
    .getNodes("call")
    .filter((call) => /^transformers\..*(?:Model|For[A-Z]|Config)/.test(getName(call)));
  const used = calls.filter((call) => dependencies.includes(call));
  const names = await flatMapAsync(used.length > 0 ? used : calls, async (call) =>
    getName(call).includes(".Auto") ? findCheckpointNames(call, context) : [getName(call).replace("transformers.", "")],
  );
  const [layers, ambiguous] = new Set(
    names.flatMap((name) => ARCHITECTURE_LAYERS.find(([pattern]) => pattern.test(name))?.[1] ?? []),
  );
  return ambiguous === undefined ? layers?.split(" ") : undefined;
}

/** Returns the `model_type` of a local checkpoint, or else the name of the Hub repository. */
async function findCheckpointNames(call: SyntaxNode, context: RemedyContext): Promise<string[]> {
  const argument = findArgument(call, "pretrained_model_name_or_path", 0);
  const definitions = argument ? await findExpressionDefinitions(argument, context) : [];
  return flatMapAsync(definitions, async ({ value }) => {
    const config = await parseData(resolve(context.run.invocation.cwd, `${value}/config.json`), context.project);
    return config ? getStrings(getDataNode(config, ["model_type"])) : [getBaseName(String(value))];
  });
}

function listProjectLayers(program: Program): string[] {
  return findCalls(/^Linear$/, program).flatMap(({ parent }) => {
    const target = parent?.getField("left");
    return target?.type === "attribute" ? getLastName(target) : [];
  });
}
