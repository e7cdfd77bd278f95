import type { LogExcerpt } from "../../log/stream/line.ts";
import { quoteError } from "../evidence.ts";
import type { MatchContext } from "../rule.ts";

interface FatalSignal {
  /** Such as `SIGSEGV`. Windows status codes map to the equivalent signal. */
  name: string;
  quote: LogExcerpt;
}

/** Returns the signal that terminated a process, as reported by a shell, a launcher, a scheduler or Python. */
export function findFatalSignal(context: MatchContext): FatalSignal | undefined {
  // torchrun lists the ranks that it stopped itself first, and the rank that failed last.
  const text = context.text.slice(Math.max(0, context.text.indexOf("Root Cause (first observed")));
  for (const pattern of SIGNAL_PATTERNS) {
    const name = SIGNALS.get(pattern.exec(text)?.[1] ?? "");
    if (name) return { name, quote: quoteError(context, pattern) };
  }
  return undefined;
}

/** Returns the trigger literals for the signals in `names`. */
export function getSignalTriggers(...names: string[]): string[] {
  const spellings = [...SIGNALS].filter(([, name]) => names.includes(name)).map(([spelling]) => spelling);
  return spellings.flatMap((spelling) => {
    if (/^-\d{1,2}$/.test(spelling)) return ["code: ", "code  : ", "code = ", "code "].map((lead) => lead + spelling);
    if (/^\d{3}$/.test(spelling)) return ["code ", "code: ", "status "].map((lead) => lead + spelling);
    return /^\d{1,2}$/.test(spelling) ? [`signal ${spelling}`] : [spelling];
  });
}

const TABLE: [name: string, number: number, ...spellings: string[]][] = [
  ["SIGHUP", 1, "Hangup"],
  ["SIGINT", 2, "3221225786", "-1073741510"],
  ["SIGILL", 4, "Illegal instruction", "illegal hardware instruction", "3221225501", "-1073741795"],
  ["SIGABRT", 6, "Aborted", "Abort trap", "abort  ", "3221226505", "-1073740791", "3221226356", "-1073740940"],
  ["SIGBUS", 7, "Bus error", "bus error"],
  ["SIGFPE", 8, "Floating point exception", "Floating-point exception", "floating-point exception"],
  ["SIGKILL", 9, "Killed", "killed", "已杀死", "Getötet", "Processus arrêté", "強制終了"],
  ["SIGSEGV", 11, "Segmentation fault", "segmentation fault", "access violation", "3221225477", "-1073741819"],
  ["SIGSEGV", 11, "段错误", "Speicherzugriffsfehler", "Erreur de segmentation"],
  ["SIGSEGV", 11, "stack overflow", "3221225725", "-1073741571"],
  ["SIGTERM", 15, "Terminated"],
];

// Python and launchers print a signal as -N, and shells as 128 + N.
const SIGNALS = new Map(
  TABLE.flatMap(([name, number, ...spellings]) =>
    [name, `${number}`, `-${number}`, `${128 + number}`, ...spellings].map((spelling) => [spelling, name] as const),
  ),
);

const DESCRIPTIONS = TABLE.flatMap(([, , ...spellings]) => spellings.filter((text) => /^\p{L}/u.test(text))).join("|");

const SIGNAL_PATTERNS = [
  /(?:exit ?code|return ?code|exit status|(?:exited|terminated) with code)(?: {0,4}[:=])? (-\d{1,10}|\d{3,10})\b/i,
  /(?:terminated (?:with|by) signal |died with <Signals\.|interrupted by signal \d{1,2}: ?|Signal \d{1,2} \()(SIG[A-Z]{3,4})/,
  /\*\*\* (SIG[A-Z]{3,4}) .{0,20}received/,
  /(?:got signal: |exited on signal |Command terminated by signal |^signal (?=\d{1,2} \([A-Z])|died from signal |Caught signal (?=\d{1,2} \())(\d{1,2})\b/,
  /Received (?:Signals\.)?(SIG[A-Z]{3,4}|\d{1,2}) death signal/,
  ...[
    String.raw`(?:killed by signal|Fatal Python error|Windows fatal exception|EXIT STRING|tasks? [\d,-]{1,200}): (${DESCRIPTIONS})`,
    String.raw`Unexpected (${DESCRIPTIONS}) encountered in worker`,
    // A shell's report: alone, straight after other output, or with the script's line and the process id.
    String.raw`(?:^|[\]%.\d])(?![a-z])(${DESCRIPTIONS})(?:: \d{1,2})?(?: \([^()]{1,30}\))? {0,200}$`,
    String.raw`(?:(?:line|Zeile|ligne|行) \d{1,6}(?: ?:|：) {0,8}\d{1,8}|zsh:|\[\d{1,3}\][ +-]{1,8}\d{0,8}) {1,4}(${DESCRIPTIONS})`,
    String.raw`(${DESCRIPTIONS}) \(core dumped\)`,
  ].map((source) => new RegExp(source)),
];
