import { truncateText } from "../../text/text.ts";
import { getBaseName, isAbsolute, normalize } from "../../workspace/paths.ts";
import { findFrame, quoteError } from "../evidence.ts";
import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";

const MISSING = /^FileNotFoundError|\[Errno 2\] |\[WinError [23]\] /;
const MISSING_PARENT = /Parent directory (.{1,400}) does not exist|into a non-existent directory: '(.{1,400})'/;
const IN_TENSORFLOW = /(?<=\s)([^\s;]{1,400}); No such file or directory/;

export const pythonMissingFileRule = defineRule({
  kind: "python.missing-file",
  name: "File not found",
  about:
    "A dataset, config, checkpoint or program does not exist at the given path. A relative path is resolved against the working directory, not the script's directory.",
  priority: -50,
  traits: { isMissingInput: true },
  triggers: [": can't open file "],
  match({ text }): { path?: string; isDirectory?: boolean } | undefined {
    const directory = captureGroups(text, MISSING_PARENT).find(Boolean);
    if (directory) return { path: directory, isDirectory: true };
    if (!MISSING.test(text)) {
      const path = text.includes("NotFoundError: ") ? IN_TENSORFLOW.exec(text)?.[1] : undefined;
      return path === undefined ? undefined : { path };
    }
    return { path: /(?:: |name = |file )b?['"]([^'"\n]{1,400})['"]/.exec(text)?.[1] };
  },
  explain({ path, isDirectory }, context) {
    const program = findFrame(context, /subprocess\.py:\d+ in _execute_child/);
    const writing = isDirectory
      ? quoteError(context)
      : findFrame(context, /open\(.{1,200}, ['"][wa]b?['"]|\.(?:savefig|to_csv|mkdir)\(|(?:torch|np)\.save\(/);
    const relative = path !== undefined && !isAbsolute(path) && !program;
    const shown = path ? `\`${truncateText(path, 200)}\`` : "the path";
    const quote = quoteError(context);
    return {
      title: `${program ? "Program" : isDirectory ? "Output directory" : "File"} not found${path ? `: ${truncateText(getBaseName(normalize(path)), 80)}` : ""}`,
      verdict: program
        ? `The script tried to start ${shown}, which is not on this run's \`PATH\`.`
        : `Nothing exists at ${shown}${relative ? ", relative to the working directory" : ""}.`,
      confidence: "certain",
      causes: [
        program && ["The program is not installed, or its environment is not active.", quote, program],
        writing && ["The parent directory of the output file does not exist.", writing],
        path?.startsWith("~") && ["Python does not expand `~`: use `os.path.expanduser`.", quote],
        relative && ["The working directory is not the one that the relative path assumes.", quote],
        !program && ["The path is from another machine, or the step that creates the file has not run.", quote],
      ],
      advice: [
        writing && "Create the directory first, with `os.makedirs(directory, exist_ok=True)`.",
        relative && "Start from the project's root, or build the path from `Path(__file__).parent`.",
      ],
      remedies: [!program && !IN_TENSORFLOW.test(context.text) && { id: "create-directory", unknownName: path }],
    };
  },
});
