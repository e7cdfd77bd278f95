import { parsePython } from "../../syntax/parse.ts";
import type { Source, SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findModuleFile } from "../model/modules.ts";
import { findFilesContaining, exceedsFileLimits } from "../model/source-files.ts";
import { getImportedName } from "../python/imports.ts";

/**
 * The parsed Python source of one run, with its imports resolved. It is loaded once, so that every data-flow query in
 * this directory is synchronous.
 */
export interface Program {
  /** The `module` nodes: notebook cells, the entry script, the files of the traceback, then the files they import. */
  modules: readonly SyntaxNode[];
  /** The notebook cells in execution order. They share one global scope. */
  cells: readonly SyntaxNode[];
  /** False when a limit or a parse failure left out a file, so a missing definition or use proves nothing. */
  isComplete: boolean;
  /** The user's frames of the failure, outermost first. */
  frames: readonly { file: string; line: number }[];
  /** Returns the parsed project module that `name` refers to in the file of `importer`. `name` may start with dots. */
  getModule(name: string, importer: SyntaxNode): SyntaxNode | undefined;
  /** Returns the nodes of `types` in every module. */
  getNodes(...types: string[]): readonly SyntaxNode[];
  memoize<T>(key: string, compute: () => T): T;
  /** The number of nodes that all traces together may still visit. */
  budget: { remainingVisits: number };
}

/** Parsing takes about 0.4 ms for 1,000 characters. The entry script and the traceback's files are always parsed. */
const MAX_PARSED_LENGTH = 300 * 1024;
const MAX_FOCUSED_LENGTH = 64 * 1024;
/** Bounds the time of one fix search. It is a count, so the result does not depend on the machine's speed. */
const MAX_TOTAL_VISITS = 500_000;

/** With `focus`, a large program is parsed only in part, and the files that match `focus` take precedence. */
export function loadProgram(run: InvocationContext, focus?: RegExp): Promise<Program> {
  return run.memoize(`program ${String(focus)}`, async (): Promise<Program> => {
    const files = await findFilesContaining("", run);
    const frames = run.query.frames ?? [];
    const modules: SyntaxNode[] = [];
    for (const { path } of selectFiles(files, run, focus)) {
      await run.project.checkCancellation();
      const module = await parsePython(path, run.project);
      if (module) modules.push(module);
    }
    const imports = await resolveImports(modules, run);
    const cache = new Map<string, unknown>();
    const memoize = <T>(key: string, compute: () => T): T => {
      if (!cache.has(key)) cache.set(key, compute());
      return cache.get(key) as T;
    };

    return {
      modules,
      cells: modules.filter(({ source }) => isCell(source.path)).toReversed(),
      isComplete: modules.length === files.length && !(await exceedsFileLimits(run)),
      frames,
      getModule: (name, importer) => imports.get(`${importer.source.path} ${name}`),
      getNodes: (...types) =>
        memoize(`nodes ${types.join()}`, () => modules.flatMap((module) => module.findDescendants(...types))),
      memoize,
      budget: { remainingVisits: MAX_TOTAL_VISITS },
    };
  });
}

/** Returns the `files` that fit the length limit, in their original order. */
function selectFiles(files: readonly Source[], { script, query }: InvocationContext, focus?: RegExp): Source[] {
  const selected = new Set(
    files.filter(({ path }) => path === script || query.frames?.some(({ file }) => file === path)),
  );
  const preferred = files.filter(({ path, text }) => isCell(path) || focus?.test(text));
  let remainingLength = focus ? MAX_FOCUSED_LENGTH : MAX_PARSED_LENGTH;
  for (const file of new Set([...preferred, ...files])) {
    if (selected.has(file) || file.text.length > remainingLength) continue;
    selected.add(file);
    remainingLength -= file.text.length;
  }
  return files.filter((file) => selected.has(file));
}

/** Returns the modules by importing path and dotted name. */
async function resolveImports(modules: SyntaxNode[], run: InvocationContext): Promise<Map<string, SyntaxNode>> {
  const imports = new Map<string, SyntaxNode>();
  for (const module of modules) {
    const names = module
      .findDescendants("import_statement", "import_from_statement")
      .flatMap((statement) => [
        statement.getField("module_name")?.text,
        ...statement.getFields("name").map(getImportedName),
      ]);
    for (const name of new Set(names.filter((candidate) => candidate !== undefined))) {
      const path = await findModuleFile(name, module.source.path, run);
      const imported = modules.find(({ source }) => source.path === path);
      if (imported) imports.set(`${module.source.path} ${name}`, imported);
    }
  }
  return imports;
}
