import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { getCliPath, copyExample } from "../../support/cli.ts";

// Logs each delivery through the wakeup descriptor, since Python merges repeated calls of a handler.
const SIGNAL_LOGGER = `
import os, signal, sys, time
read_end, write_end = os.pipe()
os.set_blocking(write_end, False)
signal.set_wakeup_fd(write_end)
for name in "HUP INT QUIT TERM USR1 USR2 ALRM".split():
    signal.signal(signal.Signals["SIG" + name], lambda *_: None)
print(f"ready {os.getppid()} {os.getpid()}", flush=True)
while (number := os.read(read_end, 1)[0]) != signal.SIGALRM:
    time.sleep(sum(map(float, sys.argv[1:])))
    print("received", signal.Signals(number).name, flush=True)
print("finished", flush=True)
`;

const FILES = {
  "signals.py": SIGNAL_LOGGER,
  // After the first stall, one poll yields the monitor's report, the command's output (another stall) and the signal.
  "stalled-loop.mjs": `
import { runCommand } from "${new URL("../../../src/node/command/run-command.ts", import.meta.url)}";
const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
const onOutput = (chunk) => {
  if (chunk.includes("ready")) setTimeout(() => stall(console.log("stalled")), 50);
  if (chunk.includes("received")) stall();
};
await runCommand(["python3", "signals.py", "0.05"], { onOutput });
`,
  "size.py": `
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
while True:
    print("size", *os.get_terminal_size(1), *os.get_terminal_size(2), flush=True)
    signal.sigwait([signal.SIGWINCH])
`,
  "order.py": "import os\nfor index in range(20000): os.write(1 + index % 2, b'%d\\n' % index)",
  "menu.py":
    "import curses\ndef read_key(screen):\n  screen.addstr('waiting')\n  return screen.getkey()\nprint('key', curses.wrapper(read_key))",
  "pager.py":
    "import os, tty\ntty.setcbreak(2)\nprint('waiting')\nfor _ in range(2): print('key', os.read(2, 1).decode())",
  "debug.py": "import pdb\nvalue = 41\npdb.set_trace()\nprint(value)",
};

/** Collects a stream's text. `waitFor` resolves with the next match of `pattern`. */
function watchOutput(stream) {
  let text = "";
  let offset = 0;
  stream.setEncoding("utf8").on("data", (chunk) => (text += chunk));
  return {
    getText: () => text,
    async waitFor(pattern) {
      let match;
      while (!(match = pattern.exec(text.slice(offset)))) {
        await once(stream, "data", { signal: AbortSignal.timeout(30_000) }).catch(() =>
          assert.fail(`no match for ${pattern} in ${JSON.stringify(text.slice(-2000))}`),
        );
      }
      offset += match.index + match[0].length;
      return match;
    },
  };
}

