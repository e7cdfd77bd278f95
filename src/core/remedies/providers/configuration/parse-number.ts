import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findDependencies } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { listOptions, resolvePassedValue } from "../../../resolve/python/options.ts";
import { findArgument, getCalleeLastName, getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { replaceNode, replaceRange } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingDependencies, getKeyName, listConfigDefinitions } from "./config-values.ts";
import { LAUNCHER_VARIABLE, parseVariableRead } from "./variable-reads.ts";

const NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
/** YAML 1.1 requires a decimal point and a signed exponent in a float. */
const YAML_STRING_NUMBER = /^[-+]?(?:\d+e[-+]?|\d*\.\d*e)\d+$/i;
/** The value of such a key is text, even if it looks like a number. */
const IDENTIFIER_KEY = /(?:^|_)(?:name|id|tag|hash|commit|version|dir|path|gpus?|device)$/i;

export const parseNumber: RemedyProvider = {
  id: "parse-number",
  description:
    "Rewrites numbers that are read as strings: `1e-4` in YAML, a quoted number, an option without `type=`, an environment variable",
  preconditions: { omitted: "No such value reaches the failing statement unconverted" },
  cost: "None.",
  async propose(context) {
    const dependencies = await findFailingDependencies(context);
    const names = new Set(dependencies.filter((node) => !isConverted(node)).map(getKeyName));
    const hasSplat = dependencies.some(({ type }) => type === "dictionary_splat");
    // An optimizer validates some hyperparameters only in a later step, far from the code that passed them.
    const mayUseAnyKey = hasSplat || hasMatchingFrame(context, /torch\/optim\//);
    const isUsed = ({ keys, sourceText }: ValueDefinition): boolean =>
      names.has(keys.at(-1)) ||
      (hasSplat && keys.length > 1 && names.has(keys.at(-2))) ||
      (mayUseAnyKey && YAML_STRING_NUMBER.test(sourceText));
    return [
      ...(await proposeVariableConversions(dependencies, context)),
      ...(await proposeOptionTypes(names, context)),
      ...(await proposeConfigNumbers(isUsed, context)),
    ];
  },
};

async function proposeConfigNumbers(
  isUsed: (definition: ValueDefinition) => boolean,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const definitions = (await listConfigDefinitions(context)).flatMap((definition) => definition.items ?? definition);
  const strings = definitions.filter((definition) => {
    const { name, syntax, sourceText } = definition;
    if (IDENTIFIER_KEY.test(name)) return false;
    if (syntax === "yaml" && YAML_STRING_NUMBER.test(sourceText)) return usesPyyaml(program);
    return (
      /^(?:yaml|json|toml)$/.test(syntax) &&
      /^["']/.test(sourceText) &&
      NUMBER.test(sourceText.slice(1, -1)) &&
      isUsed(definition)
    );
  });
  const [culprit] = strings.filter(isUsed);
  if (!culprit) return [];
  // Each further exponent would fail in the same way.
  const edits: Edit[] = [];
  for (const { range, sourceText } of [culprit, ...strings]) {
    const [path = "", number] = [range.file, formatNumber(sourceText)];
    const file = await context.project.read(path);
    if (file) edits.push(replaceRange({ path, text: file.text }, range.start, range.end, number));
  }
  const detail = YAML_STRING_NUMBER.test(culprit.sourceText)
    ? "PyYAML reads an exponent as a number only with a decimal point and a sign."
    : "The quotes make the value a string.";
  return proposeEdits(`Write ${culprit.name} as ${formatNumber(culprit.sourceText)}`, detail, edits);
}

/** A whole number is written as an integer, since `range` and layer sizes reject a float. */
function formatNumber(sourceText: string): string {
  const text = sourceText.replace(/["']/g, "");
  const [mantissa = "", exponent] = text.split(/e/i);
  if (exponent === undefined) return text;
  if (Number.isSafeInteger(Number(text))) return String(Number(text));
  return `${mantissa.includes(".") ? mantissa : `${mantissa}.0`}e${/^\d/.test(exponent) ? "+" : ""}${exponent}`;
}

/** OmegaConf and ruamel.yaml read `1e-4` as a float. */
function usesPyyaml(program: Program): boolean {
  return findCalls(/^(?:safe_|full_|unsafe_)?load$/, program).some((call) => /^(?:yaml\.|\w+_load\()/.test(call.text));
}

function isConverted({ parent }: SyntaxNode): boolean {
  const call = parent?.type === "argument_list" ? parent.parent : undefined;
  return call !== undefined && /^(?:float|int|str|eval)$/.test(getCalleeLastName(call));
}

async function proposeVariableConversions(
  dependencies: SyntaxNode[],
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  // These values are converted later, or are meant as text.
  const excluded = new Set(
    dependencies
      .filter((node) => isConverted(node) || isConcatenated(node))
      .flatMap((node) => findDependencies(node, program)),
  );
  const reads = dependencies
    .filter((node) => !excluded.has(node))
    .flatMap((node) => parseVariableRead(node, program) ?? []);
  const conversions = reads.flatMap(({ node, name, defaultValue }) => {
    const literal = getLiteralValue(defaultValue);
    const defaultText = typeof literal === "number" ? defaultValue?.text : literal;
    const values = [context.launch.env.get(name)?.text, defaultText].filter((value) => typeof value === "string");
    const isNumeric = values.length > 0 ? values.every((value) => NUMBER.test(value)) : LAUNCHER_VARIABLE.test(name);
    const type = values.some((value) => /[.e]/i.test(value)) ? "float" : "int";
    return isNumeric && !IDENTIFIER_KEY.test(name) ? [{ name, edit: replaceNode(node, `${type}(${node.text})`) }] : [];
  });
  return proposeEdits(
    `Convert ${conversions.map(({ name }) => name).join(", ")} to a number`,
    "An environment variable is always a string.",
    conversions.map(({ edit }) => edit),
  );
}

function isConcatenated({ parent }: SyntaxNode): boolean {
  const isSum = parent?.type === "binary_operator" && parent.getField("operator")?.text === "+";
  return parent?.type === "interpolation" || (isSum && parent.children.some(({ type }) => type === "string"));
}

async function proposeOptionTypes(names: Set<string | undefined>, context: RemedyContext): Promise<RemedyCandidate[]> {
  const { modules } = await context.getProgram();
  const untyped = modules.flatMap(listOptions).flatMap((option) => {
    const { call, dest, defaultValue } = option;
    if (getCalleeLastName(call) !== "add_argument" || findArgument(call, "type") || findArgument(call, "action"))
      return [];
    const [passed] = resolvePassedValue([option], context.run.invocation.args) ?? [];
    const literal = getLiteralValue(defaultValue);
    const text = passed?.sourceText ?? (typeof literal === "string" ? literal : "");
    const isNumeric = typeof literal === "number" || (names.has(dest) && !IDENTIFIER_KEY.test(dest));
    const isFloat = /[.e]/i.test(text + (typeof literal === "number" ? defaultValue?.text : ""));
    return NUMBER.test(text) && isNumeric ? [{ ...option, type: isFloat ? "float" : "int" }] : [];
  });
  const culprit = untyped.find(({ dest }) => names.has(dest));
  if (!culprit) return [];
  return proposeEdits(
    `Declare ${culprit.flags[0] ?? culprit.dest} with type=${culprit.type}`,
    "Without `type=`, argparse keeps a passed value as a string.",
    [culprit, ...untyped].flatMap(({ call, type }) => setArgument(call, "type", type)),
  );
}
