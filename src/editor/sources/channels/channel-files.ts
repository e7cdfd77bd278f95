import type { FSWatcher } from "node:fs";
import path from "node:path";
import { listDirectory, watchDirectory } from "../../common/directory.ts";

/**
 * The extension host keeps the text of every plain output channel in `output_logging_<time>/<number>-<name>.log`.
 * That layout is not documented, so its absence is not reported. These directories are always local, so events
 * are enough and nothing polls.
 */
export class ChannelFiles {
  private readonly hostLogs: string;
  private readonly onChange: (file: string) => void;
  private readonly watchers = new Map<string, FSWatcher>();
  private disposed = false;

  constructor(hostLogs: string, onChange: (file: string) => void) {
    this.hostLogs = hostLogs;
    this.onChange = onChange;
  }

  /** Reports each file that is there now, and from then on each that changes. */
  async refresh(): Promise<void> {
    this.watch(this.hostLogs, (name) => isChannelDirectory(name) && void this.refresh());
    for (const name of (await listDirectory(this.hostLogs)).filter(isChannelDirectory)) {
      const directory = path.join(this.hostLogs, name);
      this.watch(directory, (file) => this.onChange(path.join(directory, file)));
      for (const file of await listDirectory(directory)) if (!this.disposed) this.onChange(path.join(directory, file));
    }
  }

  dispose(): void {
    this.disposed = true;
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private watch(directory: string, onChange: (name: string) => void): void {
    if (this.disposed || this.watchers.has(directory)) return;
    const watcher = watchDirectory(directory, onChange);
    // Without a watcher, a file is read only when the document of its channel changes.
    if (watcher) this.watchers.set(directory, watcher);
  }
}

function isChannelDirectory(name: string): boolean {
  return name.startsWith("output_logging_");
}
