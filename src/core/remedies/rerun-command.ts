import { REDACTION_MARKER } from "../redaction/marker.ts";
import type { Rerun } from "./model/remedy.ts";

export type Shell = "bash" | "zsh" | "fish" | "pwsh";

/** A variable's name, and its value as an expression of the shell. */
type Assignment = [name: string, expression: string];

/**
 * Returns `command` with the changes of `rerun`, in the syntax of `shell`. A variable is set for that command alone.
 * With a `directory`, it changes to it first, and runs nothing if that fails. Returns undefined if a range is invalid,
 * or if `command` was redacted for storage.
 */
export function formatRerunCommand(
  command: string,
  rerun: Rerun | undefined,
  shell: Shell,
  directory?: string,
): string | undefined {
  if (command.includes(REDACTION_MARKER)) return undefined;
  const probeDirectory = rerun?.probeDirectory;
  const replaced = replaceWords(command, rerun?.words ?? [], shell);
  const changed = replaced && probeDirectory ? keepProbeInAssignments(replaced, probeDirectory, shell) : replaced;
  const quoteValue = shell === "pwsh" ? quoteAlways : quoteWord;
  const env = Object.entries(rerun?.env ?? {}).map(([name, value]): Assignment => [name, quoteValue(value, shell)]);
  if (probeDirectory) env.push(["PYTHONPATH", formatPythonPath(probeDirectory, shell)]);
  if (changed === undefined || env.some(([name]) => !/^[a-z_]\w*$/i.test(name))) return undefined;
  const program = rerun?.inspect && !probeDirectory ? prependInspectCommand(changed, shell, rerun.cliWords) : changed;
  const line = env.length === 0 ? program : prependVariables(program, env, shell);
  return directory === undefined ? line : prependDirectoryChange(line, directory, shell);
}

