import { isShellScript } from "../core/invocation/programs.ts";
import { readDirectory } from "./read-directory.ts";

const LIMITS = { files: 100_000, directories: 20_000, entries: 500_000 };
const CONCURRENT_READ_COUNT = 16;
/** With at least this many sibling directories, a sample is read to detect a dataset. */
const MIN_DATASET_DIRECTORY_COUNT = 32;
const SAMPLE_COUNT = 8;
const SOURCE_NAME = /\.(?:py|ipynb|ya?ml|jsonc?|toml)$/i;
const EXCLUDED_DIRECTORIES = new Set(["node_modules", "site-packages", "dist-packages", "__pycache__"]);
const ENVIRONMENT_MARKERS = new Set(["pyvenv.cfg", "conda-meta"]);

export interface Listing {
  files: string[];
  /** False if a limit ended the traversal. */
  complete: boolean;
}

interface DirectoryContents {
  sources: string[];
  directories: string[];
  entries: number;
  /** True for a root or a directory with a Python file. Its subdirectories vary, so they are not sampled. */
  isProject: boolean;
}

/** Lists source and configuration files, breadth first. Symbolic links to directories are not followed. */
export async function listSourceFiles(roots: readonly string[], limits = LIMITS): Promise<Listing> {
  const files = new Set<string>();
  const directories = [...roots];
  let visitedCount = 0;
  let entries = 0;
  while (
    visitedCount < Math.min(directories.length, limits.directories) &&
    files.size < limits.files &&
    entries < limits.entries
  ) {
    const batch = directories.slice(visitedCount, visitedCount + CONCURRENT_READ_COUNT);
    visitedCount += batch.length;
    for (const contents of await Promise.all(batch.map((directory) => readContents(directory, roots)))) {
      entries += contents.entries;
      for (const file of contents.sources) files.add(file);
      const shouldSkip = !contents.isProject && (await isDataset(contents.directories, roots));
      if (!shouldSkip && directories.length <= limits.directories) directories.push(...contents.directories);
    }
  }
  return {
    files: [...files].slice(0, limits.files),
    complete: visitedCount === directories.length && files.size <= limits.files,
  };
}

async function readContents(directory: string, roots: readonly string[]): Promise<DirectoryContents> {
  const all = await readDirectory(directory);
  const isEnvironment = !roots.includes(directory) && all.some(({ name }) => ENVIRONMENT_MARKERS.has(name));
  const entries = isEnvironment ? [] : all;
  const getPath = ({ name }: { name: string }): string =>
    (directory.endsWith("/") ? directory : `${directory}/`) + name;
  return {
    sources: entries.filter((entry) => !entry.isDirectory() && isSource(entry.name)).map(getPath),
    directories: entries.filter((entry) => entry.isDirectory() && mayContainSource(entry.name)).map(getPath),
    entries: all.length,
    isProject: roots.includes(directory) || entries.some(({ name }) => name.endsWith(".py")),
  };
}

/** A dataset with one directory per class or video, such as ImageNet, takes seconds to list and contains no source. */
async function isDataset(siblings: string[], roots: readonly string[]): Promise<boolean> {
  if (siblings.length < MIN_DATASET_DIRECTORY_COUNT) return false;
  const step = Math.ceil(siblings.length / SAMPLE_COUNT);
  const samples = siblings.filter((_, index) => index % step === 0);
  const contents = await Promise.all(samples.map((directory) => readContents(directory, roots)));
  return contents.every(
    ({ sources, directories, entries }) => entries > 0 && sources.length + directories.length === 0,
  );
}

function mayContainSource(name: string): boolean {
  return !name.startsWith(".") && !EXCLUDED_DIRECTORIES.has(name);
}

function isSource(name: string): boolean {
  return SOURCE_NAME.test(name) || isShellScript(name);
}
