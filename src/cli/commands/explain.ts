import { listReferenceEntries, findReferenceEntry } from "../../core/rules/reference.ts";
import { formatTable } from "../../core/report/plain.ts";
import { UserError } from "../../service/errors.ts";
import { TextFormatter } from "../output/style.ts";
import { writeLines } from "../output/write.ts";

export async function runExplainCommand(kind: string | undefined): Promise<void> {
  const formatter = new TextFormatter(process.stdout);
  const entry = kind === undefined ? undefined : findReferenceEntry(kind);
  if (entry) {
    return writeLines(process.stdout, [
      formatter.format(`${entry.kind}: ${entry.name}`, "bold"),
      "",
      ...formatter.wrap("", entry.about),
    ]);
  }
  const family = listReferenceEntries().filter((other) => kind === undefined || other.kind.startsWith(`${kind}.`));
  if (family.length === 0) throw new UserError(`there is no kind "${kind}"; \`train-doctor explain\` lists them`);
  return writeLines(process.stdout, formatTable(family.map((other) => [other.kind, other.name])));
}
