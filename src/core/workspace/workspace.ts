/**
 * The core's only view of files. Paths are absolute and use `/`, also on Windows (`C:/work/train.py`).
 * A path outside `roots`, also through a symbolic link, reads as missing.
 */
export interface Workspace {
  readonly roots: readonly string[];
  /** The code cells of the notebook that ran, in order. `read` takes their paths. */
  readonly cells: readonly Cell[];
  /** One message for each limit that reads have reached. */
  readonly limitWarnings: Set<string>;
  exists(path: string): Promise<boolean>;
  /** Undefined for a file that is missing, binary or too large. */
  read(path: string): Promise<SourceFile | undefined>;
  /** Up to `length` bytes from `offset` of a file of any size. Undefined if `path` is not a readable file. */
  readRange(path: string, offset: number, length: number): Promise<FileRange | undefined>;
  /** Returns an empty array if `directory` is missing. */
  listDirectory(directory: string): Promise<DirectoryEntry[]>;
  /** Every source and configuration file, up to a limit. It walks the roots, so try likely paths first. */
  listFiles(): Promise<readonly string[]>;
}

export interface SourceFile {
  /** With its own line ends, and without a byte order mark. */
  text: string;
  /** False if the file is not valid UTF-8, so that writing `text` back would corrupt it. */
  editable: boolean;
}

export interface FileRange {
  bytes: Uint8Array;
  /** The size of the whole file. */
  size: number;
  /** Milliseconds since the Unix epoch. */
  modifiedAt: number;
}

export interface DirectoryEntry {
  name: string;
  isDirectory: boolean;
}

export interface Cell {
  /** A result of `createCellPath`. */
  path: string;
  notebook: string;
  /** The zero-based index among all cells. */
  index: number;
  executionCount?: number;
  /** This cell's output is what is being diagnosed. */
  ran: boolean;
}