/** Returns the CLI command that installs the probe and runs `command`. Leading assignments stay in front of it. */
function prependInspectCommand(command: string, shell: Shell, cliWords = ["train-doctor"]): string {
  const prefix = `${cliWords.map((word) => quoteWord(word, shell)).join(" ")} run --inspect --`;
  const { code, simple } = scanCommand(command, shell);
  const assignments = /^(?:\w+=[^\s"'\\]* +)*/.exec(code)?.[0] ?? "";
  const program = code.slice(assignments.length);
  return simple && !/^\w+=|[<>]/.test(program)
    ? `${assignments}${prefix} ${program}`
    : `${prefix} ${shell} -c ${quoteAlways(code, shell)}`;
}

/** Returns an expression for `directory` followed by the shell's own `PYTHONPATH`, without an empty entry. */
function formatPythonPath(directory: string, shell: Shell): string {
  const entry = quoteAlways(directory, shell);
  if (shell === "pwsh") return `(@(${entry}, $env:PYTHONPATH) | Where-Object { $_ }) -join [IO.Path]::PathSeparator`;
  return shell === "fish" ? `(string join : ${entry} $PYTHONPATH)` : `${entry}"\${PYTHONPATH:+:$PYTHONPATH}"`;
}

/** `PYTHONPATH=src python train.py` would replace the variable that loads the probe. */
function keepProbeInAssignments(command: string, directory: string, shell: Shell): string {
  if (shell === "pwsh") return command;
  return command.replace(/(?<![^\s;(])PYTHONPATH=(?=\S)/g, (assignment, offset: number) =>
    scanCommand(command.slice(0, offset), shell).isQuoteOpen
      ? assignment
      : `${assignment}${quoteAlways(directory, shell)}:`,
  );
}

function prependDirectoryChange(command: string, directory: string, shell: Shell): string {
  const { code, simple } = scanCommand(command, shell);
  const close = code.includes("\n") ? "\n" : code.endsWith("&") ? " " : "; ";
  const path = quoteWord(directory, shell);
  // Windows PowerShell has no `&&`.
  if (shell === "pwsh") return `Set-Location -LiteralPath ${path}; if ($?) { ${code}${close}}`;
  if (simple) return `cd ${path} && ${code}`;
  return shell === "fish" ? `cd ${path} && begin; ${code}${close}end` : `cd ${path} && { ${code}${close}}`;
}

function replaceWords(command: string, changes: NonNullable<Rerun["words"]>, shell: Shell): string | undefined {
  let result = "";
  let offset = 0;
  for (const { start, end, words } of changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start < offset || end < start || end > command.length) return undefined;
    const before = command.slice(offset, start);
    const text = words.map((word) => quoteArgument(word, shell)).join(" ");
    result += words.length === 0 ? before.trimEnd() : `${before}${start === end ? " " : ""}${text}`;
    offset = end;
  }
  return result + command.slice(offset);
}

function prependVariables(command: string, env: Assignment[], shell: Shell): string {
  const { code, simple } = scanCommand(command, shell);
  // A here-document ends only at a line of its own.
  const close = code.includes("\n") ? "\n" : "";
  if (shell === "pwsh") return wrapPowerShellVariables(code + close, env);
  const assignments = env.map(([name, value]) => `${name}=${value}`).join(" ");
  if (simple) return `${assignments} ${code}`;
  if (shell !== "fish") return `(export ${assignments}; ${code}${close})`;
  const locals = env.map(([name, value]) => `set -lx ${name} ${value}; `).join("");
  return `begin; ${locals}${code}${close || ";"} end`;
}

/** PowerShell has no variable for one command, so the old values are put back, also after Ctrl+C. */
function wrapPowerShellVariables(code: string, env: Assignment[]): string {
  const save = env.map(([name], index) => `$old${index} = $env:${name}; `).join("");
  const set = env.map(([name, value]) => `$env:${name} = ${value}; `).join("");
  const restore = env.map(([name], index) => `$env:${name} = $old${index}`).join("; ");
  // A block always succeeds, and the terminal takes the exit status from `$?`.
  const status = "if ($LASTEXITCODE) { Write-Error failed -ErrorAction Ignore }";
  return `& { ${save}try { ${set}${code} } finally { ${restore} } }; ${status}`;
}

const KEYWORD = /^(?:time|for|while|until|if|case|switch|begin|not|noglob|exec|source|[!{.])\s/;

/** Returns the command without its last comment, and whether a prefix of assignments reaches all of it. */
function scanCommand(command: string, shell: Shell): { code: string; simple: boolean; isQuoteOpen: boolean } {
  const escape = shell === "pwsh" ? "`" : "\\";
  let openQuote = "";
  let simple = !KEYWORD.test(command.trimStart());
  let end = 0;
  for (; end < command.length; end += 1) {
    const char = command.charAt(end);
    if (char === escape && (openQuote !== "'" || shell === "fish")) end += 1;
    else if (openQuote) openQuote = char === openQuote ? "" : openQuote;
    else if (char === "'" || char === '"') openQuote = char;
    else if (char === "#" && /\s/.test(command.charAt(end - 1)) && !command.includes("\n", end)) break;
    else if (";|(\n".includes(char) || isCommandSeparator(command, end)) simple = false;
  }
  return {
    code: command
      .slice(0, end)
      .trim()
      .replace(/(?<![\\;]);$/, ""),
    simple,
    isQuoteOpen: openQuote !== "",
  };
}

/** `&` also appears in redirections, and at the end of a background command. */
function isCommandSeparator(command: string, offset: number): boolean {
  if (command[offset] !== "&" || command[offset - 1] === ">" || command[offset + 1] === ">") return false;
  return command.slice(offset + 1).trim() !== "";
}

/**
 * Quotes `argument` for a native program. PowerShell before 7.3 copies `"` to the command line unescaped, and later
 * versions escape it. A terminal does not report its version, so the expression selects the form when it runs.
 */
function quoteArgument(argument: string, shell: Shell): string {
  if (shell !== "pwsh" || !argument.includes('"')) return quoteWord(argument, shell);
  // With `""` instead of `\"`, the quote count stays odd inside the argument, so 5.1 adds no quotes around a space.
  const escaped = `${argument}"`.replace(/(?<!\\)(\\*)"/g, '$1$1""').slice(0, -1);
  const [standard, legacy] = [argument, `"${escaped}`].map((text) => quoteAlways(text, shell));
  return `$(if ($PSNativeCommandArgumentPassing -in 'Standard', 'Windows') { ${standard} } else { ${legacy} })`;
}

function quoteWord(word: string, shell: Shell): string {
  // PowerShell makes a list at a comma, and splits `-a.b` and `-a:b`. zsh expands a leading `=`.
  const plain = shell === "pwsh" ? /^(?:-[\w=-]+|[\w./][\w./:=+-]*)$/ : /^[\w./+-][\w./:=,+-]*$/;
  return plain.test(word) ? word : quoteAlways(word, shell);
}

function quoteAlways(word: string, shell: Shell): string {
  if (shell === "pwsh") return `'${word.replace(/['‘-‛]/g, "$&$&")}'`;
  if (shell === "fish") return `'${word.replace(/['\\]/g, "\\$&")}'`;
  return `'${word.replaceAll("'", "'\\''")}'`;
}
