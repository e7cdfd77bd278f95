import { posix } from "node:path";

export const getBaseName = (path: string): string => posix.basename(path);
export const getDirectoryName = (path: string): string => posix.dirname(path);
export const getExtension = (path: string): string => posix.extname(path).toLowerCase();

/** Normalizes `path`: forward slashes, no `.` or `..`, and an upper-case drive letter. */
export function normalize(path: string): string {
  const uncPrefix = /^[\\/]{2}[^\\/]/.test(path) ? "/" : "";
  const normalized = posix.normalize(path.replaceAll("\\", "/")).replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return uncPrefix + (normalized.length > 1 && normalized.endsWith("/") ? normalized.slice(0, -1) : normalized);
}

export function isAbsolute(path: string): boolean {
  return /^(?:[\\/]|[a-z]:[\\/])/i.test(path);
}

export function resolve(directory: string, path: string): string {
  return normalize(isAbsolute(path) ? path : `${directory === "/" ? "" : directory}/${path}`);
}

export function isInside(directory: string, path: string): boolean {
  return path === directory || path.startsWith(directory.endsWith("/") ? directory : `${directory}/`);
}

/** Returns the innermost root that contains `path`. */
export function findRoot(roots: readonly string[], path: string): string | undefined {
  return roots.filter((root) => isInside(root, path)).sort((a, b) => b.length - a.length)[0];
}

/** Returns `path` relative to its root, or unchanged if it is outside all `roots`. */
export function getRelativePath(roots: readonly string[], path: string): string {
  const root = findRoot(roots, path);
  return root === undefined ? path : path.slice(root.length).replace(/^\//, "");
}

const CELL = "#cell=";

/** Returns the virtual path under which a notebook cell is read like a file. */
export const createCellPath = (notebook: string, key: string | number): string => `${notebook}${CELL}${key}`;
export const isCell = (path: string): boolean => path.includes(CELL);
