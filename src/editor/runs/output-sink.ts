import type { StallWatcher } from "../../service/stall/stall-watcher.ts";
import type { ClassifierClient } from "./classifier-client.ts";
import { isError, type OutputSink } from "./model.ts";
import type { RunRecord } from "./records.ts";

const MAX_LIMIT_WARNINGS = 20;

/** A run's main stream and its forks. `finish` is called once the main stream's last incidents are published. */
export function createOutputSink(
  run: RunRecord,
  createClient: () => ClassifierClient,
  finish: () => Promise<void> | void,
  stallWatcher?: StallWatcher,
): OutputSink {
  const createSink = (isFork: boolean): OutputSink => {
    const client = createClient();
    let ending: Promise<void> | undefined;
    return {
      run,
      push: (chunk) => {
        stallWatcher?.push(chunk);
        return client.push(chunk);
      },
      readLogs: async (paths, onProgress = () => true) => {
        const { files, unreadNotes } = await client.readLogs(paths, onProgress);
        if (paths.length > 1) run.logFiles = files;
        for (const note of unreadNotes) addLimitWarning(run, note);
        return unreadNotes;
      },
      addLimitWarning: (message) => addLimitWarning(run, message),
      fork: () => createSink(true),
      end: (exitCode, wasInterrupted) => (ending ??= isFork ? client.end() : endRun(client, exitCode, wasInterrupted)),
    };
  };
  const endRun = async (client: ClassifierClient, exitCode?: number, wasInterrupted?: boolean): Promise<void> => {
    run.wasInterrupted = wasInterrupted;
    stallWatcher?.stop();
    run.endedAt = Date.now();
    run.context = { ...run.context, exitCode };
    // The status is ignored if a fork has already shown a failure, or if it is that of a log viewer.
    const errors = run.allIncidents.filter(isError);
    const isExplained = errors.some(({ stream }) => !client.owns(stream));
    await client.end(isExplained || run.isReplay ? undefined : exitCode);
    await finish();
  };
  return createSink(false);
}

export function addLimitWarning(run: RunRecord, message: string): void {
  if (!run.limitWarnings.includes(message) && run.limitWarnings.length < MAX_LIMIT_WARNINGS)
    run.limitWarnings.push(message);
}
