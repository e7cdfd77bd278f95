import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { ensureCompressors } from "../../../scripts/lib/tools.ts";
import { readLog } from "../../../src/node/read-log.ts";
import { copyExample, runCli } from "../../support/cli.ts";
import { writeFiles } from "../../support/files.ts";

describe("logs in containers", () => {
  const cwd = copyExample({ "ok.log": "epoch 1 loss 0.5\n" });
  const sample = readFileSync(path.join(cwd, "sample.trainlog"), "utf8");
  const lines = sample.trimEnd().split("\n");
  const runShell = (command) => execSync(command, { cwd });
  const readText = async (name) => String(await buffer(readLog(path.join(cwd, name), assert.fail)));
  const diagnose = (...names) => {
    const { stdout, status } = runCli(["diagnose", "--json", ...names], { cwd });
    const { incidents, dropped } = JSON.parse(stdout);
    return { status, dropped, found: incidents.map(({ kind, location, log }) => `${kind} ${location?.line} ${log}`) };
  };

  before(ensureCompressors);

  const getTimestamp = (index) => `2025-01-01T00:00:00.000${String(index).padStart(3, "0")}Z`;
  const formatJson = (value) => JSON.stringify(value, null, 2);
  const formatJsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
  const formatCsv = (header, rows) =>
    [header, ...rows.map((row) => row.map((cell) => `"${String(cell).replaceAll('"', '""')}"`).join())].join("\r\n");
  const google = lines.map((textPayload, index) => ({ textPayload, timestamp: getTimestamp(index) }));
  const EXPORTS = {
    "cloudwatch.json": formatJson({ events: lines.map((message, index) => ({ timestamp: 1000 + index, message })) }),
    "insights.json": formatJson({ results: lines.map((value) => [{ field: "@message", value }]) }),
    "google.json": formatJson(google),
    "google-newest-first.json": JSON.stringify(google.toReversed()),
    "google-newest-first.jsonl": formatJsonLines(google.toReversed()),
    "google-structured.jsonl": formatJsonLines(lines.map((message) => ({ jsonPayload: { message } }))),
    "elasticsearch.json": JSON.stringify({ hits: { hits: lines.map((message) => ({ _source: { message } })) } }),
    "loki.json": JSON.stringify({ data: { result: [{ values: lines.map((line) => ["1735689600000000000", line]) }] } }),
    "azure.json": formatJson({
      tables: [
        {
          columns: [{ name: "TimeGenerated" }, { name: "LogMessage" }],
          rows: lines.map((line, index) => [getTimestamp(index), line]),
        },
      ],
    }),
    "kaggle.json": formatJson(lines.map((line) => ({ stream_name: "stderr", time: 1, data: `${line}\n` }))),
    "powershell.json": Buffer.from(`\uFEFF${formatJson(google)}`, "utf16le"),
    "cloudwatch.csv": formatCsv("timestamp,message", [...lines.entries()]),
    "newest-first.csv": `\uFEFF${formatCsv("Date,Message", lines.map((line, index) => [getTimestamp(index), line]).reverse())}`,
    "one-row.csv": formatCsv("@timestamp,@message", [[1, sample]]),
  };
  for (const [name, content] of Object.entries(EXPORTS)) {
    it(`reads the messages of ${name}`, async () => {
      writeFiles(cwd, { [name]: content });
      assert.equal(await readText(name), sample);
    });
  }

  it("leaves a log that only starts like an export unchanged", async () => {
    for (const start of [formatJson({ message: "configuration" }), '{"log": "started"}', "step,loss\n1,0.5"]) {
      writeFiles(cwd, { "prefixed.log": `${start}\n${sample}` });
      assert.equal(await readText("prefixed.log"), `${start}\n${sample}`);
    }
  });

  it("separates the interleaved streams of an export", () => {
    const events = lines.flatMap((message) => ["a", "b"].map((logStreamName) => ({ message, logStreamName })));
    writeFiles(cwd, { "streams.json": formatJson({ events }) });
    assert.deepEqual(diagnose("streams.json").found, ["memory.gpu 13 streams.json"]);
  });

  const progress = Array.from({ length: 50_000 }, (_, step) => `step ${step} loss ${1 / (step + 1)}\n`).join("");
  for (const [suffix, program] of Object.entries({ zst: "zstd", xz: "xz -1", bz2: "bzip2" })) {
    it(`decompresses .${suffix}, and exits with 2 if it is truncated`, async () => {
      writeFiles(cwd, { "long.log": progress + sample });
      runShell(`${program} -c long.log > long.log.${suffix} && head -c 20000 long.log.${suffix} > cut.log.${suffix}`);
      assert.ok((await readText(`long.log.${suffix}`)) === progress + sample);
      assert.deepEqual(diagnose(`long.log.${suffix}`).found, [`memory.gpu 13 long.log.${suffix}`]);
      const { status, dropped } = diagnose(`cut.log.${suffix}`);
      assert.deepEqual([status, dropped.length], [2, 1]);
    });
  }

  for (const [name, command] of Object.entries({
    "job.zip": "python3 -m zipfile -c",
    "job.tar.gz": "tar czf",
    "job.tar.xz": "tar cJf",
  })) {
    it(`reads each run in ${name}, and names the other files`, () => {
      const metrics = "step,loss\n".repeat(20_000);
      writeFiles(cwd, { "job/a.csv": metrics, "job/failed.json": EXPORTS["google.json"], "job/later.log": progress });
      runShell(`${command} ${name} job`);
      const { status, found, dropped } = diagnose(name);
      assert.deepEqual([status, found], [1, [`memory.gpu 13 ${name}!/job/failed.json`]]);
      assert.match(String(dropped), /job\/a\.csv/);
    });
  }

  it("reads JSON Lines in a directory, but not a data set", () => {
    writeFiles(cwd, {
      "pods/launch.log": "ok\n",
      "pods/pod.jsonl": formatJsonLines(lines.map((log) => ({ log }))),
      "pods/data.jsonl": formatJsonLines([{ text: sample }]),
    });
    const { found, dropped } = diagnose("pods");
    assert.deepEqual(found, ["memory.gpu 13 pods/pod.jsonl"]);
    assert.match(String(dropped), /data\.jsonl/);
  });

  const UNREAD = {
    "binary.log": "\x7fELF",
    "damaged.zip": "PK",
    "truncated.json": '[{"log": "ok"}, {"lo',
    "a/b/c/d/e/deep.log": "",
  };
  for (const [index, [name, content]] of Object.entries(UNREAD).entries()) {
    it(`exits with 2 if ${name} was not read, unless another log shows a failure`, () => {
      writeFiles(cwd, { [`unread${index}/ok.log`]: "ok\n", [`unread${index}/${name}`]: content });
      assert.equal(diagnose(`unread${index}`).status, 2);
      assert.equal(diagnose(`unread${index}`, "sample.trainlog").status, 1);
    });
  }

  it("counts a link as unread only if its target is outside the directory", () => {
    writeFiles(cwd, { "linked/run.log": "ok\n" });
    runShell("ln -s run.log linked/latest.log");
    assert.equal(diagnose("linked").status, 0);
    runShell("ln -s ../sample.trainlog linked/other.log");
    assert.equal(diagnose("linked").status, 2);
  });

  it("edits a JSON configuration that contains NaN and Infinity", () => {
    const config = '{"note": "NaN", "best": -Infinity, "clip": Infinity, "fill": NaN, "batch_size": 96}';
    const script = `import json
from torch.utils.data import DataLoader
config = json.load(open("config.json"))
for batch in DataLoader(data, batch_size=config["batch_size"]):
    model(batch.cuda())
`;
    const log = `Traceback (most recent call last):\n  File "fit.py", line 5, in <module>\n    model(batch.cuda())\n${lines.find((line) => line.includes("out of memory"))}\n`;
    writeFiles(cwd, { "config.json": config, "fit.py": script, "fit.log": log });
    const args = ["fix", "--write", "--remedy", "lower-size", "--command", "python fit.py", "fit.log"];
    assert.equal(runCli(args, { cwd }).status, 0);
    const edited = readFileSync(path.join(cwd, "config.json"), "utf8");
    assert.notEqual(edited, config);
    assert.equal(edited.replace(/\d+}/, "96}"), config);
  });
});
