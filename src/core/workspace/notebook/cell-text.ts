/** Formats an error output as terminal text. Some kernels send no traceback. */
export function formatErrorOutput(name: string, message: string, traceback: string): string {
  return `${traceback.trim() === "" ? `${name}: ${message}` : traceback}\n`;
}

/** Returns the shell command of a cell that contains only shell escapes, such as `!python train.py`. */
export function parseCellCommand(source: string): string | undefined {
  const [first = "", ...rest] = source.trim().split(/\r?\n/);
  if (/^%%(?:bash|sh|shell)\b/.test(first)) return rest.join("\n");
  const lines = source.replace(/\\\r?\n/g, " ").split(/\r?\n/);
  const code = lines.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("#"));
  if (!code.every((line) => /^[!%]/.test(line))) return undefined;
  const commands = code.flatMap((line) => {
    if (line.startsWith("!")) return line.replace(/^!+/, "");
    if (line.startsWith("%run ")) return line.replace("%run", "python");
    if (line.startsWith("%env ")) return line.replace("%env", "export");
    return /^%(?:cd|pip|conda) /.test(line) ? line.slice(1) : [];
  });
  return commands.length > 0 ? commands.join("\n") : undefined;
}
