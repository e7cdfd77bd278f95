import { createHash } from "node:crypto";
import { mkdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import path from "node:path";

/** Increment it when the schema changes, and keep reading the older format. See docs/storage.md. */
const FORMAT = 1;
const MAX_BYTES = 4 * 1024 * 1024;
const SAVE_DELAY_MS = 500;

/** One JSON file of workspace storage. Its checksum replaces the validation of each field. */
export class StoredFile<T> {
  private readonly file: string | undefined;
  private readonly warn: (message: string) => void;
  private produce?: () => T | Promise<T>;
  private timer?: NodeJS.Timeout;
  private writing = Promise.resolve();

  /** `file` is undefined in a window with no workspace, where nothing is kept. */
  constructor(file: string | undefined, warn: (message: string) => void) {
    this.file = file;
    this.warn = warn;
  }

  /** Undefined for data that is missing, damaged or from a newer version. */
  async load(): Promise<T | undefined> {
    const size = this.file && (await stat(this.file).catch(() => undefined))?.size;
    if (this.file === undefined || size === undefined) return undefined;
    try {
      if (Number(size) > MAX_BYTES) throw new Error("it is too large");
      const { format, checksum, data } = JSON.parse(await readFile(this.file, "utf8")) as Record<string, unknown>;
      if (format !== FORMAT) throw new Error(`its format is ${JSON.stringify(format)}, not ${FORMAT}`);
      if (checksum !== computeChecksum(JSON.stringify(data))) throw new Error("it is damaged");
      return data as T;
    } catch (error) {
      this.warn(`Ignored ${this.file}: ${(error as Error).message}.`);
      return undefined;
    }
  }

  /** Debounces, so that a burst of changes is one write. */
  save(produce: () => T | Promise<T>): void {
    if (this.file === undefined) return;
    this.produce = produce;
    this.timer ??= setTimeout(() => void this.flush(), SAVE_DELAY_MS);
  }

  flush(): Promise<void> {
    const { file, produce } = this;
    clearTimeout(this.timer);
    this.timer = this.produce = undefined;
    if (file === undefined || !produce) return this.writing;
    this.writing = this.writing
      .then(async () => {
        const data = JSON.stringify(await produce());
        await writeAtomically(file, `{"format":${FORMAT},"checksum":"${computeChecksum(data)}","data":${data}}`);
      })
      .catch((error: Error) => this.warn(`Could not save ${file}: ${error.message}`));
    return this.writing;
  }
}

async function writeAtomically(file: string, text: string): Promise<void> {
  const temporaryPath = `${file}.${process.pid}.part`;
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(temporaryPath, text, { mode: 0o600 });
  await rename(temporaryPath, file);
}

function computeChecksum(json: string): string {
  return createHash("sha256").update(json).digest("hex").slice(0, 16);
}
