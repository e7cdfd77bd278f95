import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import type { LoadWasm } from "../workspace/analysis-context.ts";
import { SyntaxNode, type Source } from "./syntax-node.ts";

/** Larger files are generated or contain data, and parsing them would delay the fixes. */
export const MAX_SOURCE_LENGTH = 512 * 1024;
/** Tree traversals recurse, so deeper nodes are omitted from the copy. */
const MAX_DEPTH = 200;
/** Recovering from errors can take quadratic time. The parser reports progress once in a hundred steps. */
const MAX_PROGRESS_REPORTS = 20_000;

/** Parses `text` as Python and passes the tree to `use`. The tree is in WebAssembly memory and is freed on return. */
export async function withTree<T>(
  text: string,
  loadWasm: LoadWasm,
  use: (tree: TreeSitter.Tree) => T,
): Promise<T | undefined> {
  if (text.length > MAX_SOURCE_LENGTH) return undefined;
  const parser = await (parserPromise ??= createParser(loadWasm));
  let reportCount = 0;
  // The scanner looks past all following comment lines at each one, which takes quadratic time.
  const withoutComments = text.replace(/^[ \t]*#[^\n\r"'\\{}]*$/gm, (line) => " ".repeat(line.length));
  const tree = parser.parse(withoutComments, null, {
    progressCallback: () => (reportCount += 1) > MAX_PROGRESS_REPORTS,
  });
  if (!tree) {
    parser.reset();
    return undefined;
  }
  try {
    return use(tree);
  } finally {
    tree.delete();
  }
}

export function copyTree(tree: TreeSitter.Tree, source: Source): SyntaxNode {
  const cursor = tree.walk();
  const root = new SyntaxNode(source, cursor.nodeType, 0, source.text.length);
  const copyChildren = (parent: SyntaxNode, depth: number): void => {
    if (depth > MAX_DEPTH || !cursor.gotoFirstChild()) return;
    do {
      const type = cursor.nodeType;
      if (SKIPPED.has(type)) continue;
      const fieldName = cursor.currentFieldName ?? undefined;
      const isLeaf = LEAVES.has(type);
      if (!isLeaf && fieldName === undefined && !cursor.nodeIsNamed) continue;
      const node = new SyntaxNode(source, type, cursor.startIndex, cursor.endIndex, parent, fieldName);
      parent.children.push(node);
      if (!isLeaf) copyChildren(node, depth + 1);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  };
  copyChildren(root, 0);
  cursor.delete();
  return root;
}

// Each cursor call crosses into WebAssembly, so the most frequent node types are classified by name.
const SKIPPED = new Set(["comment", "line_continuation", "(", ")", "[", "]", ",", ".", ":"]);
const LEAVES = new Set(["identifier", "string_start", "string_end", "string_content"]);

let parserPromise: Promise<TreeSitter.Parser> | undefined;

async function createParser(loadWasm: LoadWasm): Promise<TreeSitter.Parser> {
  const [loaded, wasmBinary, grammar] = await Promise.all([
    import("@vscode/tree-sitter-wasm"),
    loadWasm("tree-sitter"),
    loadWasm("tree-sitter-python"),
  ]);
  // The package is a UMD bundle, whose exports Node's own `import()` puts under `default`.
  const { Parser, Language } = (loaded as { default?: typeof TreeSitter }).default ?? loaded;
  const options = { wasmBinary, locateFile: (file: string) => file };
  await Parser.init(options);
  return new Parser().setLanguage(await Language.load(grammar));
}
