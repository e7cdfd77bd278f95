import { addOutput, EMPTY_HISTORY, isStalled } from "./output-history.ts";

const CHECK_INTERVAL_MS = 2000;

interface StallListener {
  onStallChange(isStalled: boolean): void;
  onProgress(): void;
}

/** Reports when a live run stalls and when its output resumes. It has a timer only after the run's first progress. */
export class StallWatcher {
  private readonly listener: StallListener;
  private history = EMPTY_HISTORY;
  private timer?: NodeJS.Timeout;
  private isStalled = false;
  private isStopped = false;

  constructor(listener: StallListener) {
    this.listener = listener;
  }

  push(chunk: string | Uint8Array): void {
    if (this.isStopped) return;
    const { progressCount } = this.history;
    this.history = addOutput(this.history, chunk, performance.now());
    if (this.history.progressCount > progressCount) this.listener.onProgress();
    this.setStalled(false);
    if (this.history.progressCount > 0)
      this.timer ??= setInterval(
        () => this.setStalled(isStalled(this.history, performance.now())),
        CHECK_INTERVAL_MS,
      ).unref();
  }

  stop(): void {
    this.isStopped = true;
    clearInterval(this.timer);
    this.setStalled(false);
  }

  private setStalled(value: boolean): void {
    if (value !== this.isStalled) this.listener.onStallChange((this.isStalled = value));
  }
}
