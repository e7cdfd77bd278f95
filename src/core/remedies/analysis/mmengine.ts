import { findPassedConfigs } from "../../resolve/config/run-configs.ts";
import { findFilesContaining } from "../../resolve/model/source-files.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the configuration file that the command gives to an mmengine or mmcv script. */
export async function findMmengineConfig({ project, run }: RemedyContext): Promise<SyntaxNode | undefined> {
  const path = (await findPassedConfigs(run)).find((file) => file.endsWith(".py"));
  if (path === undefined || (await findFilesContaining("Config.fromfile", run)).length === 0) return undefined;
  return parsePython(path, project);
}
