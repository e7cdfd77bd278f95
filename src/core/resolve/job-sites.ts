import { isShellScript } from "../invocation/programs.ts";
import type { Invocation } from "../invocation/read-invocation.ts";
import type { SourceRange } from "../text/text.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";

const MAX_SCRIPTS_READ = 200;

/** Returns the command that `message` reports as not found, if exactly one batch script has it on that line. */
export async function findMissingCommand(
  message: string,
  { shellScripts }: Invocation,
  project: AnalysisContext,
): Promise<SourceRange | undefined> {
  const [, lineText, command] = /: line (\d{1,6}): (\S{1,100}): command not found/.exec(message) ?? [];
  if (command === undefined) return undefined;
  const line = Number(lineText);
  const files = shellScripts.length > 0 ? shellScripts : (await project.listFiles()).filter(isShellScript);
  const ranges: SourceRange[] = [];
  for (const file of files.slice(0, MAX_SCRIPTS_READ)) {
    const text = (await project.read(file))?.text ?? "";
    const column = (text.split("\n")[line - 1]?.indexOf(command) ?? -1) + 1;
    if (column > 0 && (shellScripts.length > 0 || /^#(?:SBATCH|PBS|BSUB)/m.test(text)))
      ranges.push({ file, start: { line, column }, end: { line, column: column + command.length } });
  }
  return ranges.length === 1 ? ranges[0] : undefined;
}
