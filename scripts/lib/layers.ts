import { globSync } from "node:fs";

/**
 * The order of the directories in `src`. A directory imports only from those before it in its list; directories in one
 * inner array do not import each other.
 */
const LAYERS: Record<string, (string | string[])[]> = {
  src: [["core", "probe"], "node", "service", ["cli", "editor"]],
  "src/core": [
    "text",
    "config",
    "workspace",
    "syntax",
    "redaction",
    "frameworks",
    "log",
    "rules",
    "hangs",
    "incidents",
    "invocation",
    "scheduler",
    "resolve",
    "locate",
    "checkpoints",
    "remedies",
    "report",
    "environment",
  ],
  "src/core/log": ["stream", ["traceback", "observations"]],
  "src/core/resolve": ["model", "python", ["config", "flow"], "trace", "search"],
  "src/core/remedies": [
    "model",
    "edit",
    "analysis",
    "validate",
    "propose",
    ["api", "autograd", "batch", "dtypes", "precision", "resume"],
    "providers",
  ],
  "src/editor": ["worker", "common", "storage", "runs", "logs", "sources", "rerun", "panel", "views", "commands"],
};

/** Returns the zones of `import-x/no-restricted-paths`, which also checks type imports. */
export function createLayerZones(): { target: string[]; from: string[]; message: string }[] {
  return Object.entries(LAYERS).flatMap(([parent, layers]) => {
    const directories = layers.flat().map((name) => `${parent}/${name}`);
    const unlisted = globSync(`${parent}/*/`).find(
      (directory) => !directories.includes(directory.replaceAll("\\", "/")),
    );
    if (unlisted) throw new Error(`${unlisted} is missing from LAYERS in scripts/lib/layers.ts`);
    return layers.flatMap((layer, index) =>
      [layer].flat().flatMap((name) => {
        const forbidden = layers
          .slice(index)
          .flat()
          .filter((other) => other !== name);
        const message = `${parent}/${name} may import only earlier layers. See scripts/lib/layers.ts.`;
        return forbidden.length > 0
          ? { target: [`${parent}/${name}`], from: forbidden.map((other) => `${parent}/${other}`), message }
          : [];
      }),
    );
  });
}
