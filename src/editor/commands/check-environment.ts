import * as vscode from "vscode";
import { describeEnvironment } from "../../core/environment/describe.ts";
import type { EnvironmentInfo } from "../../core/environment/environment-info.ts";
import { resolve } from "../../core/workspace/paths.ts";
import { probeEnvironment } from "../../node/environment.ts";
import { renderEnvironmentPage } from "../panel/environment-page.ts";
import { attachEnvironment } from "../panel/full-diagnosis.ts";
import { expandHome } from "../sources/named-logs.ts";
import type { Views } from "../views/register.ts";

/** The part of the Python extension's API that names the selected interpreter. */
interface PythonApi {
  environments?: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    resolveEnvironment(path: { path: string }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  };
}

export async function checkEnvironment({ runs, panel, environment }: Views): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    return void vscode.window.showWarningMessage("The check runs programs, so it needs a trusted workspace.");
  }
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Checking the GPU environment",
    cancellable: true,
  };
  const info = await vscode.window.withProgress(options, (_progress, token) => check(token));
  if (!info) return;
  const incidents = runs.listRuns().flatMap((run) => run.incidents);
  attachEnvironment(info, incidents.concat(panel.tracked ?? []));
  panel.refresh();
  environment.reveal();
  environment.render({ id: "environment", parts: renderEnvironmentPage(describeEnvironment(info)) });
}

async function check(token: vscode.CancellationToken): Promise<EnvironmentInfo | undefined> {
  const abort = new AbortController();
  token.onCancellationRequested(() => abort.abort());
  const info = await probeEnvironment({ python: await findSelectedPython(), signal: abort.signal });
  return token.isCancellationRequested ? undefined : info;
}

async function findSelectedPython(): Promise<string | undefined> {
  const document = vscode.window.activeTextEditor?.document.uri;
  const workspaceFolder = (
    (document && vscode.workspace.getWorkspaceFolder(document)) ??
    vscode.workspace.workspaceFolders?.[0]
  )?.uri;
  const setting = vscode.workspace.getConfiguration("trainDoctor", workspaceFolder).get<unknown>("pythonPath");
  if (typeof setting === "string" && setting !== "") {
    return workspaceFolder && /[\\/]/.test(setting)
      ? resolve(workspaceFolder.fsPath, expandHome(setting).replace("${workspaceFolder}", "."))
      : expandHome(setting);
  }
  const environments = (await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate())?.environments;
  const selected = await environments?.resolveEnvironment(environments.getActiveEnvironmentPath(workspaceFolder));
  return selected?.executable.uri?.fsPath;
}
