import type { ParsedException } from "../../log/traceback/exception.ts";
import { filterTruthy, findFrame, quoteError } from "../evidence.ts";
import { captureGroups, stripPreamble, summarizeMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

/** Typical causes of common exceptions in training code. The first match applies. */
const HINTS: [pattern: RegExp, hint: string][] = [
  [
    /cannot identify image|image file is truncated|!_src\.empty|!ssize\.empty/,
    "An image file is corrupt, missing or not an image.",
  ],
  [
    /num_samples should be a positive/,
    "The dataset is empty, usually because its path or file pattern matches nothing.",
  ],
  [/'NoneType' object/, "Something returned `None`, as `cv2.imread` and `dict.get` do when they find nothing."],
  [
    /stride in the given numpy array is negative/,
    "The array is a flipped view, as after `[::-1]`. Pass its `.copy()`.",
  ],
  [
    /support the deepcopy protocol/,
    "The object stores a non-leaf tensor, such as a stored output or `weight_norm`'s weight.",
  ],
  [
    /use_libuv was requested/,
    "This PyTorch build, as on Windows, has no libuv store. Set `USE_LIBUV=0`, or start a single process without a launcher.",
  ],
  [
    /no_sync context manager is incompatible with gradient partitioning/,
    "DeepSpeed 0.16 rejects the `no_sync` call that older Transformers and Accelerate versions make under ZeRO. Upgrade both, or install `deepspeed==0.15.4`.",
  ],
  [/File too large/, "A write exceeded the maximum file size that the file system or `ulimit -f` allows."],
  [/Missing mandatory value/, "The configuration leaves this value as `???`, to be given on the command line."],
  [/Config(?:Attribute|Key)Error/, "The configuration that this run composed has no such key."],
  [
    /unexpected keyword argument|required (?:positional|keyword-only) argument|positional arguments? but \d/,
    "The arguments do not match the function's signature. For a library function, the code was written for a different version.",
  ],
  [/'Namespace' object has no attribute/, "No option has this name, or the options come from an older checkpoint."],
  [
    /(?:operand type\(s\) for|not supported between instances of).{0,60}'str'/,
    "A number was parsed as a string: from an option without `type=`, or from YAML, where PyYAML reads `1e-4` as a string.",
  ],
  [/^KeyError/, "A sample, config or checkpoint lacks this key, or spells it differently."],
  [/^IndexError/, "An index is out of range, often because a list is empty."],
  [/^ZeroDivisionError/, "A divisor was zero, such as the length of an empty DataLoader."],
  [/^AssertionError/, "An assertion failed. The failing line shows the expected condition."],
  [
    /^(?:NameError|UnboundLocalError)/,
    "The name is misspelled, not imported, or set only in a branch that did not run.",
  ],
  [/^(?:Syntax|Indentation|Tab)Error/, "The file is not valid for this version of Python."],
  [/^Unicode(?:De|En)codeError/, 'The text is not in the expected encoding. Pass `encoding="utf-8"` when opening it.'],
  [/^PermissionError/, "The user has no permission for that path, or another program has the file open."],
  [/values to unpack/, "The batch or the function's result has a different number of elements than this line unpacks."],
];

const MISSING_NAME = [
  /^KeyError: '([\w./-]{1,100})'/,
  /Config(?:Attribute|Key)Error: (?:Key '|Missing key )(\w{1,100})/,
  /^AttributeError: '\w{1,100}' object has no attribute '(\w{1,100})'/,
  /unexpected keyword argument '(\w{1,100})'/,
];
const STRING_OPERAND = /^TypeError: .{0,300}(?:\bstr\b|multiply sequence)|format code '\w' for object of type 'str'/;

const WRAPPER = /^Error executing job with overrides|^ImportError: lazy import of|See root cause above|EngineDeadError/;
const OPAQUE =
  /errors? above|see above|^[\w.]{0,80}(?:XlaRuntime|JaxRuntime|Internal|Unknown|FailedPrecondition|Unimplemented)Error|Error in execution/;

export const pythonExceptionRule = defineRule({
  kind: "python.exception",
  name: "Python exception",
  about:
    "Any exception that no other kind covers. It is located at the innermost frame of your own code. By default the editor reports it only in runs that use a machine-learning framework.",
  priority: -100,
  match: ({ failure }) => failure,
  traits: (_failure, { text }) => ({ specificity: getSpecificity(text), isUnclassified: true }),
  explain(failure, context) {
    const hint = HINTS.find(([pattern]) => pattern.test(context.text))?.[1];
    const where = [failure, ...context.outer].find((link) => link.where)?.where;
    const name = failure.frames.at(-1)?.name;
    const location = [name && !name.startsWith("<") ? `in \`${name}\`` : "", where ?? ""].filter(Boolean).join(", ");
    return {
      title: formatTitle(failure),
      verdict: failure.type
        ? `\`${failure.type}\` was raised${location ? ` ${location}` : ""} and interrupted the program.`
        : "The log shows a failure, but not the name of the exception.",
      confidence: hint ? "likely" : "possible",
      causes: [
        [
          hint ?? "No known cause matches this exception. See its message and innermost frame.",
          quoteError(context),
          findFrame(context, /./),
        ],
      ],
      advice: [
        where?.includes("DataLoader") &&
          "To find the sample, print its index in `__getitem__`, or debug with `num_workers=0`.",
      ],
      remedies: listRemedies(context.text),
    };
  },
});

/** These messages have many causes, so each remedy is listed only if the source confirms its own. */
function listRemedies(text: string): RemedyRequest[] {
  const [unknownName] = captureGroups(text, ...MISSING_NAME);
  const [fullKey] = captureGroups(text, /is not in struct\s{1,20}full_key: ([\w.]{1,200})/);
  return filterTruthy<RemedyRequest>([
    fullKey && { id: "rename-override", unknownName: fullKey },
    unknownName && { id: "rename-key", unknownName },
    /^KeyError|out of bounds for size 0/.test(text) && { id: "keep-columns", unknownName },
    STRING_OPERAND.test(text) && { id: "parse-number" },
  ]);
}

function getSpecificity(text: string): Specificity {
  if (text === "") return Specificity.Truncated;
  if (WRAPPER.test(text)) return Specificity.Wrapper;
  return OPAQUE.test(text) ? Specificity.Opaque : Specificity.Definite;
}

function formatTitle({ type, message }: ParsedException): string {
  const summary = stripPreamble(message).split("\n", 1)[0];
  return (
    summarizeMessage(filterTruthy([type.split(".").at(-1), summary]).join(": "), 160) ||
    "The traceback is truncated before its exception"
  );
}
