import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { getProgramName, stripWrappers } from "../../../core/invocation/programs.ts";
import { getTokenText, splitCommands } from "../../../core/syntax/shell-tokens.ts";
import type { RunContext } from "../../../core/workspace/analysis-context.ts";
import { resolve } from "../../../core/workspace/paths.ts";
import { expandHome } from "../named-logs.ts";

const HISTORY_ROW_COUNT = 2000;
const TIMEOUT_MS = 5000;
const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
const SEPARATOR = "|:|";
const PANE_FORMATS = {
  id: "#{pane_id}",
  processId: "#{pane_pid}",
  sessionId: "#{session_id}",
  sessionCreated: "#{session_created}",
  height: "#{pane_height}",
  cursorColumn: "#{cursor_x}",
  isAlternateScreen: "#{alternate_on}",
  /** Changes when a line is added. */
  revision: "#{history_size},#{history_bytes},#{cursor_y},#{cursor_x},#{window_activity}",
  program: "#{pane_current_command}",
  directory: "#{pane_current_path}",
  startCommand: "#{pane_start_command}",
};

export type PaneInfo = Record<keyof typeof PANE_FORMATS, string>;

/** Returns the options that select the server of the tmux command in `command`, or undefined if there is none. */
export function parseServerOptions({ command = "", cwd = "/" }: RunContext): string[] | undefined {
  for (const { tokens } of splitCommands(command).toReversed()) {
    const words = stripWrappers(tokens.map((token) => ({ text: getTokenText(command, token) })));
    const [program = "", ...args] = words.map(({ text }) => text);
    if (getProgramName(program) !== "tmux") continue;
    for (let index = 0; args[index]?.startsWith("-"); index += 1) {
      const [, flag, attached] = /^-[2CDlNuv]*([cfLST])(.*)$/s.exec(args[index] ?? "") ?? [];
      const value = attached === "" ? (args[(index += 1)] ?? "") : (attached ?? "");
      if (flag === "L") return ["-L", value];
      if (flag === "S") return ["-S", resolve(cwd, expandHome(value))];
    }
    return [];
  }
  return undefined;
}

/** Returns the session id of each client, by its terminal device. */
export async function listClients(server: string[]): Promise<Map<string, string>> {
  const rows = await queryServer(server, ["list-clients", "-F", `#{client_tty}${SEPARATOR}#{session_id}`]);
  return new Map(rows.map((row) => row.split(SEPARATOR) as [string, string]));
}

export async function listPanes(server: string[]): Promise<PaneInfo[]> {
  const rows = await queryServer(server, ["list-panes", "-a", "-F", Object.values(PANE_FORMATS).join(SEPARATOR)]);
  return rows.map((row) => {
    const values = row.split(SEPARATOR);
    return Object.fromEntries(Object.keys(PANE_FORMATS).map((name, index) => [name, values[index] ?? ""])) as PaneInfo;
  });
}

/** Returns the unwrapped lines above the line of the cursor, or undefined if pane `id` is gone. */
export async function capturePane(server: string[], id: string): Promise<string[] | undefined> {
  const capture = ["capture-pane", "-p", "-J", "-t", id, "-S", `-${HISTORY_ROW_COUNT}`];
  // One request is atomic, so the cursor position belongs to the captured text.
  const cursor = ["display-message", "-p", "-t", id, "#{pane_height} #{cursor_y}"];
  const lines = (await queryServer(server, [...capture, ";", ...cursor])).map((line) => line.trimEnd());
  const position = lines.pop();
  if (position === undefined) return undefined;
  const [height = 0, cursorRow = 0] = position.split(" ").map(Number);
  return lines.slice(0, cursorRow - height);
}

/** Returns no lines if the server is not running. */
async function queryServer(server: string[], args: string[]): Promise<string[]> {
  const options = { cwd: homedir(), timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const { stdout } = await promisify(execFile)("tmux", ["-u", ...server, ...args], options).catch(() => ({
    stdout: "",
  }));
  return stdout.split("\n").slice(0, -1);
}
