import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { REPOSITORY_ROOT } from "./shell.ts";

/** Returns the licence of every package that one of the bundled files came from. */
export function formatNotices(bundledFiles: string[]): string {
  const directories = bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(directories)]
    .sort()
    .map((directory) => formatNotice(path.resolve(REPOSITORY_ROOT, directory)));
  return ["Train Doctor includes the following software.", ...notices].join(`\n\n${"-".repeat(72)}\n\n`) + "\n";
}

function formatNotice(directory: string): string {
  const { name, version, license, repository } = JSON.parse(readFileSync(path.join(directory, "package.json"), "utf8"));
  const files = readdirSync(directory).filter((file) => /^(?:licen[cs]e|notice|thirdpartynotices)/i.test(file));
  const texts = files.map((file) => readFileSync(path.join(directory, file), "utf8").trim());
  return [`${name} ${version} (${license})\n${repository?.url ?? repository ?? ""}`, ...texts].join("\n\n");
}
