import { quoteError } from "../evidence.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule } from "../rule.ts";

interface HydraError {
  /** Its capture group, if any, is the rejected name. */
  pattern: RegExp;
  title: (name: string) => string;
  reason: string;
  advice: (name: string) => string;
  remedy?: (name: string) => RemedyRequest;
}

const HYDRA_ERRORS: HydraError[] = [
  {
    pattern: /Could not override '([^'`]{1,100})'\./,
    title: (name) => `Hydra could not override ${name}`,
    reason: "The key is misspelled, lacks its group's prefix, or is in none of the selected config files.",
    advice: (name) => `\`--cfg job\` prints the keys that exist. To add a new one, write \`+${name}=…\`.`,
    remedy: (name) => ({ id: "rename-override", unknownName: name }),
  },
  {
    pattern: /Could not append to config\. An item is already at '([^'`]{1,100})'/,
    title: (name) => `Hydra cannot add ${name}, which exists already`,
    reason: "A `+` in front of an override appends a new key.",
    advice: (name) => `Leave the \`+\` out, or write \`++${name}=…\`, which works either way.`,
    remedy: (name) => ({ id: "rename-override", unknownName: `+${name}` }),
  },
  {
    pattern: /In '[^']{1,200}': Could not find '([^'`]{1,100})'/,
    title: (name) => `Hydra could not find config ${name}`,
    reason: "The command or a `defaults` list selects an option that does not exist in its config group.",
    advice: () => "Choose one of the options that the log lists, without `.yaml`.",
    remedy: (name) => ({ id: "rename-config-option", unknownName: name }),
  },
  {
    pattern: /Cannot find primary config '([^'`]{1,100})'/,
    title: (name) => `Hydra could not find primary config ${name}`,
    reason: "`config_name` or `--config-name` names a file that is not in the configuration directory.",
    advice: () =>
      "`config_path` and `--config-path` are relative to the script's directory, not the working directory.",
  },
  {
    pattern: /See \S{1,100}override_grammar\S{0,20} for details/,
    title: () => "Hydra could not parse an override",
    reason: "A value contains `=`, a comma, a bracket or a space, as the names of checkpoints often do.",
    advice: () => "Quote the value for Hydra inside the shell's own quotes: `'ckpt=\"epoch=3.ckpt\"'`.",
  },
  {
    pattern: /Error locating target '([^'`]{1,100})'/,
    title: (name) => `Hydra could not import ${name}`,
    reason: "The `_target_` is misspelled, or its module raised an error during import.",
    advice: () => "Run again with `HYDRA_FULL_ERROR=1`, which shows the underlying import error.",
    remedy: (name) => ({ id: "rename-target", unknownName: name }),
  },
];

export const pythonHydraConfigRule = defineRule({
  kind: "python.hydra-config",
  name: "Hydra configuration error",
  about:
    "Hydra could not apply an override, find a configuration file or import a `_target_`. It prints a few lines and no traceback.",
  // Under `HYDRA_FULL_ERROR=1`, the import's own error says more.
  priority: -60,
  traits: { isAlwaysFatal: true },
  triggers: [
    "Could not override '",
    "Could not append to config",
    ": Could not find '",
    "find primary",
    "/override_grammar/",
    "Error locating target",
  ],
  match({ text }) {
    const error = HYDRA_ERRORS.find(({ pattern }) => pattern.test(text));
    return error && { ...error, name: error.pattern.exec(text)?.[1] ?? "" };
  },
  explain: ({ pattern, title, reason, advice, remedy, name }, context) => ({
    title: title(name),
    verdict: "Hydra could not compose or instantiate the configuration.",
    confidence: "certain",
    causes: [[reason, quoteError(context, pattern)]],
    advice: advice(name),
    remedies: [remedy?.(name)],
  }),
});