(process.platform === "win32" ? describe.skip : describe)("train-doctor run", () => {
  const cwd = copyExample(FILES);
  const children = [];
  const getOptions = () => ({
    cwd,
    env: { ...process.env, NODE: process.execPath, CLI: getCliPath(), TERM: "xterm", COLUMNS: undefined },
  });
  const RUN = '"$NODE" "$CLI" run --';
  const runShell = (script) => spawnSync("bash", ["-c", script], { ...getOptions(), encoding: "utf8" });
  const start = (program, args) => {
    const child = spawn(program, args, { ...getOptions(), detached: true });
    children.push(child);
    return { child, ...watchOutput(child.stdout) };
  };
  const startShell = (script) => start("bash", ["-c", script]);
  const startTerminal = async (command) => {
    const terminal = start("python3", [path.join(import.meta.dirname, "../../support/pty_bridge.py")]);
    const sendKeys = (keys) => terminal.child.stdin.write(keys);
    await terminal.waitFor(/prompt> /);
    sendKeys(`${command}\n`);
    return { ...terminal, sendKeys };
  };
  const orderedLines = Array.from({ length: 20000 }, (_, index) => `${index}\n`).join("");
  afterEach(() => children.splice(0).forEach((child) => child.kill("SIGKILL")));

  for (const [name, script] of [
    [
      "opens /dev/stdout and /dev/stderr",
      "RUN sh -c 'echo a | tee /dev/stderr; echo b >/dev/stdout' 2> >(cat >&2) | cat",
    ],
    ["inherits descriptors and no others", "RUN ls /dev/fd/ 3>&1 4<train.py 9</dev/null 40<train.py"],
    ["reads a process substitution", "RUN cat <(echo a) /dev/fd/3 3< <(echo b)"],
    ["writes to a duplicate of a pipe", "RUN sh -c 'echo a >&3' 3>&1 | cat"],
    ["reads standard input", "printf 'a\\0b' | RUN od -c"],
    ["inherits an exported function", "f() { echo a; }; export -f f; RUN bash -c f"],
    ["runs a script with no #! line", "echo 'echo $1' >plain; chmod +x plain; RUN ./plain é"],
    ["gets SIGPIPE from a closed reader", "RUN yes | head -1; echo ${PIPESTATUS[0]}"],
    ["loses no output behind a slow reader", "RUN seq 300000 | (sleep 1; cksum)"],
  ]) {
    it(`${name}, as the command does alone`, () => {
      const [actual, expected] = [RUN, ""].map((prefix) => runShell(script.replace("RUN", prefix)));
      assert.notEqual(expected.stdout, "");
      assert.deepEqual([actual.stdout, actual.stderr, actual.status], [expected.stdout, expected.stderr, 0]);
    });
  }

  it("keeps the order of both streams in one file", () => {
    assert.equal(runShell(`${RUN} python3 order.py >order.log 2>&1; cat order.log`).stdout, orderedLines);
  });

  for (const signal of ["SIGINT", "SIGPIPE", "SIGUSR1", "SIGSEGV"]) {
    it(`terminates with the command's ${signal}`, () => {
      assert.equal(runShell(`ulimit -c 0; exec ${RUN} sh -c 'kill -${signal.slice(3)} $$'`).signal, signal);
    });
  }

  for (const target of ["process", "group"]) {
    it(`delivers each signal to the ${target} once`, async () => {
      const { child, waitFor, getText } = startShell(`exec ${RUN} python3 signals.py`);
      await waitFor(/ready/);
      const signals = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGINT"];
      for (const signal of signals) {
        process.kill(target === "group" ? -child.pid : child.pid, signal);
        await waitFor(/received/);
      }
      child.kill("SIGALRM");
      assert.deepEqual(await once(child, "close"), [0, null]);
      assert.deepEqual(getText().match(/SIG\w+/g), signals);
    });
  }

  it("delivers a group's signal once when the event loop stalls before its listener runs", async () => {
    const { child, waitFor, getText } = startShell('exec "$NODE" stalled-loop.mjs');
    await waitFor(/stalled/);
    process.kill(-child.pid, "SIGHUP");
    await waitFor(/received/);
    // A forwarded duplicate would reach the command before this signal does.
    child.kill("SIGUSR1");
    await waitFor(/SIGUSR1/);
    child.kill("SIGALRM");
    await once(child, "close");
    assert.deepEqual(getText().match(/SIG\w+/g), ["SIGHUP", "SIGUSR1"]);
  });

  it("kills the command when it is killed", async () => {
    const { child, waitFor } = startShell(`exec ${RUN} python3 signals.py 3>&1`);
    await waitFor(/ready/);
    child.kill("SIGKILL");
    // The command has standard output open as descriptor 3, so the stream closes only when it has exited.
    assert.deepEqual(await once(child, "close"), [null, "SIGKILL"]);
  });

  it("reports while a background descendant runs, and keeps copying that one's output", async () => {
    const script = "(cat background.fifo; echo descendant finished) & cat sample.trainlog; exit 3";
    const { waitFor } = startShell(`mkfifo background.fifo; ${RUN} sh -c '${script}' 2>&1; echo status $?`);
    await waitFor(/error\[memory\.gpu\][^]*status 3/);
    runShell("echo >background.fifo");
    await waitFor(/descendant finished/);
  });

  describe("on a terminal", () => {
    it("reports the terminal's size, also after a resize", async () => {
      const { child, waitFor } = await startTerminal(`${RUN} python3 size.py`);
      await waitFor(/size 100 30 100 30/);
      child.kill("SIGUSR1");
      await waitFor(/size 132 40 132 40/);
    });

    it("gives a terminal only to the stream that has one", async () => {
      const { waitFor } = await startTerminal(`${RUN} python3 -c 'import os; print(*map(os.isatty, range(3)))' | cat`);
      await waitFor(/True False True/);
    });

    it("keeps the order and the line endings of both streams", async () => {
      const { waitFor, getText } = await startTerminal(`${RUN} python3 order.py`);
      await waitFor(/prompt> /);
      assert.ok(getText().includes(orderedLines.replaceAll("\n", "\r\n")));
    });

    it("diagnoses a failure", async () => {
      const { waitFor } = await startTerminal(`${RUN} cat sample.trainlog`);
      await waitFor(/error\[memory\.gpu\]/);
    });

    it("supports line editing in pdb", async () => {
      const { waitFor, sendKeys } = await startTerminal(`${RUN} python3 debug.py`);
      await waitFor(/\(Pdb\) /);
      // Ctrl+A moves to the start of the line.
      sendKeys("value\x01p 1000 + \r");
      await waitFor(/1041/);
    });

    it("gives curses single keys", async () => {
      const { waitFor, sendKeys } = await startTerminal(`${RUN} python3 menu.py`);
      await waitFor(/waiting/);
      sendKeys("q");
      await waitFor(/key q\r\n/);
    });

    it("gives a pager the keys that it reads from standard error", async () => {
      const { waitFor, sendKeys } = await startTerminal(`${RUN} python3 pager.py`);
      await waitFor(/waiting/);
      for (const key of "jq") {
        sendKeys(key);
        await waitFor(new RegExp(`key ${key}`));
      }
    });

    it("delivers Ctrl+C and kill -INT once each, and stops and resumes with the job", async () => {
      const { waitFor, sendKeys, getText } = await startTerminal(`${RUN} python3 signals.py`);
      const [, parentPid, pid] = await waitFor(/ready (\d+) (\d+)\s/);
      sendKeys("\x03");
      await waitFor(/received/);
      sendKeys("\x1a");
      await waitFor(/Stopped[^]*prompt> /);
      sendKeys(`until ps -o state= -p ${pid} | grep -q T; do :; done; fg; echo status $?\n`);
      await waitFor(/python3 signals\.py\r/);
      process.kill(Number(parentPid), "SIGUSR2");
      await waitFor(/received/);
      process.kill(Number(parentPid), "SIGINT");
      await waitFor(/received/);
      process.kill(Number(parentPid), "SIGALRM");
      await waitFor(/status 0/);
      assert.deepEqual(getText().match(/SIG\w+/g), ["SIGINT", "SIGUSR2", "SIGINT"]);
    });

    for (const [prefix, expected] of [
      ["nohup", true],
      ["", false],
    ]) {
      it(`${expected ? "survives a logout under" : "ends at a logout without"} nohup`, async () => {
        const [input, output] = ["input", "output"].map((name) => `${name}-${expected}.fifo`);
        runShell(`mkfifo ${input} ${output}`);
        const reader = startShell(`exec 4<>${input}; cat ${output} & read; echo >&4; wait`);
        const script = `echo ready >&3; read line <${input}; cat sample.trainlog; echo survived >&3`;
        const { child } = await startTerminal(`${prefix} ${RUN} sh -c '${script}' 3>${output} &`);
        await reader.waitFor(/ready/);
        child.stdin.end();
        await once(child, "exit");
        reader.child.stdin.end("\n");
        await once(reader.child, "close");
        assert.equal(reader.getText().includes("survived"), expected);
        if (expected) assert.match(readFileSync(path.join(cwd, "nohup.out"), "utf8"), /error\[memory\.gpu\]/);
      });
    }
  });
});
