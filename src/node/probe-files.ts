import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** Returns the text of the probe's Python files by relative path. The build replaces this module with its result. */
export function getProbeFiles(): Record<string, string> {
  const directory = path.join(import.meta.dirname, "../probe");
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".py"));
  return Object.fromEntries(
    names.sort().map((name) => [name.replaceAll("\\", "/"), readFileSync(path.join(directory, name), "utf8")]),
  );
}
