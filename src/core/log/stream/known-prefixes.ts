/** A matched line prefix. */
export interface Prefix {
  length: number;
  /** The part that names a process. Empty for a prefix such as a timestamp. */
  processKey: string;
  rank?: number;
}

interface PrefixFormat {
  /** The characters that it can start with. */
  starts: string;
  /** Group 1 is the process key and group 2 the rank. It must not consume the text's indentation. */
  pattern: RegExp;
}

const DIGITS = "0123456789";
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** Unambiguous prefix formats. Any other prefix is learned from repetition. */
const FORMATS: PrefixFormat[] = [
  // PyTorch's own, and torchrun's --tee with any role name.
  { starts: "[", pattern: /^\[(rank(\d{1,6}))\]: ?/ },
  { starts: "[", pattern: /^\[([a-z_]{1,32}(\d{1,6}))\]:/ },
  // mpirun --tag-output.
  { starts: "[", pattern: /^\[([\w.@-]{1,80},(\d{1,6}))\] ?<std(?:err|out)>:/ },
  // The same on SageMaker.
  { starts: "[", pattern: /^\[\d{1,6},(mpirank:(\d{1,6})),[\w.-]{1,80}\]<std(?:err|out)>:/ },
  // srun --label, but not a numbered step or a table row.
  { starts: ` ${DIGITS}`, pattern: /^ {0,3}((\d{1,5})):(?: (?!\d{1,9}[ .,x]|(?:\w{1,9}[ _])?[Ll]oss[ :=])|$)/ },
  // Ray and vLLM.
  { starts: "(", pattern: /^\(((?:[^()]{1,80} )?pid=\d{1,8}(?:, ip=[\d.]{7,15})?)\)(?: |$)/ },
  // docker compose.
  { starts: LETTERS, pattern: /^([a-z][\w.-]{0,62}[-_]\d{1,4}) {1,40}\|(?: |$)/ },
  // Timestamps. One that a logger's separator follows is left, to be recognised with the rest of its header.
  {
    starts: "12",
    pattern:
      /^\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?:?(?:[ \t](?![|-] .*[^|]$)|$)/,
  },
  {
    starts: "[",
    pattern: /^\[(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\](?: |$)/,
  },
];

const FORMATS_BY_FIRST_CHARACTER = Array.from({ length: 128 }, (_, code) =>
  FORMATS.filter(({ starts }) => starts.includes(String.fromCharCode(code))),
);

const RANK_PREFIX = /\[(?:rank|default)\d{1,6}\]:|\[\d{1,6},[\w:,.-]{1,99}\]<std(?:err|out)>:/;

export function matchKnownPrefix(text: string): Prefix | undefined {
  for (const { pattern } of FORMATS_BY_FIRST_CHARACTER[text.charCodeAt(0)] ?? []) {
    const match = pattern.exec(text);
    if (match)
      return { length: match[0].length, processKey: match[1] ?? "", rank: match[2] ? Number(match[2]) : undefined };
  }
  return undefined;
}

/** Returns the offset of a rank prefix anywhere in `text`, or -1. */
export function findInnerRankPrefix(text: string): number {
  return text.includes("[") ? text.search(RANK_PREFIX) : -1;
}
