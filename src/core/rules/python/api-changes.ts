import type { ApiChange, KeywordChange } from "../../frameworks/api-changes/api-change.ts";
import { API_CHANGES, getChangeId, getLastSegment, isWithinName } from "../../frameworks/api-changes/index.ts";
import { captureGroups, getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { MatchContext } from "../rule.ts";

const KEYWORD = /TypeError: ([\w.<>]{1,200})\(\) got an unexpected keyword argument '(\w{1,100})'/;
const ARITY =
  /TypeError: ([\w.<>]{1,200})\(\) (?:takes (?:from \d{1,2} to )?\d{1,2} positional|missing 1 required positional)/;
const UNUSED_ARGUMENTS = /(?:not used by the HfArgumentParser|unrecognized arguments): (.{1,2000})/;

/** Returns the known API changes that explain the error in `context`. */
export function findApiChanges(context: MatchContext): ApiChange[] {
  const message = getMessage(context);
  const [callee = "", keyword] = captureGroups(message, KEYWORD);
  const [method = ""] = captureGroups(message, ARITY);
  const [owner = "", member] = captureGroups(
    message,
    /AttributeError: '?([\w.]{1,200})(?:' object)? has no attribute '?(\w{1,100})/,
  );
  const [hook] = captureGroups(message, /Support for `(\w{1,100})` has been removed/);
  const unusedNames = new Set(UNUSED_ARGUMENTS.exec(message)?.[1]?.split(/\W+/));
  const missingName = parseMissingName(message);
  const frames = context.failure?.frames ?? [];
  // Hydra prints no frames by default.
  const hasLightningFrame = frames.length === 0 || frames.some(({ path }) => path.includes("lightning"));

  return API_CHANGES.filter((change) => {
    switch (change.type) {
      case "keyword":
        if (change.callees[0] === "transformers.TrainingArguments" && unusedNames.has(change.name)) return true;
        // Lightning wraps the constructor of its `Trainer`, so a `Trainer` without that frame is another class.
        if (change.library === "Lightning" && callee === "Trainer.__init__" && !hasLightningFrame) return false;
        return change.name === keyword && matchesCallee(change, callee);
      case "name":
        return missingName.includes(".") && isWithinName(change.name, missingName);
      case "member":
        return change.name === member && change.owner.test(owner);
      case "epoch-hook":
        return change.name === hook;
      case "signature": {
        const isCalledByLibrary = context.failure?.frames.at(-1)?.path.includes(change.library.toLowerCase());
        if (!isCalledByLibrary || getLastSegment(callee || method) !== change.name) return false;
        if (keyword !== undefined) return keyword === change.parameter;
        return message.includes("missing 1") !== (change.action === "add");
      }
    }
  });
}

export function requestApiUpdates(changes: ApiChange[]): RemedyRequest[] {
  return changes.map((change) => ({ id: "update-api", apiChange: getChangeId(change) }));
}

/** Returns the qualified name that an import or a module attribute failed to find, or an empty string. */
function parseMissingName(message: string): string {
  const [name, module] = captureGroups(message, /cannot import name '(\w{1,100})' from '([\w.]{1,200})'/);
  const [alias] = captureGroups(message, /`np\.(\w{1,100})` was removed/);
  if (name || alias) return name ? `${module}.${name}` : `numpy.${alias}`;
  return captureGroups(
    message,
    /module '?([\w.]{1,200})'? has no attribute '?(\w{1,100})/,
    /No module named '([\w.]{1,200})'/,
  ).join(".");
}

/** `callee` is as Python prints it: `Trainer.__init__`, or only `__init__` before Python 3.10. */
function matchesCallee({ callees }: KeywordChange, callee: string): boolean {
  const name = getLastSegment(callee.replace(/\.__init__$/, ""));
  return callees.map(getLastSegment).some((candidate) => {
    // `from_pretrained` passes unknown keywords to the model's constructor.
    if (candidate === "from_pretrained") return /For[A-Z]|Model$/.test(name);
    // A dataclass that extends `TrainingArguments` has its own constructor.
    return name === candidate || name === "__init__" || (candidate === "TrainingArguments" && name.endsWith(candidate));
  });
}
