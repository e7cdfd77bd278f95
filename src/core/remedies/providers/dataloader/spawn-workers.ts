import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isCell } from "../../../workspace/paths.ts";
import { setArgument } from "../../edit/arguments.ts";
import { addMainGuard, findMainGuard } from "../../edit/guard.ts";
import { insertLinesAbove, quoteString, startsLine } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { findEntryModule, findFailingStatement } from "../../analysis/entry.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findFailingLoader, getWorkersArgument } from "../../analysis/loaders.ts";
import { addUnconfirmed, proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "A spawned process starts afresh and may use CUDA, which a forked copy of this one may not.";

export const spawnWorkers: RemedyProvider = {
  id: "spawn-workers",
  description:
    "Starts the loader's workers, or all child processes, with `spawn`. Adds a main guard where there is none",
  preconditions: { omitted: "In a notebook", unsafe: "The script has a lambda or a local class" },
  cost: "Workers start more slowly, and each that uses CUDA takes GPU memory of its own. The dataset must be picklable.",
  getAdvice: () => ({
    title: "Start workers with spawn",
    detail: `Put the script's work under \`if __name__ == "__main__":\`, and pass \`multiprocessing_context="spawn"\` to the \`DataLoader\`. ${DETAIL}`,
  }),
  async propose(context) {
    const candidates = await proposeSpawn(context);
    const roots = [await findEntryModule(context), (await findFailingLoader(context))?.root];
    const hasLocalObjects = roots.some((root) =>
      root
        ?.findDescendants("lambda", "class_definition")
        .some((node) => node.type === "lambda" || node.findAncestor("function_definition", "if_statement")),
    );
    const reason =
      "The script has a lambda or a local class. If the dataset holds one, a spawned worker cannot load it.";
    return candidates?.map((candidate) => addUnconfirmed(candidate, hasLocalObjects && reason));
  },
};

async function proposeSpawn(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const root = await findEntryModule(context);
  // A spawned worker cannot import what a notebook defines.
  if (root && isCell(root.source.path)) return undefined;
  // Without a guard, each worker would run the script again.
  const guarded = root && findMainGuard(root)?.getField("consequence")?.children[0];
  if (!guarded) return root ? proposeGuardedStartMethod(root, context) : [];
  const ownProcess = hasMatchingFrame(context, /multiprocessing\/(?:pool|process)\.py|concurrent\/futures/);
  if (ownProcess && !hasMatchingFrame(context, /torch\/utils\/data/)) return proposeStartMethod(guarded, context);
  const loader = await findFailingLoader(context);
  if (!loader || !getWorkersArgument(loader)) return proposeStartMethod(guarded, context);
  if (getStringValue(findArgument(loader, "multiprocessing_context")) === "spawn") return undefined;
  if (loader.findDescendants("lambda").length > 0) return [];
  const edits = setArgument(loader, "multiprocessing_context", quoteString("spawn", loader));
  return proposeEdits("Start the loader's workers with spawn", DETAIL, edits);
}

async function proposeStartMethod(
  first: SyntaxNode,
  { query, project }: RemedyContext,
): Promise<RemedyCandidate[] | undefined> {
  const action = "Start child processes with spawn";
  const [chosen] = await findCalls(["set_start_method", "get_context"], query, project);
  if (chosen && getStringValue(findArgument(chosen, "method", 0)) === "spawn") return undefined;
  if (chosen) return proposeEdits(action, DETAIL, setArgument(chosen, "method", quoteString("spawn", chosen), 0));
  if (!startsLine(first)) return [];
  const edits = [
    ...ensureImport(first, "multiprocessing"),
    insertLinesAbove(first.source, first.start, [formatStartMethodCall(first)]),
  ];
  return proposeEdits(action, DETAIL, edits);
}

async function proposeGuardedStartMethod(root: SyntaxNode, context: RemedyContext): Promise<RemedyCandidate[]> {
  const failing = findFailingStatement(root, context);
  const chosen = await findCalls(["set_start_method", "get_context"], context.query, context.project);
  const isChosen = chosen.length > 0 || root.source.text.includes("multiprocessing_context");
  // A lambda may be a transform, which cannot be sent to a spawned worker.
  if (!failing || isChosen || root.findDescendants("lambda").length > 0) return [];
  const guard = addMainGuard(failing, formatStartMethodCall(root));
  const [head] = root.children.filter(({ span }) => span.start.line === guard[0]?.start.line);
  if (!head) return [];
  const detail = `${DETAIL} Each worker imports the script, so its work goes under a main guard.`;
  const edits = [...ensureImport(head, "multiprocessing"), ...guard];
  return proposeEdits("Start workers with spawn, under a main guard", detail, edits);
}

function formatStartMethodCall(near: SyntaxNode): string {
  return `multiprocessing.set_start_method(${quoteString("spawn", near)}, force=True)`;
}
