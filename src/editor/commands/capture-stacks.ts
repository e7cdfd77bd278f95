import * as vscode from "vscode";
import { isRecord } from "../../core/text/json.ts";
import { listForegroundJob } from "../../node/process-tree.ts";
import { UserError } from "../../service/errors.ts";
import { captureStacks as captureProcessStacks } from "../../service/stall/capture-stacks.ts";
import { canCaptureStacks } from "../runs/model.ts";
import type { Views } from "../views/register.ts";

/** `target` is a run or its id. The default is a stalled run, or else the latest live one. */
export async function captureStacks({ runs }: Views, target?: unknown): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new UserError("capturing stacks requires a trusted workspace");
  const id = isRecord(target) ? target.id : target;
  const candidates = runs.listRuns().filter((run) => canCaptureStacks(run) && (id === undefined || run.id === id));
  const run = candidates.find(({ isStalled }) => isStalled) ?? candidates[0];
  const shellPid = await run?.terminal?.processId;
  if (!run || shellPid === undefined) throw new UserError("no training run is live in a terminal");
  const progress = { location: vscode.ProgressLocation.Window, title: "Capturing stacks" };
  const tracked = await vscode.window.withProgress(progress, async () =>
    runs.addCapturedStacks(run, await captureProcessStacks(await listForegroundJob(shellPid))),
  );
  if (tracked) await vscode.commands.executeCommand("trainDoctor.explain", tracked.id);
  else void vscode.window.showInformationMessage("No process of the run is in the program's code.");
}
