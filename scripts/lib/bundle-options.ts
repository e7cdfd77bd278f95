import { readFileSync } from "node:fs";
import path from "node:path";
import type { BuildOptions, PluginBuild } from "esbuild";
import { getProbeFiles } from "../../src/node/probe-files.ts";
import { REPOSITORY_ROOT } from "./shell.ts";

const { version } = JSON.parse(readFileSync(path.join(REPOSITORY_ROOT, "package.json"), "utf8"));

/** The esbuild options that dist/ and the executable share. */
export const BUNDLE_OPTIONS = {
  absWorkingDir: REPOSITORY_ROOT,
  bundle: true,
  platform: "node",
  mainFields: ["module", "main"],
  external: ["vscode"],
  define: { VERSION: JSON.stringify(version), "import.meta.dirname": "__dirname" },
  plugins: [
    { name: "rename-locals", setup: renameLocals },
    { name: "embed-probe", setup: embedProbe },
  ],
} satisfies BuildOptions;

function embedProbe(builder: PluginBuild): void {
  builder.onLoad({ filter: /probe-files\.ts$/ }, () => ({
    contents: `export const getProbeFiles = () => (${JSON.stringify(getProbeFiles())});`,
  }));
}

/** tree-sitter makes its own `require`, which would hide the one that the conversion calls. The bundle's serves too. */
function renameLocals(builder: PluginBuild): void {
  builder.onLoad({ filter: /tree-sitter-wasm.*\.js$/ }, (file) => ({
    contents: readFileSync(file.path, "utf8").replace("var require =", "var ownRequire ="),
  }));
}
