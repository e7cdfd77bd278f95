// Writes docs/failures.md from the rules, and the reference in docs/fixes.md from the remedy providers.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { formatFailuresPage } from "./lib/failures-page.ts";
import { formatFixesPage } from "./lib/fixes-page.ts";

writeFileSync(path.join(import.meta.dirname, "../docs/failures.md"), formatFailuresPage());
const fixesPath = path.join(import.meta.dirname, "../docs/fixes.md");
writeFileSync(fixesPath, formatFixesPage(readFileSync(fixesPath, "utf8")));
