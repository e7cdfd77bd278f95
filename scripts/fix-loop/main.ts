// Measures the share of failing programs that the first fix repairs.
//   main.ts [--gpu] [--record] [--verbose] [--jobs N] [--python PATH] [DIRECTORY...]
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { ensurePython } from "../lib/tools.ts";
import { findCases, type CaseSpec, type ProgramCase } from "./cases.ts";
import { DEFAULT_GPU_MEMORY_GIB, runCase, type CaseResult } from "./run-case.ts";

const SCHEDULABLE_GPU_MEMORY_GIB = 72;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    gpu: { type: "boolean", default: false },
    record: { type: "boolean", default: false },
    verbose: { type: "boolean", default: false },
    jobs: { type: "string", default: "1" },
    python: { type: "string" },
  },
});
const python = options.python ?? ensurePython();
const cases = (
  positionals.length > 0 ? positionals.flatMap((directory) => findCases(path.resolve(directory))) : findCases()
)
  .filter(({ requiresGpu = false }) => requiresGpu === options.gpu)
  .sort((a, b) => getGpuMemory(a) - getGpuMemory(b));

const running = new Map<ProgramCase, Promise<unknown>>();
const results = new Map<ProgramCase, CaseResult>();
for (const testCase of cases) {
  const getUsedMemory = (): number => [...running.keys(), testCase].reduce((sum, one) => sum + getGpuMemory(one), 0);
  while (running.size >= Number(options.jobs) || getUsedMemory() > SCHEDULABLE_GPU_MEMORY_GIB)
    await Promise.race(running.values());
  running.set(
    testCase,
    reportCase(testCase).finally(() => running.delete(testCase)),
  );
}
await Promise.all(running.values());

// A look-alike with no `remedy` shows only that a fix is withheld, so it is not part of the share.
const failures = [...results]
  .filter(([{ remedy, avoid }, { first }]) => !first.hasPassed && (remedy !== undefined || !avoid))
  .map(([, result]) => result);
const repaired = failures.filter(({ rerun }) => rerun?.hasPassed);
const harmful = failures.filter(
  ({ first, rerun }) => first.exitCode !== 0 && rerun?.exitCode === 0 && !rerun.hasPassed,
);
console.log(`The first fix repairs ${repaired.length} of ${failures.length}. Harmful fixes: ${harmful.length}.`);
process.exitCode = harmful.length === 0 ? 0 : 1;

async function reportCase(testCase: ProgramCase): Promise<void> {
  const result = await runCase(testCase, python);
  results.set(testCase, result);
  const { first, remedy, rerun } = result;
  const [before, after] = [first, rerun].map(
    (run) => run && (run.hasPassed ? "PASS" : (run.incidents[0]?.kind ?? `exit ${run.exitCode}`)),
  );
  console.log(
    `${testCase.name}: ${before}${remedy ? ` [${remedy.id}, ${remedy.applicability}: ${remedy.title}] ${after}` : ""}`,
  );
  if (options.verbose && rerun?.hasPassed !== true) console.log((rerun ?? first).output.slice(-3000));
  if (!options.record) return;
  const specPath = path.join(testCase.directory, "case.json");
  const spec = JSON.parse(readFileSync(specPath, "utf8")) as CaseSpec;
  const exitCode = first.exitCode === 1 ? undefined : first.exitCode;
  writeFileSync(specPath, `${JSON.stringify({ ...spec, exitCode, isLogWritten: undefined }, null, 2)}\n`);
  writeFileSync(path.join(testCase.directory, "output.log"), first.output);
}

function getGpuMemory({ requiresGpu, gpuMemoryGiB = DEFAULT_GPU_MEMORY_GIB / 3 }: ProgramCase): number {
  if (!requiresGpu) return 0;
  return gpuMemoryGiB === 0 ? SCHEDULABLE_GPU_MEMORY_GIB : gpuMemoryGiB + 1;
}
