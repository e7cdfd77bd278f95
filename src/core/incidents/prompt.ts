import type { Line } from "../log/stream/line.ts";

const PROGRAMS = [
  "python",
  "torchrun",
  "accelerate ",
  "deepspeed ",
  "bash ",
  "sh ",
  "./",
  "srun ",
  "uv run",
  "conda run",
  "mpirun ",
  "CUDA_VISIBLE",
  "time ",
  "nohup ",
];
const PROMPT_SYMBOLS = ["$", "#", "%", ">", "❯"];

export const PROMPT_TRIGGERS = [
  ...PROMPT_SYMBOLS.flatMap((symbol) => PROGRAMS.map((program) => `${symbol} ${program}`)),
  ">python",
  "&& python",
  "; python",
  "do python",
  "➜ ",
  "\ue0b0 ",
  "[Running] ",
];

// bash and zsh as `user@host:dir$`, PowerShell and cmd as a path, simpler prompts, and the Code Runner extension.
const PROMPT =
  /^(?:\([^()]{1,60}\) ){0,3}(?:\[?[\w.-]{1,60}@[\w.-]{1,80}[: ][^$#%]{0,200}[$#%]|(?:PS )?(?:[A-Z]:\\|\/)[^<>]{0,200}>|[\w.-]{0,60}(?::[^\s$#]{1,200})?(?:\$|❯)|[~/]\S{0,200} ?[$#%❯]|(?:ba)?sh-\d\.\d#|\[Running\]) ?(?=\S)/;
/** oh-my-zsh's default theme, and the themes that end in a powerline arrow. */
const THEMED_PROMPT =
  /^(?:\([^()]{1,60}\) ){0,3}(?:➜ {1,2}\S{1,200} (?:git:\([^()]{1,200}\) (?:✗ )?)?|[^\ue0b0]{1,200}(?:\ue0b0[^\ue0b0]{1,200}){0,5}\ue0b0 )/;
const PROGRAM =
  /^(?:(?:\w{1,60}=\S{0,200}|time|nohup|env|do) ){0,8}(?:python[\d.]{0,5}(?:\.exe)? |torchrun |accelerate launch|deepspeed |(?:ba)?sh \S|\.\/\S|srun |uv run|conda run|mpirun )/;
/** A command that may precede the program on its line. */
const SETUP = /^(?:(?:cd|for|source|export|conda|mkdir) |clear\b|\w{1,60}=)/;
const MAX_PROMPT_LENGTH = 300;

/** Returns the command if the line is a shell prompt that starts a program. */
export function parsePromptCommand({ text }: Pick<Line, "text">): string | undefined {
  const prompt = (THEMED_PROMPT.exec(text) ?? PROMPT.exec(text))?.[0];
  const command = prompt === undefined ? "" : text.slice(prompt.length).trim();
  return startsProgram(command) ? command : undefined;
}

/** Returns the command that starts a program in `text`, which is known to be a command line after any prompt. */
export function findProgramCommand(text: string): string | undefined {
  const known = parsePromptCommand({ text });
  if (known !== undefined || PROMPT.test(text) || THEMED_PROMPT.test(text)) return known;
  const wordStarts = [...text.slice(0, MAX_PROMPT_LENGTH).matchAll(/(?<!\S)\S/g)];
  return wordStarts.map(({ index }) => text.slice(index)).find(startsProgram);
}

function startsProgram(command: string): boolean {
  const steps = SETUP.test(command) ? command.split(/&&|;/) : [command];
  return steps.some((step) => PROGRAM.test(step.trimStart()));
}
