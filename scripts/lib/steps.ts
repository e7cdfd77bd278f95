import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { IS_WINDOWS, REPOSITORY_ROOT } from "./shell.ts";

const MAX_OUTPUT_LENGTH = 1_000_000;

/**
 * Runs each step's npm command, even after one has failed, and ends with `N passed, N failed`.
 * A step that prints no count of tests counts as one.
 */
export async function runSteps(steps: Record<string, string[]>): Promise<void> {
  const results = [];
  for (const [name, args] of Object.entries(steps)) {
    console.log(`\n=== ${name}`);
    const started = Date.now();
    const { ok, output } = await runNpm(args);
    results.push({ name, ok, seconds: Math.round((Date.now() - started) / 1000), ...countTests(output, ok) });
  }
  console.log();
  for (const { name, ok, seconds } of results) console.log(`${ok ? "ok  " : "FAIL"} ${name} (${seconds} s)`);
  const sumField = (field: "passed" | "failed"): number => results.reduce((total, result) => total + result[field], 0);
  console.log(`${sumField("passed")} passed, ${sumField("failed")} failed`);
  process.exitCode = results.every((result) => result.ok) ? 0 : 1;
}

async function runNpm(args: string[]): Promise<{ ok: boolean; output: string }> {
  const child = spawn("npm", ["--silent", ...args], {
    cwd: REPOSITORY_ROOT,
    shell: IS_WINDOWS,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (chunk) => {
    process.stdout.write(chunk);
    output = (output + chunk).slice(-MAX_OUTPUT_LENGTH);
  });
  const [status] = await once(child, "close");
  return { ok: status === 0, output: stripVTControlCharacters(output) };
}

function countTests(output: string, ok: boolean): { passed: number; failed: number } {
  const readLastCount = (pattern: RegExp): number => Number([...output.matchAll(pattern)].at(-1)?.[1] ?? 0);
  const passed = readLastCount(/^ *(\d+) pass(?:ing|ed,)/gm);
  const failed = readLastCount(/^(?: *|\d+ passed, )(\d+) fail(?:ing|ed)/gm);
  return ok ? { passed: passed || 1, failed: 0 } : { passed, failed: failed || 1 };
}
