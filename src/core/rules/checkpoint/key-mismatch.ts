import { filterTruthy, findContextLine, quoteError } from "../evidence.ts";
import { getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule, type MatchContext } from "../rule.ts";

const MISSING = /Missing key\(s\)/;
const UNEXPECTED = /Unexpected key\(s\)/;
const KEY_ERROR =
  /Error\(s\) in loading state_dict|(?:Missing|Unexpected) key\(s\) in state_dict|unexpected key "[^"]{1,200}" in state_dict|missing keys in state_dict|Missing key in checkpoint state_dict|Key \S{1,200} not found in checkpoint|weight file containing \d{1,6} layers|Layer count mismatch when loading/;
const WRAPPERS: Record<string, string> = { "module.": "`DataParallel` or DDP", "_orig_mod.": "`torch.compile`" };
const MAX_KEYS = 2000;
const MAX_CHECKPOINT_KEYS = 50;
/** A list of this many keys may have been truncated. */
const MIN_TRUNCATED_KEYS = 12;

export const checkpointKeyMismatchRule = defineRule({
  kind: "checkpoint.key-mismatch",
  name: "Missing or unexpected keys in state_dict",
  about:
    "`load_state_dict` found different keys in the checkpoint than in the model. A `module.` or `_orig_mod.` prefix comes from saving a wrapped or compiled model. `strict=False` hides that by loading nothing at all.",
  triggers: ["Error(s) in loading state_dict", " not found in checkpoint"],
  contextTriggers: ["key(s) in state_dict"],
  // Fine-tuning scripts print this as a warning on purpose.
  match(context) {
    const expected = !context.failure && /ignor|warn/i.test(context.text);
    return !expected && KEY_ERROR.test(getMessage(context)) ? quoteError(context, /key\(s\)/) : undefined;
  },
  explain(error, context) {
    const missing = parseKeyList(context, MISSING);
    const unexpected = parseKeyList(context, UNEXPECTED);
    const quotes = filterTruthy([findContextLine(context, MISSING) ?? error, findContextLine(context, UNEXPECTED)]);
    const { title, reason, advice, sure, remedy } = compareKeys(missing, unexpected);
    return {
      title,
      verdict: "`load_state_dict` matches weights by key, and the checkpoint's keys differ from the model's.",
      confidence: sure ? "certain" : "likely",
      causes: [[reason, ...quotes]],
      advice,
      remedies: [remedy],
      site: "checkpoint-load",
    };
  },
});

function parseKeyList(context: MatchContext, heading: RegExp): string[] {
  const text = heading.test(context.text) ? context.text : (findContextLine(context, heading)?.text ?? "");
  const list = text.split(heading)[1]?.split(/Unexpected key|size mismatch/)[0] ?? "";
  return [...list.matchAll(/"([\w.-]{1,200})"/g)].slice(0, MAX_KEYS).map(([, key = ""]) => key);
}

function compareKeys(
  missing: string[],
  unexpected: string[],
): { title: string; reason: string; advice: string; sure?: boolean; remedy?: RemedyRequest } {
  const extra = findKeyPrefix(unexpected, missing);
  const prefix = extra ?? findKeyPrefix(missing, unexpected);
  if (prefix) {
    const isExact = extra ? mapsEveryKey(prefix, unexpected, missing) : mapsEveryKey(prefix, missing, unexpected);
    const wrapper = WRAPPERS[prefix] ?? "another module";
    return {
      title: `The checkpoint's keys ${extra ? "have an extra" : "lack the"} "${prefix}" prefix`,
      reason: extra
        ? `It was saved from a model wrapped in ${wrapper}.`
        : `The model is wrapped in ${wrapper}, and the saved one was not.`,
      advice: extra
        ? `Load \`{k.removeprefix("${prefix}"): v for k, v in state.items()}\`. Do not use \`strict=False\`, which would load nothing.`
        : `Load into \`model.${prefix.slice(0, -1)}\`, or before wrapping. Do not use \`strict=False\`, which would load nothing.`,
      sure: true,
      remedy: { id: "state-dict-prefix", keyPrefix: { prefix, isInCheckpoint: extra !== undefined, isExact } },
    };
  }
  // A parameter of a submodule has a dot in its key.
  const isCheckpoint = missing.length > 0 && unexpected.length > 0 && unexpected.every((key) => !key.includes("."));
  const checkpointKeys = unexpected.slice(0, MAX_CHECKPOINT_KEYS);
  const remedy = isCheckpoint ? ({ id: "state-dict-entry", checkpointKeys } as const) : undefined;
  const nested = unexpected.find((key) => /^(?:model|net|ema|params|(?:model_)?state(?:_dict)?)$/.test(key));
  if (nested) {
    return {
      title: `The weights are inside the checkpoint's "${nested}" entry`,
      reason: "The full training state was passed instead of the model's `state_dict`.",
      advice: `Load \`checkpoint["${nested}"]\`.`,
      sure: true,
      remedy,
    };
  }
  const counts = filterTruthy([
    missing.length && `${missing.length} missing`,
    unexpected.length && `${unexpected.length} unexpected`,
  ]);
  const [example] = [...missing, ...unexpected];
  return {
    title: `The checkpoint's keys do not match the model${example ? `: ${counts.join(", ")}` : ""}`,
    reason: `It was saved from another architecture, configuration or library version${example ? `, which differs in \`${example}\`` : ""}.`,
    advice: "Build the model as it was when saved. Use `strict=False` only if every listed key is omitted on purpose.",
    remedy,
  };
}

/** Returns whether `prefix` explains both lists. A BatchNorm counter is never reported as missing. */
function mapsEveryKey(prefix: string, prefixed: string[], unprefixed: string[]): boolean {
  const [long = [], short = []] = [prefixed, unprefixed].map((keys) =>
    keys.filter((key) => !key.endsWith("num_batches_tracked")),
  );
  const count = Math.min(long.length, short.length);
  if (count === 0) return prefix in WRAPPERS && long.length >= MIN_TRUNCATED_KEYS;
  if (count < MIN_TRUNCATED_KEYS && long.length !== short.length) return false;
  const names = new Set(short);
  return (
    long.every((key) => key.startsWith(prefix)) &&
    long.filter((key) => names.has(key.slice(prefix.length))).length === count
  );
}

/** Returns the prefix that maps most `unprefixed` keys to `prefixed` keys. Either list may be truncated. */
function findKeyPrefix(prefixed: string[], unprefixed: string[]): string | undefined {
  const [first = ""] = prefixed;
  const known = Object.keys(WRAPPERS).find((prefix) => first.startsWith(prefix) && !unprefixed[0]?.startsWith(prefix));
  const tail = unprefixed.find((key) => first.endsWith(`.${key}`));
  if (tail === undefined) return known;
  const prefix = first.slice(0, -tail.length);
  const names = new Set(unprefixed);
  const matched = prefixed.filter((key) => key.startsWith(prefix) && names.has(key.slice(prefix.length)));
  return matched.length * 2 >= Math.min(prefixed.length, unprefixed.length) ? prefix : known;
}
