import { quoteWord } from "../../core/invocation/quote.ts";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import { getBaseName, getDirectoryName, getRelativePath, resolve } from "../../core/workspace/paths.ts";

/** The values of VS Code's `${…}` variables. */
export interface Variables {
  directory?: string;
  file?: string;
}

type Argument = string | { value: string };

/** A shell or process task's execution, as the editor gives it. */
interface TaskExecution {
  commandLine?: string;
  command?: Argument;
  process?: string;
  args?: Argument[];
  options?: { cwd?: string; env?: Record<string, string> };
}

/** Returns a task's command and working directory. VS Code provides them with unexpanded variables. */
export function createTaskContext(execution: TaskExecution, variables: Variables): RunContext {
  const expand = (argument: Argument): string =>
    expandVariables(typeof argument === "string" ? argument : argument.value, variables);
  const { commandLine, command = "", process, args = [], options = {} } = execution;
  const program = process === undefined ? expand(commandLine ?? command) : quoteWord(expand(process));
  const cwd =
    options.cwd === undefined ? variables.directory : resolve(variables.directory ?? "/", expand(options.cwd));
  return { command: [program, ...args.map(expand).map(quoteWord)].join(" "), cwd, env: parseEnvironment(options.env) };
}

/** Returns the command for a launch configuration, whose variables are already expanded. */
export function createDebugContext(configuration: Record<string, unknown>, directory: string | undefined): RunContext {
  const { type, program, module, args, cwd, env } = configuration;
  const context = {
    cwd: typeof cwd === "string" ? resolve(directory ?? "/", cwd) : directory,
    env: parseEnvironment(env),
  };
  const target = typeof module === "string" ? ["-m", module] : typeof program === "string" ? [program] : [];
  if (target.length === 0) return context;
  const isPython = /py/i.test(String(type)) || typeof module === "string" || target[0]?.endsWith(".py");
  const rest = Array.isArray(args) ? args.map(String).map(quoteWord) : typeof args === "string" ? [args] : [];
  return { ...context, command: [...(isPython ? ["python"] : []), ...target.map(quoteWord), ...rest].join(" ") };
}

function expandVariables(text: string, { directory, file }: Variables): string {
  const values: Record<string, string | undefined> = {
    workspaceFolder: directory,
    workspaceRoot: directory,
    cwd: directory,
    file,
    relativeFile: file && directory && getRelativePath([directory], file),
    fileBasename: file && getBaseName(file),
    fileDirname: file && getDirectoryName(file),
    pathSeparator: "/",
    "/": "/",
  };
  return text.replace(/\$\{([^${}]{1,100})\}/g, (match, name: string) => {
    if (/^(?:command|config):python\./.test(name)) return "python";
    return (Object.hasOwn(values, name) ? values[name] : undefined) ?? match;
  });
}

function parseEnvironment(env: unknown): RunContext["env"] {
  if (typeof env !== "object" || env === null) return undefined;
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}
