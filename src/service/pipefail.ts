import { splitCommands, getTokenText } from "../core/syntax/shell-tokens.ts";

/**
 * Returns `command`, for bash or zsh, with `pipefail` on if its only pipe goes to `tee`, so that its status is that of
 * the piped program. Other pipelines are unchanged: `yes` and a writer to `head` fail with SIGPIPE in a healthy run.
 */
export function addPipefail(command: string): string {
  const commands = splitCommands(command);
  const readers = commands.filter((_, index) => /^\|&?$/.test(commands[index - 1]?.next ?? ""));
  const program = readers.length === 1 ? readers[0]?.tokens[0] : undefined;
  // A comment or a here-document would contain the closing parenthesis.
  const canWrap = program !== undefined && getTokenText(command, program) === "tee" && !/\s#|\n/.test(command);
  return canWrap ? `(set -o pipefail; ${command})` : command;
}
