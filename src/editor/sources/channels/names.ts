import picomatch from "picomatch";

/** Channels in which extensions log about themselves. Their stack traces are not the user's. */
const TOOLING = [
  /\b(?:language|server|lsp|client|trace|debugger|extension|telemetry|authentication|linter|formatter|locator)\b/i,
  /^(?:git|jupyter|remote|dev containers|docker|wsl|code spell|copilot|claude|codex|continue|cline|intellicode)/i,
  /^(?:pylance|(?:based)?pyright|jedi|ruff|pylint|flake8|mypy|black|isort|autopep8|eslint|prettier|typescript)\b/i,
  /^python(?: environments| test log| test adapter log)?$/i,
];

/** From the path of an `output:` document. Undefined for the editor's own channels. */
export function parseDocumentName(path: string): string | undefined {
  const plain = /^extension-output-[^#]{1,200}-(?:#|%23)\d+-(.+)$/.exec(path);
  const name = (plain ?? /^[\w-]+\.[\w-]+\.(.+)$/.exec(path))?.[1];
  return name && sanitizeFileName(plain ? name : name.replace(/\.log$/, ""));
}

/** From a file of the extension host's `output_logging` directory. A number before `.log` incidents a rotated one. */
export function parseFileName(file: string): string | undefined {
  return /\.\d\.log$/.test(file) ? undefined : /^\d+-(.+)\.log$/.exec(file)?.[1];
}

export function createChannelFilter(include: string[], exclude: string[]): (name: string) => boolean {
  const createMatcher = (globs: string[]): ((name: string) => boolean) =>
    picomatch(globs.map((glob) => glob.replace(/[/:"<>]/g, "")).filter(Boolean), { nocase: true, dot: true });
  const [isIncluded, isExcluded] = [createMatcher(include), createMatcher(exclude)];
  return (name) => {
    if (name === "Train Doctor" || isExcluded(name)) return false;
    return include.length > 0 ? isIncluded(name) : !TOOLING.some((pattern) => pattern.test(name));
  };
}

/** VS Code omits these characters from a channel's file name. */
function sanitizeFileName(name: string): string {
  return name.replace(/[\\/:*?"<>|]/g, "");
}
