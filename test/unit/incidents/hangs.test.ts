import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { Classifier } from "../../../src/core/incidents/classifier.ts";

const TORCH = "/venv/lib/python3.13/site-packages/torch";
const readFixture = (name) => readFileSync(path.join(import.meta.dirname, "../../fixtures/kinds", name), "utf8");
const formatFrames = (frames) => frames.map(([file, line, name]) => `  File "${file}", line ${line} in ${name}\n`);
const formatDump = (rank, frames) =>
  ["Thread 0x00007f00 (most recent call first):\n", ...formatFrames(frames)]
    .map((line) => `[rank${rank}]: ${line}`)
    .join("");
const formatTimeout = (rank, sequence, operation) =>
  `[rank${rank}]:[E314 09:40:51.204688353 ProcessGroupNCCL.cpp:616] [Rank ${rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=${sequence}, OpType=${operation}, NumelIn=1, NumelOut=1, Timeout(ms)=600000) ran for 600028 milliseconds before timing out.\n`;
const formatIdleRank = (rank, sequence) =>
  `[rank${rank}]:[E314 09:40:52.204688353 ProcessGroupNCCL.cpp:1746] [PG ID 0 PG GUID 0(default_pg) Rank ${rank}] Received a dump signal due to a collective timeout from rank 0 and we will try our best to dump the debug info. Last enqueued NCCL work: ${sequence}, last completed NCCL work: ${sequence}.\n`;
const formatRanks = (count, format) => Array.from({ length: count }, (_, rank) => format(rank)).join("");

const LOADING = [
  ["/app/data.py", 40, "load_shard"],
  ["/app/train.py", 8, "<module>"],
];
const REDUCING = [
  [`${TORCH}/distributed/distributed_c10d.py`, 3252, "all_reduce"],
  ["/app/train.py", 9, "<module>"],
];
const READING_LOSS = [["/app/train.py", 11, "<module>"]];
const STUCK_RANK = formatRanks(8, (rank) => formatDump(rank, rank === 1 ? LOADING : REDUCING));
const RECORDER_DUMPS = readFixture("distributed.collective-mismatch/match-flight-recorder.log")
  .split("\n")
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line));

function classifyLog(log) {
  const classifier = new Classifier();
  classifier.push(log);
  return classifier.end().incidents;
}

