import { open, readFile, realpath, stat } from "node:fs/promises";
import { normalize, findRoot } from "../core/workspace/paths.ts";
import type { Cell, FileRange, DirectoryEntry, SourceFile, Workspace } from "../core/workspace/workspace.ts";
import { readDirectory } from "./read-directory.ts";
import { decodeSource } from "./source-text.ts";
import { listSourceFiles, type Listing } from "./list-source-files.ts";

const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
const LISTING_LIMIT_WARNING = "The workspace is too large to list whole, so a file deep in it may not have been found.";

export interface DiskWorkspaceOptions {
  roots: readonly string[];
  /** Text that overrides the file on disk, by path: unsaved documents and notebook cells. */
  buffers?: ReadonlyMap<string, string>;
  cells?: readonly Cell[];
  /** A workspace with the same roots, whose file listing is reused. */
  listingSource?: Workspace;
}

export function createDiskWorkspace({
  roots: rawRoots,
  buffers = new Map(),
  cells = [],
  listingSource: listed,
}: DiskWorkspaceOptions): Workspace {
  const roots = rawRoots.map(normalize);
  const resolveInsideRoots = createPathResolver(roots);
  const findRegularFile = async (path: string): Promise<{ real: string; size: number } | undefined> => {
    const real = await resolveInsideRoots(path);
    const found = real === undefined ? undefined : await stat(real).catch(() => undefined);
    // Reading a pipe or a device could block indefinitely.
    return real !== undefined && found?.isFile() ? { real, size: found.size } : undefined;
  };
  const getBuffer = (path: string): string | undefined =>
    findRoot(roots, path) !== undefined || cells.some((cell) => cell.path === path) ? buffers.get(path) : undefined;
  const dropped = listed?.limitWarnings ?? new Set<string>();
  let listing: Promise<Listing> | undefined;
  return {
    roots,
    cells,
    limitWarnings: dropped,
    exists: async (path) => getBuffer(path) !== undefined || (await findRegularFile(path)) !== undefined,
    async read(path): Promise<SourceFile | undefined> {
      const text = getBuffer(path);
      if (text !== undefined) return text.length > MAX_SOURCE_BYTES ? undefined : { text, editable: true };
      const file = await findRegularFile(path);
      if (!file || file.size > MAX_SOURCE_BYTES) return undefined;
      return readFile(file.real).then(decodeSource, () => undefined);
    },
    async readRange(path, offset, length): Promise<FileRange | undefined> {
      const file = await findRegularFile(path);
      return file && readFileRange(file.real, offset, length).catch(() => undefined);
    },
    async listDirectory(directory): Promise<DirectoryEntry[]> {
      const real = await resolveInsideRoots(directory);
      const entries = real === undefined ? [] : await readDirectory(real);
      return entries.map((entry) => ({ name: entry.name, isDirectory: entry.isDirectory() }));
    },
    async listFiles(): Promise<readonly string[]> {
      if (listed) return listed.listFiles();
      const { files, complete } = await (listing ??= listSourceFiles(roots));
      if (!complete) dropped.add(LISTING_LIMIT_WARNING);
      return files;
    },
  };
}

async function readFileRange(path: string, offset: number, length: number): Promise<FileRange> {
  const handle = await open(path);
  try {
    const { size, mtimeMs } = await handle.stat();
    const bytes = new Uint8Array(Math.max(0, Math.min(length, size - offset)));
    const { bytesRead } = await handle.read(bytes, 0, bytes.length, offset);
    return { bytes: bytes.subarray(0, bytesRead), size, modifiedAt: mtimeMs };
  } finally {
    await handle.close();
  }
}

/**
 * Returns a function that resolves a path to its real path, if that is inside `roots`. A path that is lexically outside
 * causes no system call.
 */
function createPathResolver(roots: readonly string[]): (path: string) => Promise<string | undefined> {
  const real = (path: string): Promise<string | undefined> => realpath(path).then(normalize, () => undefined);
  let realRoots: Promise<string[]> | undefined;
  return async (path) => {
    if (findRoot(roots, normalize(path)) === undefined) return undefined;
    realRoots ??= Promise.all(roots.map(async (root) => (await real(root)) ?? root));
    const found = await real(normalize(path));
    return found !== undefined && findRoot(await realRoots, found) !== undefined ? found : undefined;
  };
}
