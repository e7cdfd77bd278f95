import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, type PluginBuild } from "esbuild";
import { BUNDLE_OPTIONS } from "./bundle-options.ts";
import { REPOSITORY_ROOT, runOrExit } from "./shell.ts";

export const EXECUTABLE_PATH = path.join(
  REPOSITORY_ROOT,
  process.platform === "win32" ? "train-doctor.exe" : "train-doctor",
);

/** Writes the CLI to `EXECUTABLE_PATH`, as a copy of the running Node with one script and the files of dist/wasm. */
export async function buildExecutable(): Promise<void> {
  const directory = path.join(REPOSITORY_ROOT, "out/executable");
  const main = path.join(directory, "cli.cjs");
  mkdirSync(directory, { recursive: true });
  await build({
    ...BUNDLE_OPTIONS,
    entryPoints: ["src/cli/main.ts"],
    outfile: main,
    format: "cjs",
    target: "node26",
    supported: { "dynamic-import": false },
    plugins: [...BUNDLE_OPTIONS.plugins, { name: "load-wasm-from-assets", setup: loadWasmFromAssets }],
  });
  const wasmDirectory = path.join(REPOSITORY_ROOT, "dist/wasm");
  const assets = Object.fromEntries(readdirSync(wasmDirectory).map((name) => [name, path.join(wasmDirectory, name)]));
  const configPath = path.join(directory, "sea-config.json");
  // NODE_OPTIONS may be set for the command that `run` starts, and must not apply to the CLI.
  const flags = { disableExperimentalSEAWarning: true, useCodeCache: true, execArgvExtension: "none" };
  writeFileSync(configPath, JSON.stringify({ main, output: EXECUTABLE_PATH, assets, ...flags }));
  runOrExit(process.execPath, ["--build-sea", configPath]);
  // Injecting the script invalidates Node's signature, and macOS runs no unsigned program.
  if (process.platform === "darwin") runOrExit("codesign", ["--force", "--sign", "-", EXECUTABLE_PATH]);
}

function loadWasmFromAssets(builder: PluginBuild): void {
  builder.onLoad({ filter: /src[\\/]node[\\/]wasm\.ts$/ }, () => ({
    contents: `import { getAsset } from "node:sea";
      export const loadWasm = async (name) => new Uint8Array(getAsset(name + ".wasm"));`,
  }));
}
