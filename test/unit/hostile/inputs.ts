const MB = 1024 * 1024;
const FRAME = '  File "/srv/lib/loop.py", line 7, in again\n    again()\n';
const HEADER = "Traceback (most recent call last):\n";

/** The real failure that follows each input. */
export const FAILURE = `${HEADER}  File "/work/train.py", line 31, in <module>
    loss = model(batch)
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.65 GiB of which 1.12 GiB is free.
`;

interface HostileInput {
  /** At a scale of 1, the size that the limits are stated for. */
  chunks(scale: number): Iterable<string>;
  /** What the result must say was dropped. */
  dropped?: RegExp;
}

/** Text made to exhaust time or memory. */
export const HOSTILE: Record<string, HostileInput> = {
  "a 100 MB line": { chunks: (scale) => repeat("0.1234, ", 100 * MB * scale), dropped: /line longer/ },
  "a 100 MB line of triggers": {
    chunks: (scale) => repeat('no Error: nan File " Killed ', 100 * MB * scale),
    dropped: /line longer/,
  },
  "redraws with no newline": {
    chunks: (scale) => repeat("\r 41%|████      | 41/100 [00:12<00:17, 3.3it/s, loss=0.31]", 100 * MB * scale),
  },
  "an escape that never ends": {
    chunks: (scale) => join(["\x1b]0;"], repeat("title ", 100 * MB * scale)),
    dropped: /escape never ended/,
  },
  "an escape with endless parameters": {
    chunks: (scale) => join(["\x1b["], repeat("1;", 100 * MB * scale), [" "]),
    dropped: /escape never ended/,
  },
  "a traceback that never ends": {
    chunks: (scale) => join([HEADER], repeat(FRAME, 100 * MB * scale)),
    dropped: /frames/,
  },
  "a message that never ends": {
    chunks: (scale) => join([HEADER, FRAME, "ValueError: bad\n"], repeat("\tand another thing\n", 100 * MB * scale)),
  },
  "a million headers": { chunks: (scale) => repeat(HEADER, 1e6 * scale * HEADER.length) },
  "a million headers, each after other words": {
    chunks: (scale) => generateLines(1e6 * scale, (index) => `${index.toString(36)}: ${HEADER}`),
  },
  "20,000 ranks": {
    chunks: () => join(...[HEADER, '  File "/srv/lib/a.py", line 1, in f\n'].map(repeatPerRank)),
    dropped: /./,
  },
  "blank lines": { chunks: (scale) => repeat(" \r\n", 100 * MB * scale) },
  "NUL bytes": { chunks: (scale) => repeat("\0", 100 * MB * scale) },
  "a screen that is repainted without end": {
    chunks: (scale) =>
      join(
        ["\x1b[?1049h\x1b[1;50r"],
        generateLines(1e5 * scale, (index) => `\x1b[H${index}\x1b[999999999S\x1b[49;999999H${index}\x1b[999999999@`),
        ["\x1b[?1049l"],
      ),
  },
};

function repeatPerRank(line: string) {
  return generateLines(20_000, (rank) => `[rank${rank}]: ${line}`);
}

function* repeat(text: string, length: number) {
  const chunk = text.repeat(Math.ceil(32_768 / text.length));
  for (let generatedLength = 0; generatedLength < length; generatedLength += chunk.length) yield chunk;
}

function* generateLines(total: number, text: (index: number) => string) {
  for (let from = 0; from < total; from += 500)
    yield Array.from({ length: 500 }, (_, offset) => text(from + offset)).join("");
}

function* join(...parts: Iterable<string>[]) {
  for (const part of parts) yield* part;
}
