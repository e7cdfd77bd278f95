import type * as vscode from "vscode";
import type { RunContext } from "../../../core/workspace/analysis-context.ts";
import { readTerminalDevice } from "../../../node/processes.ts";
import type { Host } from "../host.ts";
import { listClients, parseServerOptions } from "./client.ts";
import { ServerReader } from "./server.ts";

const ALTERNATE_SCREEN = "\x1b[?1049h";
const MAX_UNREAD_CHUNK_COUNT = 200;

/** tmux draws only some lines of fast output, so its panes are read from their history instead of the screen. */
export class TmuxSource {
  private readonly host: Host;
  private readonly servers = new Map<string, ServerReader>();

  constructor(host: Host) {
    this.host = host;
  }

  /** Yields the part of `output` that no pane's history provides, which is all of it unless `typed` starts tmux. */
  filterOutput(terminal: vscode.Terminal, typed: RunContext, output: AsyncIterable<string>): AsyncIterable<string> {
    const server = typed.command?.includes("tmux") ? parseServerOptions(typed) : undefined;
    return server ? this.readClient(terminal, server, output) : output;
  }

  private async *readClient(
    terminal: vscode.Terminal,
    server: string[],
    output: AsyncIterable<string>,
  ): AsyncGenerator<string> {
    const attachedAt = Date.now();
    let reader: ServerReader | undefined;
    let device = "";
    let unread: { chunk: string; time: number }[] = [];
    for await (const chunk of output) {
      if (!reader && chunk.includes(ALTERNATE_SCREEN)) {
        const processId = await terminal.processId;
        device = processId === undefined ? "" : await readTerminalDevice(processId).catch(() => "");
        if ((await listClients(server)).has(device)) reader = this.getServerReader(server);
        reader?.clients.set(device, attachedAt);
      }
      if (!reader) {
        yield chunk;
        continue;
      }
      unread.push({ chunk, time: performance.now() });
      const { lastReadTime } = reader;
      unread = unread.filter(({ time }) => time > lastReadTime).slice(-MAX_UNREAD_CHUNK_COUNT);
      void reader.requestRead();
    }
    if (!reader) return;
    await reader.requestRead();
    reader.clients.delete(device);
    const { lastReadTime } = reader;
    const text = unread.flatMap(({ chunk, time }) => (time > lastReadTime ? chunk : [])).join("");
    // The history of a pane is gone once its program exits, so only the screen has its last lines.
    if (text !== "") yield ALTERNATE_SCREEN + text;
  }

  private getServerReader(server: string[]): ServerReader {
    const key = server.join(" ");
    const reader = this.servers.get(key) ?? new ServerReader(this.host, server);
    this.servers.set(key, reader);
    return reader;
  }
}
