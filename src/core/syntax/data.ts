import { getExtension } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { DataNode } from "./data-node.ts";
import { readIni } from "./ini.ts";
import { readJson } from "./json.ts";
import { readToml } from "./toml.ts";
import { MAX_SOURCE_LENGTH } from "./tree-sitter.ts";
import { readYaml } from "./yaml.ts";

type DataFormat = "yaml" | "json" | "toml" | "ini";

/** Parses a YAML, JSON, TOML or INI file. Returns undefined if it is missing, too large or invalid. */
export function parseData(path: string, project: AnalysisContext): Promise<DataNode | undefined> {
  return project.memoize(`parse data ${path}`, async () => {
    const format = getDataFormat(path);
    const file = format && (await project.read(path));
    return format && file ? parseDataText(format, file.text) : undefined;
  });
}

export async function parseDataText(format: DataFormat, text: string): Promise<DataNode | undefined> {
  if (text.length > MAX_SOURCE_LENGTH) return undefined;
  try {
    return await READERS[format](text);
  } catch {
    // The parsers throw on bad syntax, and on nesting that overflows the stack.
    return undefined;
  }
}

export function getDataFormat(path: string): DataFormat | undefined {
  return FORMATS[getExtension(path)];
}

const FORMATS: Record<string, DataFormat> = {
  ".yaml": "yaml",
  ".yml": "yaml",
  ".json": "json",
  ".jsonc": "json",
  ".toml": "toml",
  ".ini": "ini",
  ".cfg": "ini",
  ".txt": "ini",
  ".gin": "ini",
};

const READERS = { yaml: readYaml, json: readJson, toml: readToml, ini: readIni };
