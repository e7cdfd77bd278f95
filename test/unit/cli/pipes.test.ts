import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { runCli, copyExample, startCli } from "../../support/cli.ts";

describe("train-doctor in a pipe", () => {
  const cwd = copyExample();
  const sample = readFileSync(path.join(cwd, "sample.trainlog"));
  const node = (script, ...args) => ["run", "--", process.execPath, "-e", script, "--", ...args];

  it("--tee passes every byte through, and adds the diagnosis on standard error", () => {
    const input = Buffer.concat([Buffer.from("\x1b[1m 5%\r\xff\0\n", "latin1"), sample]);
    const { stdout, stderr, status } = runCli(["diagnose", "--tee"], { cwd, input, encoding: "buffer" });
    assert.deepEqual([stdout, status], [input, 1]);
    assert.match(String(stderr), /error\[memory\.gpu\]/);
  });

  it("--tee adds nothing to a healthy run", () => {
    const { stdout, stderr, status } = runCli(["diagnose", "--tee"], { cwd, input: "done" });
    assert.deepEqual([stdout, stderr, status], ["done", "", 0]);
  });

  it("run keeps the arguments, both streams and the status", () => {
    const script = "console.log(process.argv.slice(1).join('|')); console.error('note'); process.exitCode = 7";
    const { stdout, stderr, status } = runCli(node(script, "a b", "--json", "$HOME"), { cwd });
    assert.deepEqual([stdout, stderr, status], ["a b|--json|$HOME\n", "note\n", 7]);
  });

  it("run diagnoses after the output, and keeps a status of 0", () => {
    const { stderr, status } = runCli(node("process.stderr.write(fs.readFileSync('sample.trainlog'))"), { cwd });
    assert.ok(stderr.startsWith(String(sample)));
    assert.match(stderr, /at model\.py:13/);
    assert.equal(status, 0);
  });

  it("run gives 127 for a program that is not there", () => {
    const { stderr, status } = runCli(["run", "--", "no-such-program"], { cwd });
    assert.match(stderr, /^train-doctor: cannot run no-such-program: .*\n$/);
    assert.equal(status, 127);
  });

  // Windows has no signals to pass on.
  if (process.platform === "win32") return;

  it("run ends by the signal that ended the command", () => {
    const { stderr, signal } = runCli(node("process.kill(process.pid, 'SIGKILL')"), { cwd });
    assert.equal(signal, "SIGKILL");
    assert.match(stderr, /memory\.host/);
  });

  for (const signal of ["SIGTERM", "SIGINT", "SIGUSR2"]) {
    it(`run passes ${signal} on`, async () => {
      const child = startCli(
        node(`process.on('${signal}', () => process.exit(5)); console.log('up'); process.stdin.resume()`),
        { cwd },
      );
      await once(child.stdout, "data");
      child.kill(signal);
      assert.deepEqual(await once(child, "exit"), [5, null]);
    });
  }
});
