// Proves the fixes on real PyTorch. Arguments go to mocha.
import { runOrExit, runProgram } from "./lib/shell.ts";
import { ensurePython } from "./lib/tools.ts";

const env = { ...process.env, TRAIN_DOCTOR_PYTHON: ensurePython() };
runOrExit(process.execPath, ["scripts/build.ts"]);
const mocha = ["node_modules/mocha/bin/mocha.js", "--reporter", "spec", "--timeout", "300000"];
process.exitCode = runProgram(process.execPath, [...mocha, "test/torch/*.test.ts", ...process.argv.slice(2)], { env });
