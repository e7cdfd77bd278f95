import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { LoadWasm } from "../core/workspace/analysis-context.ts";

export const loadWasm: LoadWasm = (name) => {
  const bundled = path.join(import.meta.dirname, "wasm");
  // Tests and benchmarks run the unbundled source, which has no `wasm` directory.
  const directory = existsSync(bundled)
    ? bundled
    : path.join(import.meta.dirname, "../../node_modules/@vscode/tree-sitter-wasm/wasm");
  return readFile(path.join(directory, `${name}.wasm`));
};
