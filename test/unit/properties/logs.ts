import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

const FIXTURES = path.join(import.meta.dirname, "../../fixtures");

/** Every log among the fixtures in `directories`. */
export function readFixtureLogs(...directories: string[]) {
  return readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".log") && directories.includes(name.split(path.sep)[0]))
    .sort()
    .map((name) => ({ name, bytes: readFileSync(path.join(FIXTURES, name)) }));
}
