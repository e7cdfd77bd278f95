const MAX_BUFFER_LENGTH = 16 * 1024;

/**
 * Joins a process's stdout and stderr, which a debugger cuts at arbitrary points, without putting text of one in the
 * middle of a line of the other. Only stdout ever waits, since failures come on stderr.
 */
export class Interleaver {
  private buffer = "";
  private errorLineOpen = false;

  /** Returns the text that can be forwarded now. */
  add(text: string, isStdout: boolean): string {
    if (isStdout) this.buffer += text;
    else if (text !== "") this.errorLineOpen = !text.endsWith("\n");
    const completeLength = this.errorLineOpen ? 0 : this.buffer.lastIndexOf("\n") + 1;
    return (
      (isStdout ? "" : text) +
      this.take(this.buffer.length - completeLength > MAX_BUFFER_LENGTH ? this.buffer.length : completeLength)
    );
  }

  flush(): string {
    return this.take(this.buffer.length);
  }

  private take(length: number): string {
    const text = this.buffer.slice(0, length);
    this.buffer = this.buffer.slice(length);
    if (text === "" || !this.errorLineOpen) return text;
    this.errorLineOpen = false;
    return `\n${text}`;
  }
}
