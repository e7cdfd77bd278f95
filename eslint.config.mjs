import js from "@eslint/js";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import regexp from "eslint-plugin-regexp";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";
import { createLayerZones } from "./scripts/lib/layers.ts";

const forbid = (message, ...group) => ({ "no-restricted-imports": ["error", { patterns: [{ group, message }] }] });

export default defineConfig(
  { ignores: ["dist", "out", ".cache", ".vscode-test", "test/fixtures"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["test/**"], languageOptions: { globals: globals.mocha } },
  { files: ["media/**"], languageOptions: { globals: { ...globals.browser, acquireVsCodeApi: "readonly" } } },
  {
    files: ["src/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked, regexp.configs["flat/recommended"]],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts"] },
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".js"] })],
    },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/consistent-type-imports": ["error", { disallowTypeAnnotations: false }],
      "@typescript-eslint/no-import-type-side-effects": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-duplicates": "error",
      "import-x/no-restricted-paths": ["error", { zones: createLayerZones() }],
      "max-lines": ["error", 300],
      // Logs are untrusted, so no pattern may take more than linear time.
      "regexp/no-super-linear-backtracking": ["error", { report: "potential" }],
      "regexp/no-super-linear-move": "error",
    },
  },
  // Terminal escapes are this project's input.
  { rules: { "no-control-regex": "off", "regexp/no-obscure-range": "off" } },
  {
    files: ["src/core/**"],
    rules: forbid(
      "src/core may not import vscode or modules that do I/O.",
      ...["vscode", "fs", "fs/*", "node:*", "!node:path", "!node:buffer"],
    ),
  },
  {
    files: ["src/cli/**", "src/node/**", "src/service/**"],
    rules: forbid("Only the editor knows VS Code.", "vscode", "**/editor/**"),
  },
);
