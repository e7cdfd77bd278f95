import type { Incident } from "../../../incidents/incident.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { canRerun } from "../../propose/variables.ts";

/** What the probe adds to the log, by the kind of failure. */
const FINDINGS: [kind: RegExp, finding: string][] = [
  [
    /^(?:cuda\.assert(?:\.(?:label|index)-range)?|tensor\.index-range)$/,
    "the operation that gets an index out of range, its line, the range and the limit",
  ],
  [/^memory\.gpu$/, "what fills the GPU, by the line that allocated it"],
  [/^tensor\.(?:device|dtype|shape)-mismatch$/, "the shape, dtype and device of each tensor in the failing statement"],
  [
    /^(?:numerics\.nan|cuda\.assert\.probability)$/,
    "the first output or gradient that is not finite, with its line and step",
  ],
];

export const inspect: RemedyProvider = {
  id: "inspect",
  description: "Reruns the unchanged program with a [probe](inspection.md) that reports the values behind the failure",
  preconditions: { omitted: "The run was inspected, its command is unknown, or the program does not use PyTorch" },
  diagnostic: true,
  cost: "It fixes nothing, and slows the run a little.",
  async propose(context) {
    const finding = getFinding(context.incident);
    const isNotebook = context.project.workspace.cells.length > 0;
    if (!finding || context.incident.records || !(isNotebook || canRerun(context))) return undefined;
    const { modules } = await context.getProgram();
    if (!modules.some(({ text }) => /\b(?:torch|lightning|pytorch_lightning|transformers)\b/.test(text)))
      return undefined;
    return [{ action: "Rerun with inspection", detail: `A probe reports ${finding}. No file changes.`, inspect: true }];
  },
};

function getFinding({ kind, mayBeQuotation, severity }: Incident): string | undefined {
  // The traceback is another program's, so the probe would not see it.
  if (mayBeQuotation && severity === "warning") return undefined;
  return FINDINGS.find(([pattern]) => pattern.test(kind))?.[1];
}