describe("hangs in logs", () => {
  for (const [name, log, kind, title] of [
    [
      "one of eight ranks",
      STUCK_RANK,
      "distributed.stuck-rank",
      "Rank 1 is in load_shard at data.py:40, while 7 ranks wait in all_reduce",
    ],
    [
      "dumps with CRLF",
      STUCK_RANK.replaceAll("\n", "\r\n"),
      "distributed.stuck-rank",
      "Rank 1 is in load_shard at data.py:40, while 7 ranks wait in all_reduce",
    ],
    [
      "a majority that waits for an asynchronous collective",
      formatRanks(3, (rank) => formatDump(rank, rank === 2 ? LOADING : READING_LOSS)),
      "distributed.stuck-rank",
      "Rank 2 is in load_shard at data.py:40, while ranks 0, 1 are in <module> at train.py:11",
    ],
    [
      "dumps at SIGABRT",
      readFixture("distributed.stuck-rank/match.log"),
      "distributed.stuck-rank",
      "One process is in __getitem__ at stuck_rank.py:15, while one process waits in backward",
    ],
    [
      "py-spy's dumps",
      readFixture("distributed.collective-mismatch/match-py-spy.log"),
      "distributed.collective-mismatch",
      "Rank 0 waits in barrier at collective.py:13, while rank 1 waits in all_reduce",
    ],
    [
      "py-spy's native frames",
      readFixture("distributed.stuck-rank/match-py-spy-native.log"),
      "distributed.stuck-rank",
      "Process 26175 is in __getitem__ at stuck_rank.py:15, while process 26171 waits in backward",
    ],
    [
      "py-spy's JSON",
      readFixture("distributed.stuck-rank/match-py-spy-json.log"),
      "distributed.stuck-rank",
      "Process 26175 is in __getitem__ at stuck_rank.py:15, while process 26171 waits in backward",
    ],
    [
      "a forked worker",
      readFixture("dataloader.deadlock/match.log"),
      "dataloader.deadlock",
      "A DataLoader worker is in __getitem__ at loader_deadlock.py:13, while one process waits for a batch",
    ],
    [
      "PyTorch's own check",
      readFixture("distributed.collective-mismatch/match.log"),
      "distributed.collective-mismatch",
      "Rank 0 waits in barrier at collective.py:13, while rank 1 waits in all_reduce",
    ],
    [
      "the flight recorder",
      readFixture("distributed.collective-mismatch/match-flight-recorder.log"),
      "distributed.collective-mismatch",
      "Rank 0 waits in barrier number 5, while rank 1 waits in all_reduce number 5",
    ],
    [
      "indented flight recorder dumps",
      RECORDER_DUMPS.map((dump) => JSON.stringify(dump, null, 2)).join("\n"),
      "distributed.collective-mismatch",
      "One process waits in barrier number 5, while one process waits in all_reduce number 5",
    ],
    [
      "a flight recorder that is behind",
      RECORDER_DUMPS.map(
        ({ entries }, rank) => `[rank${rank}]: ${JSON.stringify({ entries: entries.slice(0, 5 - rank) })}\n`,
      ).join(""),
      "distributed.stuck-rank",
      "Rank 1 entered no collective after number 4, while rank 0 waits in barrier number 5",
    ],
    [
      "watchdogs with different operations",
      formatRanks(3, (rank) => formatTimeout(rank, 12, rank === 2 ? "BROADCAST" : "ALLREDUCE")),
      "distributed.timeout",
      "Rank 2 waits in BROADCAST number 12, while ranks 0, 1 wait in ALLREDUCE number 12",
    ],
    [
      "watchdogs with different sequence numbers",
      formatRanks(3, (rank) => formatTimeout(rank, rank === 1 ? 11 : 12, "ALLREDUCE")),
      "distributed.timeout",
      "Rank 1 waits in ALLREDUCE number 11, while ranks 0, 2 wait in ALLREDUCE number 12",
    ],
    [
      "a rank that enqueued less",
      formatTimeout(0, 12, "ALLREDUCE") + formatIdleRank(1, 11),
      "distributed.timeout",
      "Rank 1 entered no collective after number 11, while rank 0 waits in ALLREDUCE number 12",
    ],
    [
      "watchdogs that agree",
      formatRanks(3, (rank) => formatTimeout(rank, 12, "ALLREDUCE")),
      "distributed.timeout",
      "Collective ALLREDUCE timed out after 10 min",
    ],
  ]) {
    it(`explains ${name}`, () => {
      assert.deepEqual(
        classifyLog(log).map((incident) => [incident.kind, incident.reading.title]),
        [[kind, title]],
      );
    });
  }

  it("puts the stuck rank's stack first, as a warning while nothing has failed", () => {
    const [{ stacks, ranks, severity }] = classifyLog(STUCK_RANK);
    assert.deepEqual([stacks.map(({ frames }) => frames.at(-1).line), ranks, severity], [[40, 3252], [1], "warning"]);
  });

  it("offers no longer timeout for mismatched collectives", () => {
    const [{ reading }] = classifyLog(formatTimeout(0, 11, "BROADCAST") + formatTimeout(1, 12, "ALLREDUCE"));
    assert.deepEqual(reading.remedies, [{ id: "nccl-debug" }]);
  });

  for (const [name, log] of [
    ["repeated dumps of one process", formatDump(0, LOADING) + formatDump(0, REDUCING)],
    ["dumps after which the run continues", `${STUCK_RANK}step 12 loss 0.31\n`],
    ["ranks in the same collective", formatRanks(4, (rank) => formatDump(rank, REDUCING))],
    [
      "dumps of separate runs",
      `dev@host:~$ python a.py\n${formatDump(0, LOADING)}dev@host:~$ python b.py\n${formatDump(1, REDUCING)}`,
    ],
  ]) {
    it(`reports nothing for ${name}`, () => assert.deepEqual(classifyLog(log), []));
  }

  it("keeps a definite failure as the cause", () => {
    const failure =
      'Traceback (most recent call last):\n  File "/app/data.py", line 3, in <module>\n    load()\nKeyError: 3\n';
    assert.deepEqual(
      classifyLog(STUCK_RANK + failure).map(({ kind }) => kind),
      ["python.exception"],
    );
  });
});
