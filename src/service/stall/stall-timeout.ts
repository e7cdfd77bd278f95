/** Node's timers overflow beyond this. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Calls `onSilence` after `timeoutMs` without output, and again each time that the silence has doubled. */
export class StallTimeout {
  private readonly timeoutMs: number;
  private readonly onSilence: (silenceMs: number, isCurrent: () => boolean) => Promise<void>;
  private timer?: NodeJS.Timeout;
  private pendingCall = Promise.resolve();

  /** `onSilence` must not reject. Its `isCurrent` returns false once output has resumed or the run has ended. */
  constructor(timeoutMs: number, onSilence: StallTimeout["onSilence"]) {
    this.timeoutMs = timeoutMs;
    this.onSilence = onSilence;
    this.reset();
  }

  /** Call it for each chunk of output. */
  reset(): void {
    this.scheduleCall(this.timeoutMs, this.timeoutMs);
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.pendingCall;
  }

  private scheduleCall(delayMs: number, silenceMs: number): void {
    clearTimeout(this.timer);
    const isCurrent = (): boolean => this.timer === timer;
    const call = async (): Promise<void> => {
      if (isCurrent()) await this.onSilence(silenceMs, isCurrent);
      if (isCurrent()) this.scheduleCall(silenceMs, 2 * silenceMs);
    };
    const timer = setTimeout(
      () => void (this.pendingCall = this.pendingCall.then(call)),
      Math.min(delayMs, MAX_DELAY_MS),
    );
    this.timer = timer;
  }
}
