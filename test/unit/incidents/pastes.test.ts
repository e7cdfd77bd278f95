import { defineCases, HANDLING, LIBRARY, MATMUL, createTraceback } from "./logs.ts";

describe("a pasted traceback", () => {
  const text = createTraceback(
    "AttributeError: Can't pickle local object 'main.<locals>.<lambda>'",
    "train.py:30:main",
    `${LIBRARY}/torch/utils/data/dataloader.py:9:__init__`,
  );
  const rows = (change) => text.replace(/^.+$/gm, change);
  defineCases({
    "is read with curled quotes": [
      rows((row) =>
        row
          .trim()
          .replace(/'/g, "’")
          .replace(/"(.*)"/, "“$1”"),
      ),
      ["dataloader.pickle@30"],
    ],
    "is read where it was escaped as HTML": [
      text.replaceAll("'", "&#39;").replaceAll('"', "&quot;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
      ["dataloader.pickle@30"],
    ],
    "is read from a log viewer's box": [rows((row) => `│ ${row.padEnd(120)} │`), ["dataloader.pickle@30"]],
    "is read from a narrow tmux pane": [
      rows((row) =>
        row
          .match(/.{1,60}/g)
          .map((part) => `${part.padEnd(60)}│`)
          .join("\n"),
      ),
      ["dataloader.pickle@30"],
    ],
  });
});

describe("a line that was wrapped before a word's last letter", () => {
  const line = "slurmstepd: error: *** JOB 884100 ON gpu0007 CANCELLED AT 2025-03-02T04:00:11 DUE TO TIME LIMIT ***";
  defineCases({ "is joined": [`${line.slice(0, 80)}\n${line.slice(80)}\n`, ["system.time-limit"]] });
});

describe("a copy of the debugger's exception", () => {
  const [, message] = MATMUL.split(": ");
  const frames =
    '  File "net.py", line 65, in forward\n    y = fc(x)\n  File "train.py", line 20, in <module>\n    main()\n';
  const copy = `Exception has occurred: RuntimeError\n${message}\n${frames}`;
  defineCases({
    "is located at its first frame": [`${copy}${MATMUL}\n`, ["tensor.shape-mismatch@65"]],
    "needs no last line": [copy, ["tensor.shape-mismatch@65"]],
    "may hold a chain": [
      `${copy}KeyError: 3\n${HANDLING}${frames.replace("65", "70")}${MATMUL}\n`,
      ["tensor.shape-mismatch@70"],
    ],
  });
});
