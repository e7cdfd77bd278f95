import { TIMEOUT_CALL_PACKAGES } from "../../../frameworks/pytorch.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument, getArguments, getCalleeLastName, getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import { addImport, ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { areRanksDesynchronized, hasRankLocalWork } from "./collectives.ts";
import { getIntegerValue, findDefinitions, findExpressionDefinitions } from "../../analysis/definitions.ts";
import { addUnconfirmed, proposeFirst, proposeEdits, proposeForEach, proposeValue } from "../../propose/candidates.ts";

const DETAIL = "The other ranks then wait longer for one that is busy alone, such as while it saves or prepares data.";
const FACTOR = 4;
/** The longest of PyTorch's defaults. */
const DEFAULT_SECONDS = 1800;
/** One slow step or the start of a rank can exceed a shorter timeout. */
const MIN_USABLE_SECONDS = 60;
const SECONDS_PER_UNIT: Record<string, number> = {
  days: 86400,
  hours: 3600,
  minutes: 60,
  seconds: 1,
  milliseconds: 0.001,
};

export const longerTimeout: RemedyProvider = {
  id: "longer-timeout",
  description: "Makes the process group's timeout four times as long, and at least ten minutes",
  preconditions: {
    omitted: "Ranks wait in different collectives, only some ranks make the call, or sharded `generate()` timed out",
    unsafe:
      "No function on the stack has work for one rank alone and the timeout was a minute or more, or several calls create a group",
  },
  cost: "It helps only if a rank is slow. If one is dead or desynchronized, the run hangs for longer before it fails.",
  getAdvice: (context) => ({
    title: "Raise the process group's timeout",
    detail: `Pass \`timeout=datetime.timedelta(seconds=${getNewTimeoutSeconds(context)})\` to \`init_process_group\`. ${DETAIL}`,
  }),
  async propose(context) {
    if (await areRanksDesynchronized(context)) return undefined;
    const calls = (await findCalls(Object.keys(TIMEOUT_CALL_PACKAGES), context.query, context.project)).filter(
      isLibraryCall,
    );
    const [call] = calls;
    const candidates = await proposeFirst(
      () => (call ? proposeAtCall(call, context) : []),
      async () =>
        proposeForEach(await findDefinitions("timeout", context), (definition) =>
          proposeAtDefinition(definition, 1, context),
        ),
    );
    const isSlowRankShown =
      (context.request.timeoutSeconds ?? DEFAULT_SECONDS) < MIN_USABLE_SECONDS || (await hasRankLocalWork(context));
    return candidates?.map((candidate) =>
      addUnconfirmed(
        candidate,
        !isSlowRankShown &&
          "The source does not show work that one rank does alone, so a rank may be hung and not slow.",
        calls.length > 1 && "Several calls create a process group, and the log does not show which one ran.",
      ),
    );
  },
};

/** Projects define their own `init_distributed`, which takes no `timeout`. */
function isLibraryCall(call: SyntaxNode): boolean {
  const callee = call.getField("function")?.text ?? "";
  const [boundName = ""] = callee.split(".", 1);
  const packages = TIMEOUT_CALL_PACKAGES[getCalleeLastName(call)] ?? Object.values(TIMEOUT_CALL_PACKAGES).flat();
  for (const statement of call.root.findDescendants("import_statement", "import_from_statement")) {
    const name = statement
      .getFields("name")
      .find((node) => (node.getField("alias")?.text ?? node.text.split(".", 1)[0]) === boundName);
    if (name) return packages.includes((statement.getField("module_name") ?? name).text.split(/[. ]/, 1)[0] ?? "");
  }
  // A notebook imports in another cell.
  return packages.includes(boundName) || callee === "dist.init_process_group";
}

async function proposeAtCall(call: SyntaxNode, context: RemedyContext): Promise<RemedyCandidate[]> {
  const given = findArgument(call, "timeout", getCalleeLastName(call) === "init_process_group" ? 2 : undefined);
  if (!given) return proposeTimeoutArgument(call, getNewTimeoutSeconds(context));
  const amount =
    getCalleeLastName(given) === "timedelta" ? getArguments(given).find(({ text }) => text !== "0") : undefined;
  if (!amount) return [];
  const unit = amount.getField("name")?.text ?? (amount === getArguments(given)[0] ? "days" : "seconds");
  const value = amount.type === "keyword_argument" ? (amount.getField("value") ?? amount) : amount;
  const from = getLiteralValue(value);
  const seconds = Object.hasOwn(SECONDS_PER_UNIT, unit) ? (SECONDS_PER_UNIT[unit] ?? 1) : 1;
  if (typeof from !== "number") {
    return proposeForEach(await findExpressionDefinitions(value, context), (definition) =>
      proposeAtDefinition(definition, seconds, context),
    );
  }
  const to = increaseTimeout(from, seconds);
  return proposeEdits(`Raise the timeout from ${from} to ${to} ${unit}`, DETAIL, [replaceNode(value, String(to))]);
}

function proposeTimeoutArgument(call: SyntaxNode, seconds: number): RemedyCandidate[] {
  const { root } = call;
  const hasName = importsFromDatetime(root, "timedelta");
  // After `from datetime import datetime`, the module's name means the class.
  const byName = hasName || importsFromDatetime(root, "datetime");
  const edits = setArgument(call, "timeout", `${byName ? "" : "datetime."}timedelta(seconds=${seconds})`);
  if (!byName && edits.length > 0) edits.push(...ensureImport(call, "datetime"));
  else if (!hasName && edits.length > 0) edits.push(addImport(root, "from datetime import timedelta"));
  return proposeEdits(`Raise the timeout to ${seconds} seconds`, DETAIL, edits);
}

async function proposeAtDefinition(
  definition: ValueDefinition,
  unit: number,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const from = getIntegerValue(definition);
  if (!from) return [];
  const to = increaseTimeout(from, /minute|_min\b/i.test(definition.name) ? 60 : unit);
  return proposeValue(
    definition,
    to,
    { action: `Raise ${definition.name} from ${from} to ${to}`, detail: DETAIL },
    context,
  );
}

/** At least to ten minutes, which is NCCL's default. */
function increaseTimeout(amount: number, secondsInUnit: number): number {
  return Math.ceil(Math.max(amount * FACTOR, 600 / secondsInUnit));
}

function getNewTimeoutSeconds({ request }: RemedyContext): number {
  return increaseTimeout(request.timeoutSeconds ?? DEFAULT_SECONDS, 1);
}

function importsFromDatetime(root: SyntaxNode, name: string): boolean {
  const imports = root.children.filter((node) => node.getField("module_name")?.text === "datetime");
  return imports.some((node) => node.getFields("name").some(({ text }) => text === name));
}
