import { isFullyExpanded } from "../../invocation/expand.ts";
import { getBaseName, resolve } from "../../workspace/paths.ts";
import type { ValueDefinition } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findFilesContaining } from "../model/source-files.ts";

/** Returns whether a file that is not parsed sets the same flag or variable, and so overrides this default. */
export async function isSetByUnparsedFile(
  { name, syntax, range }: ValueDefinition,
  run: InvocationContext,
): Promise<boolean> {
  if (syntax !== "python") return false;
  const texts = await (name.startsWith("--") ? readFlagSources(range.file, run) : readDotenvNames(run));
  return texts.some((text) => text.split(/[\s="',]+/).includes(name));
}

/** Reads a Makefile whose recipe could not be fully expanded, or a Python script that starts the failing one. */
async function readFlagSources(
  declaring: string | undefined,
  { query, invocation, project, isInferred }: InvocationContext,
): Promise<string[]> {
  const { cwd = invocation.cwd, command = "" } = query.run;
  const isUnread = /^make\b/.test(command) && (isInferred || !invocation.args.every(isFullyExpanded));
  const paths = isUnread ? [resolve(cwd, "Makefile")] : [];
  const failed = query.frames?.[0]?.file;
  const launcherScript =
    invocation.script && ![failed, declaring].includes(invocation.script)
      ? await project.read(invocation.script)
      : undefined;
  const startsFailed = failed !== undefined && launcherScript?.text.includes(getBaseName(failed));
  const files = [
    ...(await Promise.all(paths.map((path) => project.read(path)))),
    startsFailed ? launcherScript : undefined,
  ];
  return files.flatMap((file) => file?.text ?? []);
}

/** A `.env` file is never edited, since a fix's diff would show the secrets beside the value. */
async function readDotenvNames(run: InvocationContext): Promise<string[]> {
  if ((await findFilesContaining("load_dotenv", run)).length === 0) return [];
  const text = (await run.project.read(resolve(run.invocation.cwd, ".env")))?.text ?? "";
  return [text.replace(/#.*|=.*/g, "")];
}
