import * as vscode from "vscode";
import { toPath } from "../common/documents.ts";
import { isSourceEnabled } from "../common/settings.ts";
import type { OutputSink } from "../runs/model.ts";
import { logRejection, type Host } from "./host.ts";
import { Interleaver } from "./interleave.ts";
import { createDebugContext } from "./launch-context.ts";
import { ScrollbackPrompt } from "./scrollback-prompt.ts";

interface Session {
  sink: Promise<OutputSink>;
  text: Interleaver;
  exitCode?: number;
}

/** The Debug Console of any kind of debugger. The sessions of subprocesses belong to their parent's run. */
export class DebugSource {
  private readonly host: Host;
  private readonly sessions = new Map<string, Session>();
  private readonly prompt: ScrollbackPrompt;

  constructor(host: Host) {
    this.host = host;
    this.prompt = new ScrollbackPrompt(host);
  }

  async handleStart(session: vscode.DebugSession): Promise<void> {
    if (!isSourceEnabled("debugger") || this.findRootSession(session.parentSession)) return;
    // A restart keeps the session's id.
    const ending = this.handleEnd(session);
    const sink = ending.then(() => this.start(session));
    this.sessions.set(session.id, { sink, text: new Interleaver() });
    await sink;
  }

  async handleEvent(from: vscode.DebugSession, message: object): Promise<void> {
    const { event, body } = message as { event?: unknown; body?: Record<string, unknown> };
    const session = this.findRootSession(from);
    if (!session || !body) return;
    const { category, output, exitCode } = body;
    if (event === "exited" && !from.parentSession && typeof exitCode === "number") session.exitCode = exitCode;
    if (event !== "output" || typeof output !== "string" || category === "telemetry" || !isSourceEnabled("debugger"))
      return;
    const text = session.text.add(output, category === "stdout");
    if (text !== "") await (await session.sink).push(text);
  }

  async handleEnd({ id, name, configuration }: vscode.DebugSession): Promise<void> {
    const session = this.sessions.get(id);
    this.sessions.delete(id);
    if (!session) return;
    const sink = await session.sink;
    void sink.push(session.text.flush());
    await sink.end(session.exitCode);
    const { runs } = await this.host.getServices();
    const isUncaptured = configuration.console === "integratedTerminal" && !configuration.redirectOutput;
    if (!session.exitCode || !isUncaptured || runs.findFirstIncident(sink.run) || !sink.run.script?.endsWith(".py"))
      return;
    // In a remote window the debugger's terminal never gets shell integration.
    const terminal = vscode.window.terminals.findLast(({ creationOptions }) =>
      /debug/i.test(creationOptions.name ?? ""),
    );
    if (terminal && !terminal.shellIntegration)
      logRejection(this.host, "a debug session", this.prompt.promptAfterFailure("debug session", name, terminal));
  }

  private findRootSession(session: vscode.DebugSession | undefined): Session | undefined {
    return session && (this.sessions.get(session.id) ?? this.findRootSession(session.parentSession));
  }

  private async start({ name, configuration, workspaceFolder }: vscode.DebugSession): Promise<OutputSink> {
    const context = createDebugContext(configuration, workspaceFolder && toPath(workspaceFolder.uri));
    const services = await this.host.getServices();
    const { script, isTraining } = await services.inspect(context);
    return services.runs.startRun({ source: "debugger", label: name, context, script, isTraining });
  }
}
