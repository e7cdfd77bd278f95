// The half of the editor benchmark that runs in the extension host.
import {
  appendFileSync,
  closeSync,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { openTerminal, typeCommand } from "../../test/editor/support/terminal.ts";
import { waitForEvent, waitForDiagnostic, waitForNoDiagnostics } from "../../test/editor/support/wait.ts";
import { getExtensionApi, makeProject } from "../../test/editor/support/workspace.ts";
import {
  measureActivation,
  measureHeapMegabytes,
  measureLongestBlock,
  measureOwnBlock,
  watchTimers,
} from "./editor-probes.ts";

const QUICK = Boolean(process.env.TRAIN_DOCTOR_QUICK);
const DIRECTORY = process.env.TRAIN_DOCTOR_FOLDER;
const SOAK_RUNS = QUICK ? 100 : 500;
const LOG_MEGABYTES = QUICK ? 200 : 2048;
const HEALTHY = "Epoch 3: 45%|████▌     | 450/1000 [01:12<01:28, 6.2it/s, loss=0.4312]\n";

/** Prints a traceback that names the file as its argument, notes the time of its last line, and holds. */
const TRAIN = `import os, sys, time
def step():
    fail()
time.sleep(0.3)
print("Traceback (most recent call last):")
print(f'  File "{sys.argv[1]}", line 3, in step\\n    fail()')
print("RuntimeError: CUDA error: an illegal memory access was encountered", flush=True)
open("printed", "w").close()
input()
`;

export async function run() {
  const result = { tables: [], error: undefined };
  try {
    await measure(result.tables);
  } catch (error) {
    result.error = error.stack;
  }
  writeFileSync(`${process.env.TRAIN_DOCTOR_RESULT}.part`, JSON.stringify(result));
  renameSync(`${process.env.TRAIN_DOCTOR_RESULT}.part`, process.env.TRAIN_DOCTOR_RESULT);
}

async function measure(tables) {
  const api = await getExtensionApi();
  const rows = [];
  tables.push(rows);
  const add = (Work, Measured) => {
    rows.push({ Work, Measured });
    appendFileSync(process.env.TRAIN_DOCTOR_OUTPUT, ".");
  };
  const ms = (value) => `${value.toFixed(1)} ms`;
  const project = makeProject({
    "bench_train.py": TRAIN,
    "healthy.txt": HEALTHY.repeat(QUICK ? 10_000 : 100_000),
    "show.py": 'print(open("healthy.txt").read())',
  });
  const terminal = await openTerminal(project.directory, {});
  // The workbench is still starting up, which would count against the extension.
  await sleep(5000);
  add(
    "Activation: loading its code, and `activate`",
    measureActivation(path.join(DIRECTORY, "data/logs")).map(ms).join(" + "),
  );
  add("Longest block: none of this extension's work, for comparison", ms(await measureLongestBlock(() => sleep(3000))));
  const local = project.path("bench_train.py");
  let first;
  const loading = await measureLongestBlock(
    async () => (first = await measureDiagnosticLatency(project, terminal, local)),
  );
  add("Longest block: the window's first command, which loads the rest", ms(loading));
  add("Last line to diagnostic: the window's first command", ms(first));
  for (const [name, file] of Object.entries({ local, "another machine's": "/remote/job/bench_train.py" })) {
    const times = [];
    for (let count = 0; count < 9; count += 1) times.push(await measureDiagnosticLatency(project, terminal, file));
    times.sort((a, b) => a - b);
    add(`Last line to diagnostic: ${name} path, median and worst of 9`, `${ms(times[4])}, ${ms(times[8])}`);
  }
  const runs = await api.runs();
  add("Longest block: 100 chunks of 300 KB", ms(await measureLongestBlock(() => pushChunks(runs))));
  const print = () => complete(runs, terminal, "python show.py");
  add(
    `Longest block: ${QUICK ? 1 : 9} MB through a terminal, with the editor's own work`,
    ms(await measureLongestBlock(print)),
  );
  add("The same again: this extension's own share", ms(await measureOwnBlock(print)));
  const log = writeLog();
  const read = () => vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", log);
  const started = performance.now();
  const block = await measureLongestBlock(read);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  add(`Longest block: a log of ${LOG_MEGABYTES} MB, read in ${seconds} s`, ms(block));
  add("The same again: this extension's own share", ms(await measureOwnBlock(read)));
  const timers = watchTimers();
  await measureDiagnosticLatency(project, terminal, local);
  await sleep(3000);
  add(`Timers left 3 s after a run, of the ${timers.made()} that it set`, timers.stop());
  tables.push(await soak(runs, project, terminal));
}

async function measureDiagnosticLatency(project, terminal, file) {
  const uri = project.uri("bench_train.py");
  const { release } = await typeCommand(terminal, `python bench_train.py ${file}`);
  await waitForNoDiagnostics(uri);
  await waitForDiagnostic(uri, ({ code }) => (code.value ?? code) === "cuda.illegal-access");
  const time = Date.now() - statSync(project.path("printed")).mtimeMs;
  await release();
  return time;
}

async function pushChunks(runs) {
  const sink = runs.startRun({ source: "text", label: "chunks", context: {} });
  const chunk = HEALTHY.repeat(300_000 / HEALTHY.length);
  for (let count = 0; count < 100; count += 1) await sink.push(chunk);
  await sink.end();
}

async function complete(runs, terminal, command) {
  const ended = waitForEvent("the run's end", runs.onDidEnd, (each) => each.context.command === command);
  await typeCommand(terminal, command);
  await ended;
}

function writeLog() {
  const file = path.join(DIRECTORY, "large.log");
  const megabyte = Buffer.from(HEALTHY.repeat(Math.ceil(2 ** 20 / Buffer.byteLength(HEALTHY))));
  for (let count = 0; count < LOG_MEGABYTES; count += 1) appendFileSync(file, megabyte);
  // Writing it back to the disk would stall the machine during the measurement.
  const descriptor = openSync(file, "r+");
  fsyncSync(descriptor);
  closeSync(descriptor);
  return vscode.Uri.file(file);
}

/** Each run fails in a script of its own, so that marks pile up to their bound. Every other one writes a log. */
async function soak(runs, project, terminal) {
  const rows = [];
  for (let count = 1; count <= SOAK_RUNS; count += 1) {
    const script = `import time\ntime.sleep(0.05)\nraise RuntimeError("CUDA error: unknown error")\n`;
    project.write({ [`soak${count}.py`]: script });
    await complete(runs, terminal, `python soak${count}.py${count % 2 ? "" : " > soak.log 2>&1"}`);
    if (count % (SOAK_RUNS / 5) !== 0) continue;
    await sleep(1000);
    rows.push({
      Runs: count,
      "Host heap, MB": measureHeapMegabytes(),
      "Process, MB": Math.round(process.memoryUsage.rss() / 2 ** 20),
      Incidents: runs.listActiveIncidents().length,
      "Listeners on runs": runs.changed._size + runs.started._size + runs.ended._size,
      "Handles and timers": process.getActiveResourcesInfo().length,
      "Stored, KB": measureStoredKilobytes(),
    });
    appendFileSync(process.env.TRAIN_DOCTOR_OUTPUT, count === SOAK_RUNS ? "\n" : ".");
  }
  return rows;
}

function measureStoredKilobytes() {
  const directory = path.join(DIRECTORY, "data/User/workspaceStorage");
  const files = readdirSync(directory, { recursive: true }).filter((file) => /train-doctor.*\.json$/.test(file));
  return Math.round(files.reduce((sum, file) => sum + statSync(path.join(directory, file)).size, 0) / 1024);
}
