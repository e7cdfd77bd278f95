import path from "node:path";
import { describeEnvironment } from "../../core/environment/describe.ts";
import { formatTable } from "../../core/report/plain.ts";
import { probeEnvironment } from "../../node/environment.ts";
import { TextFormatter } from "../output/style.ts";
import { formatJson, writeOutput, writeLines } from "../output/write.ts";

export interface EnvOptions {
  python?: string;
  json?: boolean;
}

export async function runEnvCommand({ python, json }: EnvOptions): Promise<void> {
  const isPath = python !== undefined && path.basename(python) !== python;
  const machine = await probeEnvironment({ python: isPath ? path.resolve(python) : python });
  const { findings, sections } = describeEnvironment(machine);
  if (json) return writeOutput(process.stdout, formatJson({ version: 1, ...machine, findings }));
  const formatter = new TextFormatter(process.stdout);
  return writeLines(process.stdout, [
    ...sections.flatMap(({ title, rows }) => [
      formatter.format(title, "bold"),
      ...formatTable(rows).map((row) => `  ${formatter.format(row)}`),
      "",
    ]),
    ...(findings.length > 0
      ? findings.flatMap((finding) => formatter.wrap("! ", finding, "yellow"))
      : ["No mismatch found."]),
  ]);
}
