import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { createTempDirectory } from "../../test/support/files.ts";
import { FAILURE, HOSTILE } from "../../test/unit/hostile/inputs.ts";
import { generateOutput, HEALTHY } from "./outputs.ts";
import { printTable } from "./table.ts";

const MB = 1e6;
const CLI = path.join(import.meta.dirname, "../../dist/cli.js");
const TIMEOUT_MS = 120_000;
/** Makes the CLI say, as it exits, what it used. */
const REPORT_USAGE = `process.on("exit", () => require("node:fs").writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Time must grow with the size of a log, and memory must not. */
export async function benchLarge(): Promise<void> {
  const block = Buffer.concat(
    Object.values(HEALTHY).flatMap((step) => [generateOutput(step, 2 * MB), Buffer.from("\n")]),
  );
  const rows = [];
  for (const size of [200, 2000]) {
    rows.push(await measureDiagnosis("Healthy output", Array(Math.round((size * MB) / block.length)).fill(block)));
  }
  printTable(rows);
}

export async function benchHostile(): Promise<void> {
  const rows = [];
  for (const [name, { chunks }] of Object.entries(HOSTILE)) rows.push(await measureDiagnosis(name, chunks(1)));
  printTable(rows);
}

/** Runs the built CLI on a file that holds the chunks and then a real failure. */
async function measureDiagnosis(name: string, chunks: Iterable<string | Buffer>): Promise<Record<string, string>> {
  const directory = createTempDirectory({ "usage.cjs": REPORT_USAGE });
  const log = path.join(directory, "run.log");
  await writeFile(log, chunks);
  await writeFile(log, FAILURE, { flag: "a" });
  const { size } = statSync(log);
  const { output } = spawnSync(process.execPath, ["--require", "./usage.cjs", CLI, "diagnose", "--json", log], {
    cwd: directory,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit", "pipe"],
    timeout: TIMEOUT_MS,
  });
  await rm(log);
  if (!output[1] || !output[3]) throw new Error(`The CLI gave no result for ${name}.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]);
  const found = JSON.parse(output[1]).incidents.some(({ kind }: { kind: string }) => kind === "memory.gpu");
  if (!found) process.exitCode = 1;
  return {
    Input: name,
    "Size, MB": (size / MB).toFixed(0),
    "CPU time, s": ((userCPUTime + systemCPUTime) / 1e6).toFixed(2),
    "Peak memory, MB": ((maxRSS * 1024) / MB).toFixed(0),
    "Failure found": found ? "yes" : "NO",
  };
}
