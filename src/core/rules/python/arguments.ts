import { captureGroups, summarizeMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule } from "../rule.ts";
import { findApiChanges, requestApiUpdates } from "./api-changes.ts";

const PARSER_ERRORS = [
  // argparse. The program's name is a script, an entry point, or `python -m package` from Python 3.14.
  /\S: error: ((?:unrecognized arguments|the following arguments are required|ambiguous option|one of the arguments -|argument (?:-|\w{1,60}: invalid )).{0,300})/,
  // click, and typer and tyro in a box.
  /^(?:Error:|│) ((?:No such option|Missing option '-|Invalid value for '-|Unrecognized options: )[^│]{0,300})/,
  // jsonargparse, which LightningCLI uses.
  /^error: ((?:Unrecognized arguments: |Parser key ").{0,300})/,
  /FATAL Flags parsing error: (.{1,300})/,
  /^ERROR: ((?:Could not consume arg|The function received no value for).{0,300})/,
  /(not used by the HfArgumentParser: .{1,300})/,
];

export const pythonArgumentsRule = defineRule({
  kind: "python.arguments",
  name: "Invalid command-line arguments",
  about:
    "The script's argument parser rejected the command line. Under a launcher, its one-line error appears above the launcher's traceback.",
  priority: -50,
  triggers: [
    ": error: unrecognized arguments",
    ": error: the following arguments",
    ": error: ambiguous option",
    ": error: one of the arguments",
    ": error: argument ",
    "error: Unrecognized arguments",
    "error: Parser key",
    "No such option",
    "Missing option '-",
    "Invalid value for '-",
    "Unrecognized options: ",
    "Flags parsing error",
    "Could not consume arg",
    "received no value for",
  ],
  match: ({ text }) => captureGroups(text, ...PARSER_ERRORS)[0]?.trim(),
  explain(problem, context) {
    const localRank = /unrecognized.{0,200}--local[-_]rank/.test(problem);
    return {
      title: `Invalid arguments: ${summarizeMessage(problem, 100)}`,
      verdict: "The argument parser stopped the script before any training began.",
      confidence: "certain",
      causes: [
        /are required: .{0,200}--local[-_]rank/.test(problem) &&
          "`torchrun` sets the variable `LOCAL_RANK` and passes no such flag.",
        localRank
          ? "The launcher adds this flag. From PyTorch 2.0 it is spelled `--local-rank`, with a hyphen."
          : "A flag is misspelled, missing or from another version, or a space after a `\\` truncated the command.",
      ],
      advice: localRank
        ? 'Declare both spellings, `add_argument("--local-rank", "--local_rank", type=int)`, or use `torchrun`.'
        : "Run the script with `--help` to list what it accepts.",
      remedies: [...requestApiUpdates(findApiChanges(context)), ...requestFlagRemedies(problem)],
    };
  },
});

function requestFlagRemedies(problem: string): RemedyRequest[] {
  const isMissing = /arguments are required|^Missing option/.test(problem);
  if (!isMissing && !/^(?:unrecognized|No such option|not used by)/i.test(problem)) return [];
  // click appends its own suggestions to the rejected flag.
  const flags = (problem.match(/(?<![\w-])--[a-z][\w.-]*/gi) ?? []).slice(
    0,
    problem.startsWith("No such") ? 1 : undefined,
  );
  const names = isMissing ? { knownNames: flags } : { unknownNames: flags };
  const rename: RemedyRequest = { id: "rename-flag", ...names };
  return flags.some((flag) => /^--local[-_]rank$/.test(flag)) ? [{ id: "local-rank", ...names }, rename] : [rename];
}
