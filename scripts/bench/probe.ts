// Measures the probe's cost for one training step, in CPU time.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { getProbeEnvironment } from "../../src/service/probe.ts";
import { ensurePython } from "../lib/tools.ts";

const env = { ...process.env, ...(await getProbeEnvironment()) };
const script = path.join(import.meta.dirname, "probe.py");
const output = execFileSync(ensurePython(), [script], { env, encoding: "utf8", stdio: "pipe" });
console.table(
  Object.entries<number[]>(JSON.parse(output)).map(([model, [baseline, inspected]]) => ({
    model,
    "ms without": (1000 * baseline).toFixed(1),
    "ms with": (1000 * inspected).toFixed(1),
    cost: `${(100 * (inspected / baseline - 1)).toFixed(1)}%`,
  })),
);
