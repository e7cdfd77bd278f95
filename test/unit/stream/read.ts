import type { Line } from "../../../src/core/log/stream/line.ts";
import { LineStream } from "../../../src/core/log/stream/line-stream.ts";
import type { Triggers } from "../../../src/core/log/stream/literal-matcher.ts";

export function openStream(triggers?: Triggers) {
  const lines: Line[] = [];
  const stream = new LineStream({
    push: (line) => lines.push(line),
    needsEveryLine: () => false,
    getTriggers: () => triggers,
  });
  return { stream, lines };
}

/** The clean lines of a log that is pushed `size` bytes or characters at a time. */
export function readLines(log: string | Uint8Array, size = log.length, triggers?: Triggers) {
  const { stream, lines } = openStream(triggers);
  for (let index = 0; index < log.length; index += size) stream.push(log.slice(index, index + size));
  stream.end();
  return lines;
}

export const readTexts = (log: string | Uint8Array, size?: number) => readLines(log, size).map(({ text }) => text);

export const TRACEBACK = [
  "Traceback (most recent call last):",
  '  File "/home/dev/projects/segmentation/experiments/baseline-with-a-long-name/train.py", line 31, in <module>',
  "    main()",
  '  File "/home/dev/projects/segmentation/models/head.py", line 12, in forward',
  "    return self.proj(x)",
  "           ^^^^^^^^^^^^",
  "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.65 GiB of which 1.12 GiB is free.",
];
