import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { format } from "node:util";
import * as vscode from "vscode";
import { useAutoSave } from "./auto-save.ts";

/** Runs the suites that `load` declares. The extension host has no terminal, so results go through files. */
export async function runSuite(load) {
  // Mocha is an ES module, which the Node of VS Code 1.99 cannot require.
  const { default: Mocha } = await import("mocha");
  const print = (...args) => appendFileSync(process.env.TRAIN_DOCTOR_OUTPUT, `${format(...args)}\n`);
  Object.assign(Mocha.reporters.Base, { consoleLog: print });
  globalThis.print = print;
  print(`VS Code ${vscode.version}`);
  let result = { passed: 0, failed: 1 };
  try {
    const mocha = new Mocha({ reporter: "spec", color: false, timeout: 120_000, slow: 0 });
    if (process.env.TRAIN_DOCTOR_GREP) mocha.grep(process.env.TRAIN_DOCTOR_GREP);
    mocha.suite.emit("pre-require", globalThis, "", mocha);
    // Auto Save is on by default in VS Code for the web, with this delay.
    useAutoSave(1000);
    load();
    result = await new Promise((resolve) => {
      const runner = mocha.run((failed) => resolve({ passed: runner.stats.passes, failed }));
    });
  } catch (error) {
    print(error);
  }
  const file = process.env.TRAIN_DOCTOR_RESULT;
  writeFileSync(`${file}.part`, JSON.stringify(result));
  renameSync(`${file}.part`, file);
}
