/** The editor ends a command's stream soon after the command, but never if its terminal was closed. */
const LAST_CHUNK_TIMEOUT_MS = 1000;

/** Passes each chunk to `onChunk` with backpressure, until `output` ends or `exit` resolves. */
export async function drainOutput(
  output: AsyncIterable<string>,
  exit: Promise<unknown>,
  onChunk: (chunk: string) => Promise<void>,
): Promise<void> {
  const chunks = output[Symbol.asyncIterator]();
  let exited = false;
  let startWaiting: (() => void) | undefined;
  // Racing each chunk against `exit` would keep every chunk alive for as long as the command runs.
  void exit.then(() => {
    exited = true;
    startWaiting?.();
  });
  for (;;) {
    let timer: NodeJS.Timeout | undefined;
    const next = await new Promise<IteratorResult<string> | undefined>((resolve, reject) => {
      startWaiting = () => (timer = setTimeout(() => resolve(undefined), LAST_CHUNK_TIMEOUT_MS));
      if (exited) startWaiting();
      chunks.next().then(resolve, reject);
    });
    clearTimeout(timer);
    startWaiting = undefined;
    if (!next || next.done) return;
    await onChunk(next.value);
  }
}

/** Returns false if `text` is only VS Code's own shell integration codes and " * " notes around a task. */
export function containsOutput(text: string): boolean {
  const shown = text.replace(/\x1b\][^\x07\x1b]{0,1000}\x07|\x1b\[[\d;?]{0,32}[a-z]/gi, "");
  return shown.split("\n").some((line) => line.trim() !== "" && !line.trim().startsWith("* "));
}
