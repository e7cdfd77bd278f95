import * as vscode from "vscode";

/** Sets Auto Save's delay for the enclosing suite. The short default `delayMs` makes it overlap with explicit saves. */
export function useAutoSave(delayMs = 10) {
  const getSettings = () => vscode.workspace.getConfiguration("files");
  const updateSetting = (name, value) => getSettings().update(name, value, vscode.ConfigurationTarget.Global);
  let outerDelayMs;
  before(async () => {
    outerDelayMs = getSettings().get("autoSaveDelay");
    await updateSetting("autoSave", "afterDelay");
    await updateSetting("autoSaveDelay", delayMs);
  });
  after(() => updateSetting("autoSaveDelay", outerDelayMs));
}
