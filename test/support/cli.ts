import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import path from "node:path";
import { createTempDirectory } from "./files.ts";

const repositoryRoot = path.resolve(import.meta.dirname, "../..");
const env = { ...process.env, NO_COLOR: undefined, FORCE_COLOR: undefined, XDG_STATE_HOME: createTempDirectory() };
let isBuilt = false;

/** Built once for each test run, so that a stale bundle is never what is tested. */
export function getCliPath() {
  if (!isBuilt) execFileSync(process.execPath, [path.join(repositoryRoot, "scripts/build.ts")]);
  isBuilt = true;
  return path.join(repositoryRoot, "dist/cli.js");
}

export function runCli(args, options = {}) {
  return spawnSync(process.execPath, [getCliPath(), ...args], {
    encoding: "utf8",
    ...options,
    env: { ...env, ...options.env },
  });
}

export function startCli(args, options = {}) {
  return spawn(process.execPath, [getCliPath(), ...args], { env, ...options });
}

/** A copy of the example project, whose sample log runs out of memory at model.py:13. */
export function copyExample(files = {}) {
  const directory = createTempDirectory(files);
  cpSync(path.join(repositoryRoot, "examples"), directory, { recursive: true, force: false });
  return directory;
}
