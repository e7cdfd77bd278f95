import assert from "node:assert/strict";
import { findProgramCommand, parsePromptCommand } from "../../../src/core/incidents/prompt.ts";
import { parseServerOptions } from "../../../src/editor/sources/tmux/client.ts";
import { findNewLines } from "../../../src/editor/sources/tmux/new-lines.ts";

describe("new lines of a tmux pane", () => {
  const CASES = {
    "a first capture": ["", "a b", "a b"],
    "no change": ["a b c", "a b c", ""],
    "a repeated failure": ["run x y", "run x y run x y", "run x y"],
    "a trimmed history": ["a b c d e", "c d e f", "f"],
    "a history that starts inside a wrapped line": ["a long c d e", "ng c d e f", "f"],
    "a wider pane": ["c d e", "a b c d e f", "f"],
    "a rewritten progress bar": ["a b c 1%", "a b c 2% d", "2% d"],
    "a cleared pane": ["run a b c d", "run e", "run e"],
  };
  for (const [name, texts] of Object.entries(CASES)) {
    const [previous, current, expected] = texts.map((text) => text.split(" ").filter(Boolean));
    it(name, () => assert.deepEqual(findNewLines(previous, current, 2), expected));
  }
});

describe("tmux server options", () => {
  const CASES = {
    "tmux attach -t main": [],
    "tmux -2 -f my.conf -L jobs new": ["-L", "jobs"],
    "cd . && /usr/bin/tmux -uSsocket a": ["-S", "/w/socket"],
    "ssh gpu -t tmux attach": undefined,
  };
  for (const [command, expected] of Object.entries(CASES))
    it(command, () => assert.deepEqual(parseServerOptions({ command, cwd: "/w" }), expected));
});

describe("commands after a prompt", () => {
  const PROMPTS = ["me@gpu:~/x$ ", "bash-5.2# ", "➜  x ", "(ml) ➜  x git:(main) ✗ ", " me@gpu \ue0b0 ~/x \ue0b0 "];
  const COMMANDS = ["time python x.py", "cd . && python x.py", "for s in 1 2; do python x.py; done"];
  for (const prompt of PROMPTS) {
    it(prompt, () => {
      for (const command of COMMANDS) assert.equal(parsePromptCommand({ text: prompt + command }), command);
      for (const command of ["cd python", "echo python x.py", "time ls"])
        assert.equal(findProgramCommand(prompt + command), undefined);
    });
  }
});
