const CAPACITY = 200;
const LINES_PER_TOKEN = 100;

/** An immutable token bucket that is refilled by line number instead of time. */
export class TokenBucket {
  private readonly tokenCount: number;
  private readonly lineNumber: number;

  constructor(tokenCount = CAPACITY, lineNumber = 0) {
    this.tokenCount = tokenCount;
    this.lineNumber = lineNumber;
  }

  hasToken(lineNumber: number): boolean {
    return this.getTokenCount(lineNumber) >= 1;
  }

  consumeToken(lineNumber: number): TokenBucket {
    return new TokenBucket(this.getTokenCount(lineNumber) - 1, lineNumber);
  }

  private getTokenCount(lineNumber: number): number {
    return Math.min(CAPACITY, this.tokenCount + (lineNumber - this.lineNumber) / LINES_PER_TOKEN);
  }
}
