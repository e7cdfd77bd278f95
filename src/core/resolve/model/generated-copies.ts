import { getRelativePath } from "../../workspace/paths.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";

const GENERATED_DIRECTORY =
  /(?:^|\/)(?:wandb|outputs?|multirun|runs|work_dirs?|lightning_logs|mlruns|logs?|checkpoints?|results|build|dist|backups?|old|\.[^/]+)\//;

/** Returns whether `path` is in an output or build directory, where an edit affects no run. */
export function isGeneratedCopy(path: string, project: AnalysisContext): boolean {
  return GENERATED_DIRECTORY.test(getRelativePath(project.workspace.roots, path));
}
