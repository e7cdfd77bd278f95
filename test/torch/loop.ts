import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { createTempDirectory } from "../support/files.ts";

const REPOSITORY = path.resolve(import.meta.dirname, "../..");
const RUN_TIMEOUT_MS = 240_000;

/** A new project whose `train.py` is a fixture. */
export function createProject(fixture, files = {}) {
  const script = readFileSync(path.join(REPOSITORY, "test/fixtures/torch", `${fixture}.py`));
  return createTempDirectory({ "train.py": script, ...files });
}

/** The script fails with this kind, the remedy's edit is written, and the script then runs to its end. */
export function verifyRemedy(id, kind, directory, command = "python train.py") {
  const failed = runTraining(directory, command);
  assert.notEqual(failed.status, 0, failed.output);
  assert.equal(runDiagnose(failed)[0]?.kind, kind, failed.output);
  runFix(id, failed);
  const passed = runTraining(directory, command);
  assert.equal(passed.status, 0, passed.output);
  assert.match(passed.output, /finished/);
  assert.deepEqual(runDiagnose(passed), [], passed.output);
}

export function runTraining(directory, command) {
  const python = process.env.TRAIN_DOCTOR_PYTHON;
  assert.ok(python, "Run these tests with `npm run test:torch`.");
  const env = {
    ...process.env,
    PATH: `${path.dirname(path.resolve(python))}${path.delimiter}${process.env.PATH}`,
    GLOO_SOCKET_IFNAME: process.platform === "darwin" ? "lo0" : "lo",
    OMP_NUM_THREADS: "1",
  };
  const { status, error } = spawnSync("sh", ["-c", `${command} >output.log 2>&1`], {
    cwd: directory,
    env,
    timeout: RUN_TIMEOUT_MS,
  });
  assert.ifError(error);
  return { directory, command, status, output: readFileSync(path.join(directory, "output.log"), "utf8") };
}

export function runDiagnose(run) {
  const { stdout, stderr } = runCli(["diagnose", "--json"], run);
  assert.equal(stderr, "");
  return JSON.parse(stdout).incidents;
}

export function runFix(id, run) {
  const { status, stdout, stderr } = runCli(["fix", "--remedy", id, "--write"], run);
  assert.equal(status, 0, stdout + stderr + run.output);
}

function runCli(args, { directory, command, status }) {
  const input = [
    "--workspace",
    directory,
    "--cwd",
    directory,
    `--command=${command}`,
    `--exit-code=${status}`,
    "output.log",
  ];
  const cli = path.join(REPOSITORY, "dist/cli.js");
  return spawnSync(process.execPath, [cli, ...args, ...input], {
    cwd: directory,
    encoding: "utf8",
    env: { ...process.env, XDG_STATE_HOME: path.join(directory, ".state") },
  });
}

let nextPort = 20_000;

/**
 * A free port, whose successor is free too. They lie below the range that the system gives to outgoing connections, so
 * nothing takes them by chance.
 */
export async function findFreePort() {
  for (;;) {
    const port = (nextPort += 2);
    const servers = await Promise.all([listenOnPort(port), listenOnPort(port + 1)]);
    await Promise.all(servers.map((server) => server && new Promise((resolve) => server.close(resolve))));
    if (servers.every(Boolean)) return port;
  }
}

/** Undefined when the port is taken. */
export function listenOnPort(port) {
  return new Promise((resolve) => {
    const server = net.createServer();
    server.once("error", () => resolve(undefined)).listen(port, "127.0.0.1", () => resolve(server));
  });
}
