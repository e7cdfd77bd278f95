import picomatch from "picomatch";
import { createUnionPattern } from "../text/patterns.ts";
import { getRelativePath, findRoot } from "./paths.ts";
import type { AnalysisContext } from "./analysis-context.ts";

/** Returns whether `path`, logged or local, matches installed, generated or tool code. */
export function isLibraryPath(path: string): boolean {
  // `<HOME>/train.py` is a real path with a redacted segment.
  return /^<(?![^>]{1,40}>[\\/])/.test(path) || LIBRARY.test(`/${path.replaceAll("\\", "/")}`);
}

/** Returns whether a local file or cell is user code. Only the part of `path` below its root is tested. */
export function isUserFile(path: string, project: AnalysisContext): boolean {
  const { roots, cells } = project.workspace;
  if (cells.some((cell) => cell.path === path)) return true;
  if (findRoot(roots, path) === undefined) return false;
  const relative = getRelativePath(roots, path);
  return !isLibraryPath(relative) && !project.memoize("library globs", () => createLibraryMatcher(project))(relative);
}

/** A glob that matches a directory also matches its contents. */
function createLibraryMatcher({ config }: AnalysisContext): (path: string) => boolean {
  const globs = config.libraryPaths.map((glob) => glob.replace(/^\.\/|\/$/g, "")).filter(Boolean);
  if (globs.length === 0) return () => false;
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
}

const INSTALLED = [
  /\/(?:site|dist)[-_]packages\//,
  /\.egg\/|\/__pypackages__\/|\/node_modules\/|\/build\/bdist\./,
  /\/lib(?:64|32)?\/(?:python|pypy) ?\d[\d.]*t?\//,
  /\/python\d+\.zip\//,
  // Console scripts. A project's own `bin` directory is not inside an environment.
  /\/(?:\.?v?env[\w.-]*|envs\/[^/]+|\w*conda\d?|miniforge\d?|mambaforge|usr|usr\/local|\.local)\/bin\//,
  /\/Scripts\/[^/]+(?:\.exe\/|-script\.py$)/,
];

/** Windows keeps the standard library in `Lib`, a name that projects use too. */
const WINDOWS_STANDARD = [
  /^\/(?:[a-z]:|~)\/(?:[^/]+\/){0,20}(?:envs\/[^/]+|\w*conda\d?|miniforge\d?|mambaforge|python[\d.-]*|[\w.]*python\.3[^/]*|cpython-[^/]+)\/lib\//,
  /\/lib\/(?:multiprocessing|concurrent|asyncio|importlib|ctypes|encodings|unittest|urllib|collections)\//,
  /\/lib\/(?:runpy|threading|subprocess|contextlib|functools|queue|selectors|socket|pickle|shutil|zipfile|bdb|pdb)\.py$/,
];

const TOOLS_AND_GENERATED = [
  /\/(?:\.vscode[\w-]*|\.cursor[\w-]*)\/extensions\//,
  /\/(?:debugpy|ptvsd|pydevd|helpers\/(?:pydev|pycharm)|_pydevd?_\w+|\.pycharm_helpers|spyder_kernels)\/|\/pydevd\w*\.py$/,
  /\/train-doctor-probe-\w+\/|\/train_doctor_probe\//,
  /\/torchinductor_[^/]*\/|\/__autograph_generated_|\/code\/__torch__[./]/,
  /\/transformers_modules\/|\/datasets_modules\/|\/torch\/hub\/|\/torch_extensions\//,
];

const LIBRARY = createUnionPattern([...INSTALLED, ...WINDOWS_STANDARD, ...TOOLS_AND_GENERATED], "i");
