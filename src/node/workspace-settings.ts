import type { ParseError } from "jsonc-parser";
import { DEFAULT_CONFIG, type Config } from "../core/config/config.ts";
import { readConfig } from "../core/config/read-config.ts";
import { isRecord } from "../core/text/json.ts";
import { getPosition } from "../core/text/text.ts";
import { createDiskWorkspace } from "./disk-workspace.ts";

/** Reads the `trainDoctor.` settings from `.vscode/settings.json` in `root`, so that the CLI agrees with the editor. */
export async function readWorkspaceSettings(root: string): Promise<{ config: Config; problems: string[] }> {
  const file = `${root}/.vscode/settings.json`;
  const text = (await createDiskWorkspace({ roots: [root] }).read(file))?.text;
  if (!text?.includes("trainDoctor")) return { config: DEFAULT_CONFIG, problems: [] };
  const { parse } = await import("jsonc-parser");
  const errors: ParseError[] = [];
  const parsed: unknown = parse(text, errors, { allowTrailingComma: true });
  const settings = isRecord(parsed) ? parsed : {};
  const nested = isRecord(settings.trainDoctor) ? settings.trainDoctor : {};
  const { config, problems } = readConfig((name) => settings[`trainDoctor.${name}`] ?? nested[name]);
  const syntaxProblems = errors
    .slice(0, 1)
    .map(({ offset }) => `${file} is not valid JSON at line ${getPosition(text, offset).line}.`);
  return { config, problems: [...syntaxProblems, ...problems] };
}
