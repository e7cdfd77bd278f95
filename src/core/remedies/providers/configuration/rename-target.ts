import { INSTANTIABLE_CLASSES } from "../../../frameworks/pytorch.ts";
import { isGeneratedCopy } from "../../../resolve/model/generated-copies.ts";
import { parsePython } from "../../../syntax/parse.ts";
import { getDirectoryName, getRelativePath, isInside } from "../../../workspace/paths.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { changeStrings, createSubstringDefinition, isEmptyChange, listConfigDefinitions } from "./config-values.ts";
import { describeUncertainMatch, findNearestName, type NameMatch } from "./nearest-name.ts";

const MAX_MODULE_COUNT = 300;

export const renameTarget: RemedyProvider = {
  id: "rename-target",
  description: "Replaces a Hydra `_target_` with the nearest class or function of the project or of PyTorch",
  preconditions: {
    omitted: "The target exists, so its import failed, or not exactly one name fits",
    unsafe: "The two names share only some of their words",
  },
  cost: "None, if that is the intended class.",
  async propose(context) {
    const { unknownName: target = "" } = context.request;
    const match = await findNearestTarget(target, context);
    if (!match) return [];
    const definitions = [
      ...context.run.invocation.args
        .filter(({ text }) => text.endsWith(`_target_=${target}`))
        .map((word) => createSubstringDefinition(word, target)),
      ...(await listConfigDefinitions(context)).filter(({ value }) => value === target),
    ];
    const change = await changeStrings(
      definitions.map((definition) => [definition, match.name]),
      context,
    );
    const candidate = {
      ...change,
      action: `Change _target_ to ${match.name}`,
      detail: `\`${target}\` does not exist.`,
    };
    return isEmptyChange(change) ? [] : [addUnconfirmed(candidate, describeUncertainMatch(target, match))];
  },
};

async function findNearestTarget(target: string, context: RemedyContext): Promise<NameMatch | undefined> {
  const separator = target.lastIndexOf(".");
  const [module, name] = [target.slice(0, separator), target.slice(separator + 1)];
  const isPytorch = /^(?:torch|nn|optim)\./.test(target);
  const members = isPytorch ? INSTANTIABLE_CLASSES : await listProjectMembers(module, name, context);
  const siblings = members.get(module) ?? [];
  if (siblings.includes(name)) return undefined;
  const match = findNearestName(name, siblings);
  if (match && match.basis !== "partial") return { ...match, name: `${module}.${match.name}` };
  const [owner, ambiguous] = [...members].filter(([, names]) => names.includes(name)).map(([path]) => path);
  if (owner === undefined || ambiguous !== undefined) return match && { ...match, name: `${module}.${match.name}` };
  // A library that is not installed can have a class with the same name as one of the project.
  const [root = "", ownerRoot = ""] = [module, owner].map((path) => path.split(".", 1)[0]);
  const isRelated =
    isPytorch || members.has(module) || owner.split(".").includes(root) || findNearestName(root, [ownerRoot]);
  return { name: `${owner}.${name}`, basis: isRelated ? "spelling" : "partial" };
}

/** Returns the top-level definitions, by dotted module name, of `module` and of the modules that mention `name`. */
async function listProjectMembers(
  module: string,
  name: string,
  { project, run }: RemedyContext,
): Promise<Map<string, string[]>> {
  const roots = [getDirectoryName(run.script ?? ""), run.invocation.cwd];
  const paths = (await project.listFiles()).filter((path) => path.endsWith(".py") && !isGeneratedCopy(path, project));
  const members = new Map<string, string[]>();
  for (const path of paths.slice(0, MAX_MODULE_COUNT)) {
    const names = roots
      .filter((root) => isInside(root, path))
      .map((root) =>
        getRelativePath([root], path)
          .replace(/(?:\/__init__)?\.py$/, "")
          .replaceAll("/", "."),
      );
    const dottedName = names.find((one) => one.split(".", 1)[0] === module.split(".", 1)[0]) ?? names[0];
    const text = (await project.read(path))?.text ?? "";
    if (dottedName === undefined || (dottedName !== module && !text.includes(name))) continue;
    const statements = (await parsePython(path, project))?.children ?? [];
    // `module` can also import or assign the name.
    const exported = dottedName === module ? statements : statements.filter(({ type }) => type.endsWith("_definition"));
    members.set(
      dottedName,
      exported.flatMap((statement) => {
        const node =
          statement.getField("definition") ?? statement.children.find(({ type }) => type === "assignment") ?? statement;
        return [...node.getFields("name"), ...node.getFields("left")].map(
          (bound) => (bound.getField("alias") ?? bound).text,
        );
      }),
    );
  }
  return members;
}
