import { findNodes } from "../../analysis/source-nodes.ts";
import { getNumpyAllowlist } from "../../../frameworks/numpy.ts";
import { getArguments, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { appendMember } from "../../edit/arguments.ts";
import { insertLinesAbove, startsLine } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { findEntryModule } from "../../analysis/entry.ts";
import { findFailingCalls, hasMatchingFrame, getEnclosingStatement } from "../../analysis/failing-code.ts";
import { addUnconfirmed, proposeEdits } from "../../propose/candidates.ts";

/** The name comes from the log and ends up in the user's code, so nothing else may pass. */
const DOTTED_NAME = /^[a-z_]\w*(?:\.[a-z_]\w*)+$/i;
/** A checkpoint that may call into these modules can run any code. */
const UNSAFE_MODULES = new Set(
  `__builtin__ _io _operator _pickle _posixsubprocess asyncio bdb builtins cloudpickle code codecs commands ctypes dill
  functools http importlib io marshal multiprocessing nt operator os pdb pickle pip posix pty requests runpy shutil socket
  subprocess sys timeit types urllib webbrowser`.split(/\s+/),
);
/** Library classes whose constructors only store their arguments. */
const DATA_CLASS_NAME =
  /^(?:argparse\.Namespace|collections\.(?:defaultdict|deque)|datetime\.\w+|decimal\.Decimal|easydict\.EasyDict|pathlib\.(?:_local\.)?\w*Path|uuid\.UUID|torch\.torch_version\.TorchVersion)$/;

export const safeGlobals: RemedyProvider = {
  id: "safe-globals",
  description:
    "Calls `add_safe_globals([…])` for the refused class, or for all numeric NumPy 1 or 2 scalars and arrays at once. Never `weights_only=False`",
  preconditions: {
    omitted: "The name can run code, as in `os` or `subprocess`",
    unsafe: "It is not NumPy data, a known data class or the project's own non-model class",
  },
  cost: "The checkpoint can then build that object, so trust its source. PyTorch names one object at a time, so another may follow.",
  getAdvice: (context) => ({
    title: "Allow the checkpoint's own classes",
    detail: `If you trust the file, pass \`${getAllowableName(context) ?? "the refused class"}\` in a list to \`torch.serialization.add_safe_globals\` before loading.`,
  }),
  async propose(context) {
    const name = getAllowableName(context);
    if (name === undefined) return context.request.global === undefined ? [] : undefined;
    const [call] = await findFailingCalls(context, () => true);
    const statement = call && getEnclosingStatement(call);
    if (!statement || !startsLine(statement)) return [];
    // Python 3.12 requires NumPy 1.26 or later.
    const numpy = getNumpyAllowlist(name, hasMatchingFrame(context, /python3\.?(?:1[2-9]|[2-9]\d)\//i));
    const module = numpy?.module ?? name.slice(0, name.lastIndexOf("."));
    const member = module === "__main__" ? name.slice(module.length + 1) : name;
    const inScript = (await findEntryModule(context)) === statement.root;
    if (module === "__main__" && !(inScript && definesName(statement.root, member))) return [];
    const imports = module === "__main__" ? [] : ensureImport(statement, module);
    const allowed = numpy ? "NumPy scalars and arrays" : name;
    const detail = `\`torch.load\` then accepts ${numpy ? allowed : `\`${name}\``}, and still refuses every other object that could run code.`;
    const edits = addAllowlistEntries(numpy?.entries ?? [member], statement);
    const isPlainData = numpy !== undefined || DATA_CLASS_NAME.test(name) || (await isProjectDataClass(name, context));
    return proposeEdits(`Allow ${allowed}`, detail, edits[0] && [...imports, ...edits]).map((candidate) =>
      addUnconfirmed(
        { ...candidate, subject: name },
        !isPlainData &&
          `\`${name}\` is not known to be a plain data class. The checkpoint can call it with any arguments, and may hold further refused objects.`,
      ),
    );
  },
};

/** Returns whether the run's own code defines the class `name`, and not as a model, which holds further classes. */
async function isProjectDataClass(name: string, context: RemedyContext): Promise<boolean> {
  const [moduleName, className] = name.split(".").slice(-2);
  return (await findNodes(`class ${className}`, ["class_definition"], context))
    .filter(({ source }) => moduleName === "__main__" || source.path.includes(`/${moduleName}`))
    .some(
      (node) =>
        node.getField("name")?.text === className && !/Module|Model/.test(node.getField("superclasses")?.text ?? ""),
    );
}

function getAllowableName({ request: { global = "" } }: RemedyContext): string | undefined {
  const parts = global.split(".");
  const callsAnything = /^(?:load|loads|_load_from_bytes|exec|eval|system|run)$/.test(parts.at(-1) ?? "");
  return DOTTED_NAME.test(global) && !UNSAFE_MODULES.has(parts[0] ?? "") && !callsAnything ? global : undefined;
}

function definesName(root: SyntaxNode, name: string): boolean {
  return root
    .findDescendants("identifier")
    .some((node) => node.text === name && node.findAncestor("module", "block") === root);
}

/** Adds to the list of an earlier call in the same block, or else makes a call. */
function addAllowlistEntries(entries: string[], statement: SyntaxNode): Edit[] {
  const earlier = statement.parent?.children
    .filter(({ end }) => end <= statement.start)
    .map(({ children }) => children[0])
    .findLast((node) => node?.type === "call" && getCalleeLastName(node) === "add_safe_globals");
  const list = earlier && getArguments(earlier)[0];
  const missing = entries.filter((entry) => !list?.children.some(({ text }) => text === entry));
  if (missing.length === 0) return [];
  if (list?.type === "list" && missing.length === 1) return appendMember(list, missing.join());
  const opening = "torch.serialization.add_safe_globals([";
  const lines =
    missing.length === 1
      ? [`${opening}${missing.join()}])`]
      : [opening, ...missing.map((entry) => `    ${entry},`), "])"];
  return [...ensureImport(statement, "torch"), insertLinesAbove(statement.source, statement.start, lines)];
}
