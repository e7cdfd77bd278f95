import { findContextLine } from "../evidence.ts";
import type { FallbackLocationKind } from "../result.ts";
import { defineRule } from "../rule.ts";

const REJECTION =
  /^sbatch: error: (?:Batch job submission failed: |(?=Batch script contains DOS|Invalid generic resource|This does not look like a batch|Unable to open file|Invalid --|Invalid directive))(.{1,200})/;

const REASONS: [pattern: RegExp, advice: string, site?: FallbackLocationKind][] = [
  [/DOS line breaks/, "Save the script with LF line endings, or run `dos2unix` on it."],
  [/not look like a batch/, "Start the script with `#!/bin/bash`."],
  [/Memory specification/, 'No node has that much memory. `sinfo -o "%P %m"` lists it in MiB.', "job-memory"],
  [/time limit|WallDuration|--time/i, 'Change `--time`. `sinfo -o "%P %l"` lists the limits.', "job-time"],
  [/Invalid account|Invalid qos/i, "`sacctmgr show associations user=$USER` lists your accounts and QOS."],
  [/Invalid partition/i, "`sinfo --summarize` lists the partitions.", "job-partition"],
  [/generic resource/, '`sinfo -o "%P %G"` lists the GPU types of each partition.', "job-gpus"],
  [
    /node configuration|count specification/,
    'No node fits the request. `sinfo -o "%P %c %m %G"` lists their resources.',
  ],
  [/QOS|policy/, "The request or your number of jobs exceeds a limit. `sacctmgr show qos` lists them."],
];

export const systemJobRejectedRule = defineRule({
  kind: "system.job-rejected",
  name: "sbatch rejected the job",
  about:
    "`sbatch` did not queue the job, because of an unknown partition, account or GPU type, a request that no node can satisfy, or a malformed script.",
  traits: { isAlwaysFatal: true },
  triggers: ["sbatch: error: "],
  match: ({ text }) => REJECTION.exec(text)?.[1],
  explain(message, context) {
    const detail = findContextLine(context, /^sbatch: error: (?!Batch job submission failed)/);
    const [, advice, site] = REASONS.find(([pattern]) => pattern.test(`${detail?.text} ${message}`)) ?? [];
    return {
      title: `sbatch rejected the job: ${message.replaceAll("`", "'")}`,
      verdict: "The job was not queued, so nothing ran and there is no log.",
      confidence: "certain",
      causes: [["The batch script or an option of `sbatch` is not valid on this cluster.", detail]],
      advice: [advice, "`sbatch --test-only` checks a request without submitting it."],
      site,
    };
  },
});
