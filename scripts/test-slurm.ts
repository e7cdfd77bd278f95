// Tests `--job` against a one-node SLURM, with and without an accounting database. Arguments go to mocha.
import { exitWithError, runOrExit } from "./lib/shell.ts";
import { ensureSlurm } from "./lib/tools.ts";

if (process.platform !== "linux" || process.getuid?.() !== 0)
  exitWithError("The SLURM tests need root on Debian 12, to create a network namespace.");
const prefix = ensureSlurm();
const mocha = ["node_modules/mocha/bin/mocha.js", "--reporter", "spec", "--timeout", "120000", "test/slurm/*.test.ts"];
for (const accounting of ["filetxt", "slurmdbd"]) {
  const command = [process.execPath, ...mocha, ...process.argv.slice(2)];
  runOrExit("unshare", ["--net", "bash", "test/slurm/with-cluster.sh", prefix, accounting, ...command]);
}
