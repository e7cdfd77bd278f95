import { constants, openSync } from "node:fs";
import { startInputRelay } from "./input-relay.ts";
import { allocateStruct, callIoctl, callLibc, callLibcChecked, getSlavePath } from "./libc.ts";

const RESIZE_SIGNALS = ["SIGWINCH", "SIGCONT"] as const;
const TCSANOW = 0;
/** The `OPOST` bit is in the first byte of `c_oflag`, which follows one `tcflag_t` in `termios`. */
const OUTPUT_FLAGS_OFFSET = process.platform === "darwin" ? 8 : 4;
const OPOST = 1;

/** A pseudoterminal with the size and attributes of the real terminal at `descriptor`. The caller closes both ends. */
export class Pseudoterminal {
  readonly master: number;
  readonly slave: number;
  private readonly descriptor: number;
  private readonly initialAttributes = allocateStruct();
  private attributes = this.initialAttributes;
  private inputRelay: NodeJS.Timeout | undefined;

  constructor(descriptor: number) {
    this.descriptor = descriptor;
    const { O_RDWR, O_NOCTTY, O_NONBLOCK } = constants;
    this.master = openSync("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK);
    callLibcChecked("grantpt", this.master);
    callLibcChecked("unlockpt", this.master);
    this.slave = openSync(getSlavePath(this.master), O_RDWR | O_NOCTTY);
    // The real terminal translates line endings, so this one must not.
    callLibcChecked("tcgetattr", descriptor, this.attributes);
    callLibcChecked("tcsetattr", this.slave, TCSANOW, setOutputProcessing(this.attributes, false));
    callLibcChecked("tcgetattr", this.master, this.attributes);
    this.copyWindowSize();
    for (const signal of RESIZE_SIGNALS) process.on(signal, this.handleResize);
  }

  /** Applies changed attributes to the real terminal. curses and pagers set the input mode through an output stream. */
  copyAttributes(): void {
    const attributes = allocateStruct();
    if (callLibc("tcgetattr", this.master, attributes) < 0 || attributes.equals(this.attributes)) return;
    this.attributes = attributes;
    callLibc("tcsetattr", this.descriptor, TCSANOW, setOutputProcessing(attributes, true));
    clearInterval(this.inputRelay);
    if (!attributes.equals(this.initialAttributes)) this.inputRelay = startInputRelay(this.master);
  }

  disconnect(): void {
    this.copyAttributes();
    clearInterval(this.inputRelay);
    for (const signal of RESIZE_SIGNALS) process.off(signal, this.handleResize);
  }

  /** The command may have handled the terminal's own SIGWINCH before the size was copied, so the group gets another. */
  private readonly handleResize = (): void => {
    if (this.copyWindowSize()) process.kill(0, "SIGWINCH");
  };

  /** Returns whether the size changed. */
  private copyWindowSize(): boolean {
    const [current, previous] = [allocateStruct(), allocateStruct()];
    callIoctl(this.master, "TIOCGWINSZ", previous);
    if (callIoctl(this.descriptor, "TIOCGWINSZ", current) < 0 || current.equals(previous)) return false;
    return callIoctl(this.master, "TIOCSWINSZ", current) === 0;
  }
}

function setOutputProcessing(attributes: Buffer, isEnabled: boolean): Buffer {
  const copy = Buffer.from(attributes);
  copy[OUTPUT_FLAGS_OFFSET] = (attributes.readUInt8(OUTPUT_FLAGS_OFFSET) & ~OPOST) | (isEnabled ? OPOST : 0);
  return copy;
}
