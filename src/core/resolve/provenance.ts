import { getCalleeLastName } from "../syntax/python.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { getDefinitionSpan } from "./change-definition.ts";
import type { ValueDefinition } from "./model/definition.ts";
import { toSnakeCase } from "./model/parameters.ts";

/** One step of a value's path from its definition to its consumer. Plain data. */
export interface ProvenanceStep {
  /** Such as `BS=128`, `--batch-size` or `DataLoader`. */
  label: string;
  /** Such as `run.sh:4`. Absent for the command line and for an intermediate name. */
  location?: string;
}

/** Returns the steps from the definition of `definition` to its consumer. Empty for a library's default. */
export async function listProvenance(setting: ValueDefinition, project: AnalysisContext): Promise<ProvenanceStep[]> {
  const definition = setting.sharedDefinition ?? setting;
  if (definition.insertion) return [];
  const formatLocation = (span: { file: string; start: { line: number } } | undefined): string | undefined =>
    span && `${project.formatPath(span.file)}:${span.start.line}`;
  const { name, value, reference } = definition;
  const { consumer } = setting;
  const isRenamed = reference && (reference.name.startsWith("-") || toSnakeCase(reference.name) !== toSnakeCase(name));
  return [
    {
      label: `${name || setting.name}=${value}`,
      location: formatLocation(await getDefinitionSpan(definition, project)),
    },
    ...(isRenamed ? [{ label: reference.name }] : []),
    ...(consumer ? [{ label: getCalleeLastName(consumer), location: formatLocation(consumer.span) }] : []),
  ];
}

/** Returns one line, such as `run.sh:4 BS=128 → --batch-size → DataLoader at train.py:31`. */
export function formatProvenance(steps: readonly ProvenanceStep[]): string {
  return steps
    .map(({ label, location }, index) => {
      if (location === undefined) return label;
      return index === 0 ? `${location} ${label}` : `${label} at ${location}`;
    })
    .join(" → ");
}
