import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import path from "node:path";

export const REPOSITORY_ROOT = path.resolve(import.meta.dirname, "../..");
export const IS_WINDOWS = process.platform === "win32";

/** Runs `program` with inherited standard streams, and returns its exit status. */
export function runProgram(program: string, args: string[], options: SpawnSyncOptions = {}): number {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = IS_WINDOWS && program === "npm";
  return spawnSync(program, args, { cwd: REPOSITORY_ROOT, stdio: "inherit", shell, ...options }).status ?? 1;
}

export function runOrExit(program: string, args: string[], options?: SpawnSyncOptions): void {
  if (runProgram(program, args, options) !== 0) exitWithError(`This command failed: ${program} ${args.join(" ")}`);
}

export function exitWithError(message: string): never {
  console.error(message);
  process.exit(1);
}

export function findProgram(...names: string[]): string | undefined {
  const directories = (process.env.PATH ?? "").split(path.delimiter);
  const files = names.flatMap((name) =>
    directories.map((directory) => path.join(directory, IS_WINDOWS ? `${name}.exe` : name)),
  );
  return files.find(existsSync);
}

/** Installs the npm packages if they are missing or older than the lock file. */
export function ensurePackages(): void {
  const installedLockPath = path.join(REPOSITORY_ROOT, "node_modules/.package-lock.json");
  const getModifiedTime = (file: string): number => statSync(file).mtimeMs;
  if (
    existsSync(installedLockPath) &&
    getModifiedTime(installedLockPath) >= getModifiedTime(path.join(REPOSITORY_ROOT, "package-lock.json"))
  )
    return;
  runOrExit("npm", ["ci", "--ignore-scripts"]);
}
