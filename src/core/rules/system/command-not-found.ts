import { findContextLine } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

/** SLURM, PBS and LSF run a copy of the batch script, under these names. */
const NOT_FOUND = /(?:\/slurm_script|\.SC|\.shell): line \d{1,6}: (\S{1,100}): command not found$/;
const SHELL_FUNCTION = /: (?:module|ml|conda|mamba|micromamba): command not found$/;
const MAX_LISTED_COUNT = 5;

export const systemCommandNotFoundRule = defineRule({
  kind: "system.command-not-found",
  name: "Command not found in a batch script",
  about:
    "A batch script called a program that is not on the job's `PATH`. `module` and `conda` are shell functions, which a batch shell does not define. It is not reported if training follows.",
  traits: { specificity: Specificity.Wrapper, isRecoverable: true },
  triggers: [": command not found"],
  match: ({ text }) => NOT_FOUND.exec(text)?.[1],
  explain(command, context) {
    const setup = findContextLine(context, SHELL_FUNCTION);
    const commands = new Set([command, ...context.contextLines.flatMap(({ text }) => NOT_FOUND.exec(text)?.[1] ?? [])]);
    const names = [...commands].slice(0, MAX_LISTED_COUNT).map((name) => name.replaceAll("`", "'"));
    return {
      title: `Command not found in the batch script: ${names.join(", ")}`,
      verdict: "The job's shell has no such function, and no such program on its `PATH`.",
      confidence: "certain",
      causes: [
        setup && ["The batch shell does not read your profile, so the environment was not activated.", setup],
        "A name is misspelled, or the program is not installed on the node.",
      ],
      advice: [
        setup &&
          "Start the script with `#!/bin/bash -l`, and source conda's `etc/profile.d/conda.sh` before `conda activate`.",
        "Add `set -e` after the directives, so that the job stops at the first failed command.",
      ],
      site: "job-command",
    };
  },
});
