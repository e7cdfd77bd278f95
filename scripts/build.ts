// Writes dist/. With --types it also writes the library's declarations.
import { chmodSync, copyFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, transform } from "esbuild";
import { BUNDLE_OPTIONS } from "./lib/bundle-options.ts";
import { formatNotices } from "./lib/notices.ts";
import { runOrExit, REPOSITORY_ROOT } from "./lib/shell.ts";

const dist = path.join(REPOSITORY_ROOT, "dist");
rmSync(dist, { recursive: true, force: true });
mkdirSync(path.join(dist, "wasm"), { recursive: true });

// The extension is split on its own, so that activation loads nothing that only the others need.
const inputs = await Promise.all([
  writeBundle("editor", { extension: "src/extension.ts" }),
  writeBundle("core", { worker: "src/editor/worker/main.ts", cli: "src/cli/main.ts", index: "src/index.ts" }),
]);
chmodSync(path.join(dist, "cli.js"), 0o755);
// The bundles are CommonJS. VS Code reads `type` from the root manifest, so its entry point needs the `.cjs` extension.
writeFileSync(path.join(dist, "package.json"), JSON.stringify({ type: "commonjs" }));
renameSync(path.join(dist, "extension.js"), path.join(dist, "extension.cjs"));
for (const name of ["tree-sitter.wasm", "tree-sitter-python.wasm"]) {
  copyFileSync(
    path.join(REPOSITORY_ROOT, "node_modules/@vscode/tree-sitter-wasm/wasm", name),
    path.join(dist, "wasm", name),
  );
}
writeFileSync(path.join(dist, "THIRD-PARTY-NOTICES.txt"), formatNotices(inputs.flat()));
if (process.argv.includes("--types")) {
  const flags = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", "dist/types"];
  runOrExit(process.execPath, ["node_modules/@typescript/native/bin/tsc", ...flags]);
}

/** VS Code 1.99 loads only CommonJS, and esbuild splits only ES modules, so this splits and then converts. */
async function writeBundle(prefix: string, entryPoints: Record<string, string>): Promise<string[]> {
  const { outputFiles, metafile } = await build({
    ...BUNDLE_OPTIONS,
    entryPoints,
    outdir: dist,
    chunkNames: `${prefix}-[name]-[hash]`,
    splitting: true,
    format: "esm",
    target: "node20",
    metafile: true,
    write: false,
  });
  const options = { format: "cjs", platform: "node", target: "node20", supported: { "dynamic-import": false } };
  for (const file of outputFiles) {
    // A CommonJS package that was split off has only a default export. Unwrapping it gives its names back.
    const wrapped = String(metafile.outputs[`dist/${path.basename(file.path)}`].exports) === "default";
    const { code } = await transform(file.text, options);
    writeFileSync(file.path, wrapped ? `${code}module.exports = module.exports.default;\n` : code);
  }
  return Object.keys(metafile.inputs);
}
