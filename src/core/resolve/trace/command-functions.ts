import {
  findArgument,
  getCalleeLastName,
  getLastName,
  getPositionalArguments,
  getStringValue,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { resolveWord } from "../model/word-definition.ts";
import { resolvePassedValue, listPositionalWords, type Option } from "../python/options.ts";

// click, typer and fire turn a function into a command, and fill in its parameters.

/** Returns the value that the command or its environment passes for a click or typer option. */
export function resolveOptionValue(
  options: Option[],
  { invocation }: InvocationContext,
): ValueDefinition[] | undefined {
  const variable = options.map(({ call }) => getStringValue(findArgument(call, "envvar"))).find(Boolean) ?? "";
  return resolvePassedValue(options, invocation.args) ?? resolveWord(variable, invocation.env.get(variable));
}

/** Returns the `Option(…)` calls in the default or annotation of `parameter`. */
export function parseTyperOptions(parameter: SyntaxNode, dest: string): Option[] {
  const calls = parameter.findDescendants("call").filter((call) => getCalleeLastName(call) === "Option");
  return calls.map((call) => {
    const named = getPositionalArguments(call).flatMap((argument) => getStringValue(argument) ?? []);
    const flags = named.filter((name) => name.startsWith("-"));
    return { dest, call, flags: flags.length > 0 ? flags : [`--${dest}`] };
  });
}

/** fire binds positional arguments, in order, to the parameters that no flag sets. */
export function resolveFireArgument(
  definition: SyntaxNode,
  names: string[],
  name: string,
  run: InvocationContext,
): ValueDefinition[] | undefined {
  const own = definition.getField("name")?.text;
  const fire = definition.root.findDescendants("call").find((call) => getCalleeLastName(call) === "Fire");
  const { args } = run.invocation;
  const words = listPositionalWords(args);
  const isWhole = fire !== undefined && getLastName(findArgument(fire, "component", 0)) === own;
  if (!fire || !(isWhole || words[0]?.text === own)) return undefined;
  const unnamed = names.filter((dest) => !resolvePassedValue([{ dest, flags: [`--${dest}`], call: fire }], args));
  return unnamed.includes(name) ? resolveWord(name, words[unnamed.indexOf(name) + Number(!isWhole)]) : undefined;
}
