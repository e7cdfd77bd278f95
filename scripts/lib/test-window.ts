import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { IS_WINDOWS, REPOSITORY_ROOT } from "./shell.ts";
import { ensurePython } from "./tools.ts";

/** Settings that keep a test window quiet and the same everywhere. */
export const TEST_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "terminal.integrated.defaultProfile.linux": "bash",
  "terminal.integrated.defaultProfile.osx": "bash",
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.enablePersistentSessions": false,
  "terminal.integrated.confirmOnKill": "never",
  "terminal.integrated.initialHint": false,
  "terminal.integrated.suggest.enabled": false,
  "terminal.integrated.stickyScroll.enabled": false,
};

export interface TestDirectory {
  directory: string;
  workspace: string;
  env: NodeJS.ProcessEnv;
  remove(): void;
}

/** Creates a temporary directory for one window, with a home directory that excludes the user's shell profile. */
export function createTestDirectory(workspaceName = "workspace"): TestDirectory {
  const directory = realpathSync(mkdtempSync(path.join(os.tmpdir(), "train-doctor-")));
  const [workspace, home] = [path.join(directory, workspaceName), path.join(directory, "home")];
  for (const created of [workspace, home]) mkdirSync(created);
  const python = ensurePython();
  // A login shell resets the PATH, so the profile sets it again.
  const binDirectories = [python, process.execPath].map((program) => path.dirname(program)).join(":");
  for (const name of [".bashrc", ".bash_profile"]) {
    writeFileSync(path.join(home, name), `export PATH="${binDirectories}:$PATH"\nPS1='\\W $ '\n`);
  }
  const env = {
    ...(IS_WINDOWS ? {} : { HOME: home, SHELL: "/bin/bash" }),
    PATH: path.dirname(python) + path.delimiter + process.env.PATH,
    TRAIN_DOCTOR_REPO: REPOSITORY_ROOT,
    TRAIN_DOCTOR_PYTHON: python,
  };
  const remove = () => rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
  return { directory, workspace, env, remove };
}
