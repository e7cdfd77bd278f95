import { Worker } from "node:worker_threads";
import type { Reply, Request } from "./protocol.ts";
import type { Service } from "./service.ts";

type Result<M extends keyof Service> = Awaited<ReturnType<Service[M]>>;

const HEAP_LIMIT_MB = 768;
export const WORKER_TIMEOUT_MS = 15_000;

/** Calls the core in a worker thread, so that no input can block the editor. The first call starts the thread. */
export class WorkerClient {
  private readonly script: string;
  private worker?: Worker;
  private readonly pendingCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private callCount = 0;
  private disposed = false;
  /** Runs only while a call waits. */
  private watchdog?: NodeJS.Timeout;
  private pinged = false;

  constructor(script: string) {
    this.script = script;
  }

  /** Calls reach the thread in order. If it dies or hangs they are rejected, and the next call starts another. */
  call<M extends keyof Service>(method: M, ...args: Parameters<Service[M]>): Promise<Result<M>> {
    return new Promise<unknown>((resolve, reject) => {
      if (this.disposed) throw new Error("Train Doctor has shut down.");
      const request: Request = { id: (this.callCount += 1), method, args };
      this.worker ??= this.start();
      this.worker.postMessage(request);
      this.pendingCalls.set(request.id, { resolve, reject });
      this.watchdog ??= setInterval(() => this.checkAlive(), WORKER_TIMEOUT_MS);
    }) as Promise<Result<M>>;
  }

  dispose(): void {
    this.disposed = true;
    void this.worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(this.script, { resourceLimits: { maxOldGenerationSizeMb: HEAP_LIMIT_MB } });
    let reason: string | undefined;
    worker.on("message", (reply: Reply) => this.receive(reply));
    worker.on("error", (error: Error) => (reason = error.message));
    worker.on("exit", () => {
      this.worker = undefined;
      const error = `The reader thread stopped: ${reason ?? (this.pinged ? "it did not answer" : "it exited")}`;
      for (const id of [...this.pendingCalls.keys()]) this.receive({ id, error });
    });
    return worker;
  }

  /** A thread that waits for a slow disk still answers a ping. One in an infinite loop would block every run. */
  private checkAlive(): void {
    if (this.pinged) return void this.worker?.terminate();
    this.pinged = true;
    this.call("ping").catch(() => undefined);
  }

  private receive({ id, result, error }: Reply): void {
    const caller = this.pendingCalls.get(id);
    this.pendingCalls.delete(id);
    this.pinged = false;
    if (this.pendingCalls.size === 0) {
      clearInterval(this.watchdog);
      this.watchdog = undefined;
    }
    if (error === undefined) caller?.resolve(result);
    else caller?.reject(new Error(error));
  }
}
