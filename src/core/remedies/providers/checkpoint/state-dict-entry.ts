import type { Program } from "../../../resolve/flow/program.ts";
import { canAlias, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getMemberKey } from "../../edit/arguments.ts";
import { formatPrimary, quoteString, replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingLoad, parseLoad } from "./failing-load.ts";

const MODEL_KEY =
  /^(?:(?:model|net|network|module)(?:_?(?:state|state_?dict|sd|weights|params|dict))?|state(?:_?dict)?|weights|params)$/i;

export const stateDictEntry: RemedyProvider = {
  id: "state-dict-entry",
  description: "Passes the model's entry of a training checkpoint to `load_state_dict`",
  preconditions: { unsafe: "Several entries may hold this model's weights" },
  cost: "A file that holds only a state dict no longer loads here.",
  async propose(context) {
    const program = await context.getProgram();
    const load = await findFailingLoad(context);
    const keys = context.request.checkpointKeys ?? [];
    if (!load) return undefined;
    const saved = findSavedKeys(load.model, keys, program);
    const named = keys.filter((key) => MODEL_KEY.test(key));
    const rankings = [saved, findNamesakes(load.model, keys), named];
    const [key, other] = rankings.find(({ length }) => length === 1) ?? rankings.find(({ length }) => length > 0) ?? [];
    if (key === undefined) return undefined;

    const selectEntry = (stateDict: SyntaxNode, name: string): string =>
      `${formatPrimary(stateDict)}[${quoteString(name, stateDict)}]`;
    const prefix = keys.includes("pytorch-lightning_version") ? findLightningPrefix(load.model, program) : undefined;
    const entry = selectEntry(load.stateDict, key);
    const text = prefix
      ? `{key.removeprefix(${quoteString(prefix, load.call)}): value for key, value in ${entry}.items()}`
      : entry;
    // The optimizer and the scheduler may be given the whole checkpoint too.
    const otherEdits = (load.call.findAncestor("block") ?? load.call.root).findDescendants("call").flatMap((call) => {
      const sibling = call === load.call ? undefined : parseLoad(call);
      if (!sibling || !canAlias(sibling.stateDict, load.stateDict, program)) return [];
      const [name] = [...findSavedKeys(sibling.model, keys, program), ...findNamesakes(sibling.model, keys)];
      return name === undefined ? [] : replaceNode(sibling.stateDict, selectEntry(sibling.stateDict, name));
    });
    return proposeEdits(
      `Load the checkpoint's "${key}" entry`,
      "The file holds the whole training state, of which the weights are one entry.",
      [replaceNode(load.stateDict, text), ...otherEdits],
      other !== undefined && `The entry "${other}" may hold this model's weights instead.`,
    );
  },
};

/** Returns those of `keys` under which the program saves the state dict of `model`, or of a model of its class. */
function findSavedKeys(model: SyntaxNode, keys: string[], program: Program): string[] {
  const listClasses = (node: SyntaxNode | undefined): string[] =>
    findOriginNodes(node, program).flatMap((origin) => (origin.type === "call" ? getCalleeName(origin, program) : []));
  const classes = listClasses(model);
  const matching = program
    .getNodes("pair", "keyword_argument")
    .filter(
      (member) =>
        keys.includes(getMemberKey(member)) &&
        findOriginNodes(member.getField("value"), program).some(
          (origin) =>
            origin.type === "call" &&
            getCalleeLastName(origin) === "state_dict" &&
            listClasses(origin.getField("function")?.getField("object")).some((name) => classes.includes(name)),
        ),
    );
  return [...new Set(matching.map(getMemberKey))];
}

/** Returns those of `keys` that are named after the variable `model`, such as `generator_state_dict`. */
function findNamesakes(model: SyntaxNode, keys: string[]): string[] {
  const name = getLastName(model).toLowerCase();
  return keys.filter((key) => key.toLowerCase().replace(/_(?:state_dict|state|weights)$/, "") === name);
}

/** Returns the attribute, with its dot, in which a `LightningModule` of the project holds a model of the class of `model`. */
function findLightningPrefix(model: SyntaxNode, program: Program): string | undefined {
  const [origin] = findOriginNodes(model, program);
  const className = origin?.type === "call" ? getCalleeName(origin, program) : undefined;
  const holder = program
    .getNodes("assignment")
    .find(
      (assignment) =>
        /^self\.\w+$/.test(assignment.getField("left")?.text ?? "") &&
        assignment.findAncestor("class_definition")?.getField("superclasses")?.text.includes("LightningModule") &&
        findOriginNodes(assignment.getField("right"), program).some(
          (node) => node.type === "call" && getCalleeName(node, program) === className,
        ),
    );
  return holder && `${getLastName(holder.getField("left"))}.`;
}
