import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const QUOTA = /Disk quota exceeded|QuotaExceeded|\[Errno 122\]/;
const FULL =
  /No space left on device|\[Errno 28\]|not enough space on the disk|Not enough disk space|database or disk is full|kind: StorageFull/;
const TRUNCATED_WRITE =
  /PytorchStreamWriter failed writing|inline_container\.cc:\d+\] \. unexpected pos \d|^OSError: \d{1,20} requested and \d{1,20} written/;
// An exhausted inotify table and a full /dev/shm have the same errno.
const NOT_THE_DISK = /inotify|<\/torch_|\/dev\/shm|shared memory/;

export const systemDiskFullRule = defineRule({
  kind: "system.disk-full",
  name: "Disk full or over quota",
  about:
    "A write failed for lack of space or quota. `torch.save` reports this only as a failed write or an unexpected position, and leaves a truncated checkpoint behind.",
  priority: -1,
  triggers: ["No space left on device", "Disk quota exceeded", "PytorchStreamWriter failed"],
  match({ text, failure }) {
    if (NOT_THE_DISK.test(text) || failure?.frames.at(-1)?.source?.includes("SemLock(")) return undefined;
    const pattern = [QUOTA, FULL, TRUNCATED_WRITE].find((candidate) => candidate.test(text));
    return pattern && { pattern, path: /(?:device|exceeded): '([^'\n]{1,300})'/.exec(text)?.[1] };
  },
  explain({ pattern, path }, context) {
    const saving = findFrame(context, / in _?save\w*|torch\.save\(/);
    const cached = /\.cache|\/tmp\b/.test(path ?? "") || findFrame(context, /huggingface_hub|arrow_writer|tempfile/);
    const location = path ? `\`${path}\`` : "the output directory";
    const quote = quoteError(context, pattern);
    const problem = pattern === QUOTA ? "Disk quota exceeded" : "No space left on the disk";
    return {
      title:
        pattern === TRUNCATED_WRITE
          ? `A ${context.text.includes(" requested and ") ? "file" : "checkpoint"} could not be written in full`
          : problem + (saving ? " while saving" : ""),
      verdict: {
        quota: `Your block or inode quota on the file system of ${location} is exhausted, even if the disk has free space.`,
        full: `The file system that contains ${location} filled up during a write.`,
        cut: "The write was incomplete. The error does not state why, but the cause is nearly always a full disk or quota.",
      }[pattern === QUOTA ? "quota" : pattern === FULL ? "full" : "cut"],
      confidence: pattern === TRUNCATED_WRITE ? "likely" : "certain",
      causes: [
        cached && ["A cache or temporary directory is on a small volume, such as your home directory.", quote],
        !cached && ["Checkpoints and logs have filled the output directory.", quote, saving],
        pattern === TRUNCATED_WRITE && "A network file system had a transient failure.",
      ],
      advice: [
        pattern === QUOTA ? "Check `quota -s`, which also counts files." : "Check `df -h`, and `df -i` for inodes.",
        cached && "Point `HF_HOME`, `TORCH_HOME` and `TMPDIR` at a larger volume.",
        saving &&
          "Keep fewer checkpoints (`save_total_limit`, `save_top_k`), and do not resume from the last: it is truncated.",
      ],
    };
  },
});
