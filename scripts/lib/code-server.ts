import { spawn, type ChildProcessByStdio } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Readable } from "node:stream";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { runOrExit } from "./shell.ts";
import { ensureChromium, ensureCodeServer } from "./tools.ts";

interface ServerOptions {
  version: string;
  directory: string;
  settings?: object;
  env?: NodeJS.ProcessEnv;
  vsix?: string;
  password?: string;
  trust?: boolean;
}

/**
 * Starts code-server on a free loopback port, with all its state under `directory`.
 * Without a `password` it has no login, which is only for throw-away test runs.
 */
export async function startCodeServer({
  version,
  directory,
  settings = {},
  env = {},
  vsix,
  password,
  trust = false,
}: ServerOptions): Promise<{ address: string; stop: () => Promise<void> }> {
  const bin = path.join(ensureCodeServer(version), "bin");
  const program = path.join(bin, "code-server");
  const pathArguments = prepareServerDirectory(directory, settings, password);
  const base = { ...process.env, ...env };
  // Inside another VS Code's terminal these would hand the command to that editor.
  for (const name of Object.keys(base)) if (name.startsWith("VSCODE_")) delete base[name];
  const options = { env: { ...base, PATH: bin + path.delimiter + base.PATH, EXTENSIONS_GALLERY: "{}" } };
  if (vsix)
    runOrExit(program, [...pathArguments, "--install-extension", vsix, "--force"], { ...options, stdio: "pipe" });
  const flags = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  flags.push("--session-socket", path.join(directory, "ipc.sock"), ...(trust ? [] : ["--disable-workspace-trust"]));
  const child = spawn(program, [...pathArguments, ...flags], {
    ...options,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  const kill = () => killProcessGroup(Number(child.pid));
  process.once("exit", kill);
  const address = await waitForAddress(child);
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await exited;
  };
  return { address, stop };
}

/** Returns the URL of a window on `workspace`. `payload` holds VS Code's extension development paths. */
export function getWindowUrl(address: string, workspace: string, payload: Record<string, string> = {}): string {
  const entries = Object.entries(payload).map(([key, file]) => [key, `vscode-remote://${address}${file}`]);
  const query = new URLSearchParams({ [workspace.endsWith(".code-workspace") ? "workspace" : "folder"]: workspace });
  if (entries.length > 0) query.set("payload", JSON.stringify(entries));
  return `http://${address}/?${query.toString().replaceAll("+", "%20")}`;
}

export async function openBrowser(
  contextOptions: BrowserContextOptions = {},
): Promise<{ browser: Browser; page: Page }> {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch({
    executablePath: ensureChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...contextOptions,
  });
  return { browser, page: await context.newPage() };
}

export function writeSettings(userData: string, settings: object): void {
  mkdirSync(path.join(userData, "User"), { recursive: true });
  writeFileSync(path.join(userData, "User/settings.json"), JSON.stringify(settings, null, 2));
}

function prepareServerDirectory(directory: string, settings: object, password?: string): string[] {
  const [data, config] = [path.join(directory, "data"), path.join(directory, "config.yaml")];
  writeSettings(data, settings);
  writeFileSync(config, password ? `auth: password\npassword: "${password}"\n` : "auth: none\n", { mode: 0o600 });
  return ["--user-data-dir", data, "--extensions-dir", path.join(directory, "extensions"), "--config", config];
}

function waitForAddress(child: ChildProcessByStdio<null, Readable, Readable>): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = "";
    const onOutput = (chunk: Buffer): void => {
      output = (output + chunk).slice(-4000);
      const address = /listening on http:\/\/(127\.0\.0\.1:\d+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on("data", onOutput);
    child.stderr.on("data", onOutput);
    child.once("exit", () => reject(new Error(`code-server stopped:\n${output}`)));
  });
}

function killProcessGroup(pid: number): void {
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // The process group has already exited.
  }
}
