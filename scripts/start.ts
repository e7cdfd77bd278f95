// `npm start`: opens VS Code with the extension, on a copy of the example project, at the failure in its sample log.
import { randomBytes } from "node:crypto";
import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { startCodeServer, getWindowUrl, writeSettings } from "./lib/code-server.ts";
import { findDesktop } from "./lib/desktop.ts";
import { ensurePackages, runOrExit, REPOSITORY_ROOT, runProgram } from "./lib/shell.ts";
import { EDITORS } from "./lib/tools.ts";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "chat.disableAIFeatures": true,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "git.openRepositoryInParentFolders": "never",
};

ensurePackages();
const stateDirectory = path.join(REPOSITORY_ROOT, "out/start");
const workspace = copyExample();
cpSync(path.join(REPOSITORY_ROOT, "scripts/start-extension"), path.join(stateDirectory, "extensions/open-sample"), {
  recursive: true,
});
const desktop = await findDesktop(EDITORS.newest.desktop);
await (desktop ? openDesktop(desktop) : serveInBrowser());

/** Fixes edit the copy, so that every start shows the same failure. */
function copyExample(): string {
  const copy = path.join(stateDirectory, "example");
  rmSync(stateDirectory, { recursive: true, force: true });
  cpSync(path.join(REPOSITORY_ROOT, "examples"), copy, { recursive: true });
  return copy;
}

function openDesktop(program: string): void {
  runOrExit(process.execPath, ["scripts/build.ts"]);
  const data = path.join(stateDirectory, "data");
  writeSettings(data, SETTINGS);
  const pathArguments = [`--user-data-dir=${data}`, `--extensions-dir=${path.join(stateDirectory, "extensions")}`];
  process.exitCode = runProgram(program, [
    ...pathArguments,
    `--extensionDevelopmentPath=${REPOSITORY_ROOT}`,
    "--disable-workspace-trust",
    workspace,
  ]);
}

async function serveInBrowser(): Promise<void> {
  runOrExit(process.execPath, ["scripts/package.ts", "--vsix-only"], { stdio: ["ignore", "ignore", "inherit"] });
  const password = randomBytes(12).toString("hex");
  const vsix = path.join(REPOSITORY_ROOT, "train-doctor.vsix");
  const { address } = await startCodeServer({
    version: EDITORS.newest.codeServer,
    directory: stateDirectory,
    settings: SETTINGS,
    vsix,
    password,
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(0));
  console.log(`Open ${getWindowUrl(address, workspace)}\nPassword: ${password}\nCtrl+C stops it.`);
}
