// Writes train-doctor.vsix, and fails if it has outgrown its limit. Unless --vsix-only, also writes the CLI's executable.
import { statSync } from "node:fs";
import path from "node:path";
import { buildExecutable } from "./lib/executable.ts";
import { runOrExit, REPOSITORY_ROOT, exitWithError } from "./lib/shell.ts";

const SIZE_LIMIT = 2_500_000;

runOrExit(process.execPath, ["scripts/build.ts"]);
const flags = ["--no-dependencies", "--allow-missing-repository", "--no-rewrite-relative-links"];
runOrExit(process.execPath, ["node_modules/@vscode/vsce/vsce", "package", ...flags, "--out", "train-doctor.vsix"]);
const { size } = statSync(path.join(REPOSITORY_ROOT, "train-doctor.vsix"));
if (size > SIZE_LIMIT) exitWithError(`train-doctor.vsix has ${size} bytes. The limit is ${SIZE_LIMIT}.`);
if (!process.argv.includes("--vsix-only")) await buildExecutable();
