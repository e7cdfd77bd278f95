import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { formatRerunCommand } from "../../../src/core/remedies/rerun-command.ts";
import { createTempDirectory } from "../../support/files.ts";

const env = { X: "1" };

describe("rerunCommand", () => {
  for (const [shell, command, expected] of [
    ["bash", "python train.py", "X=1 python train.py"],
    ["zsh", "python train.py > log 2>&1 &", "X=1 python train.py > log 2>&1 &"],
    ["bash", "python train.py --name 'a; b' # again", "X=1 python train.py --name 'a; b'"],
    ["bash", "cd src && python train.py # again", "(export X=1; cd src && python train.py)"],
    ["zsh", "time python train.py", "(export X=1; time python train.py)"],
    ["bash", "python - <<E\nimport train\nE", "(export X=1; python - <<E\nimport train\nE\n)"],
    ["fish", "python train.py", "X=1 python train.py"],
    ["fish", "python train.py | tee log", "begin; set -lx X 1; python train.py | tee log; end"],
    [
      "pwsh",
      "python a.py",
      "& { $old0 = $env:X; try { $env:X = '1'; python a.py } finally { $env:X = $old0 } }; " +
        "if ($LASTEXITCODE) { Write-Error failed -ErrorAction Ignore }",
    ],
  ]) {
    it(`sets a variable for ${JSON.stringify(command)} alone in ${shell}`, () => {
      assert.equal(formatRerunCommand(command, { env }, shell), expected);
    });
  }

  for (const [shell, expected] of [
    ["bash", String.raw`run 'it'\''s $a\' 0,1 --port=1`],
    ["fish", String.raw`run 'it\'s $a\\' 0,1 --port=1`],
    ["pwsh", String.raw`run 'it''s $a\' '0,1' --port=1`],
  ]) {
    it(`quotes words for ${shell}`, () => {
      const words = [{ start: 4, end: 5, words: ["it's $a\\", "0,1", "--port=1"] }];
      assert.equal(formatRerunCommand("run x", { words }, shell), expected);
    });
  }

  for (const [argument, legacy] of [
    ['{"a": "b c"}', '"{""a"": ""b c""}"'],
    ['a\\"b\\', '"a\\\\""b\\\\"'],
  ]) {
    it(`escapes ${argument} for Windows PowerShell 5.1 only`, () => {
      assert.equal(
        formatRerunCommand("run x", { words: [{ start: 4, end: 5, words: [argument] }] }, "pwsh"),
        `run $(if ($PSNativeCommandArgumentPassing -in 'Standard', 'Windows') { '${argument}' } else { '${legacy}' })`,
      );
    });
  }

  it("replaces, inserts and removes words", () => {
    const words = [
      { start: 20, end: 25, words: [] },
      { start: 8, end: 8, words: ["--master_port=1"] },
      { start: 17, end: 19, words: ["32"] },
    ];
    assert.equal(
      formatRerunCommand("torchrun a.py -b 64 --amp -v", { words }, "bash"),
      "torchrun --master_port=1 a.py -b 32 -v",
    );
  });

  it("leaves a command without changes as it was typed", () => {
    assert.equal(formatRerunCommand("python  a.py # why", undefined, "pwsh"), "python  a.py # why");
  });

  it("refuses changes that do not fit", () => {
    assert.equal(formatRerunCommand("a b", { words: [{ start: 2, end: 9, words: ["c"] }] }, "bash"), undefined);
    assert.equal(formatRerunCommand("a b", { env: { "X;rm": "1" } }, "bash"), undefined);
  });

  it("goes to the directory first", () => {
    assert.equal(formatRerunCommand("a", { env }, "bash", "/my runs"), "cd '/my runs' && X=1 a");
    assert.equal(formatRerunCommand("a; b", undefined, "fish", "/x"), "cd /x && begin; a; b; end");
    assert.equal(formatRerunCommand("a", undefined, "pwsh", "C:/x"), "Set-Location -LiteralPath C:/x; if ($?) { a; }");
  });

  if (process.platform !== "win32") {
    const bash = (line) => execFileSync("bash", ["-c", line], { encoding: "utf8", stdio: "pipe" });

    it("leaves no variable behind in a real bash", () => {
      const value = `a 'b' "$c" \\`;
      for (const command of ["printenv X", "true && printenv X | cat;", "true; printenv X # note"]) {
        const line = formatRerunCommand(command, { env: { X: value } }, "bash", createTempDirectory());
        assert.equal(bash(`${line}\necho "[$X]"`), `${value}\n[]\n`);
      }
    });

    it("runs nothing in a real bash when the directory is gone", () => {
      assert.equal(
        bash(`${formatRerunCommand("echo a; echo b", undefined, "bash", `${createTempDirectory()}/gone`)}\ntrue`),
        "",
      );
    });
  }
});
