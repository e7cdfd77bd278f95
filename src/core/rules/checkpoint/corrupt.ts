import { findFrame, quoteError } from "../evidence.ts";
import { getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";

const DAMAGED =
  /PytorchStreamReader failed (?:reading|locating)|failed finding central directory|Error while deserializing(?: header|:)|inline_container\.cc:\d{1,5}\] \. file (?:not found|in archive)|hasRecord\("version"\)|unexpected EOF(?:, expected \d|\. The file might)|filename 'storages' not found|Invalid magic number; corrupt|storage has wrong (?:byte )?size|Unsupported operand \d|is a zip archive \(did you mean|Unable to load weights from pytorch checkpoint|unable to (?:synchronously )?open file \((?:truncated file|file signature not found)|not an sstable \(bad magic number\)/i;
/** Generic unpickling errors. They match only if a frame shows a checkpoint load. */
const BAD_PICKLE =
  /invalid load key|pickle data was truncated|Ran out of input|^EOFError|could not find MARK|unpickling stack underflow|BadZipFile|load persistent id instruction|Errno 22\] Invalid argument/;

export const checkpointCorruptRule = defineRule({
  kind: "checkpoint.corrupt",
  name: "Corrupt checkpoint",
  about:
    "The file is truncated, or is not a checkpoint at all. A save or download was interrupted, or the file is a Git LFS pointer or an HTML page under a checkpoint's name.",
  priority: 2,
  traits: { isMissingInput: true },
  triggers: ["PytorchStreamReader failed", "Error while deserializing header"],
  match(context) {
    const message = getMessage(context);
    const loading =
      BAD_PICKLE.test(message) &&
      findFrame(
        context,
        /torch\/serialization\.py:\d+ in (?:_?load|_legacy_load|__init__)|torch\.load\(|\w{0,20}load\w{0,30}\(.{0,80}(?:ckpt|checkpoint|weights)/,
      );
    return DAMAGED.test(message) || loading ? message : undefined;
  },
  explain(message, context) {
    const error = quoteError(context, /operand/);
    // The first byte identifies the format: "v" for a Git LFS pointer, "<" for HTML.
    const isLfsPointer = /load key, 'v'|operand 118\b/.test(message);
    const isHtml = /load key, '<'|operand 60\b/.test(message);
    const isWrongFormat =
      /load key|operand|magic number|HeaderTooLarge|header too large|signature|zip archive \(did/i.test(message);
    const reason = isLfsPointer
      ? "The file is probably a Git LFS pointer: the repository was cloned without its large files."
      : isHtml
        ? "The file is probably HTML: the download saved an error or sign-in page."
        : isWrongFormat
          ? "The file has a different format than the loader expects, or its header is corrupt."
          : "The save or download was interrupted by a killed job or a full disk, or several ranks wrote it at once.";
    return {
      title: isWrongFormat ? "Invalid checkpoint file format" : "The checkpoint is truncated or corrupt",
      verdict: "The file's contents are invalid, so no loader option can fix it.",
      confidence: isLfsPointer || isHtml ? "certain" : "likely",
      causes: [[reason, error]],
      advice: [
        isLfsPointer
          ? "Run `git lfs pull`."
          : "Check the file's size, then download it again or use the previous checkpoint.",
        !isWrongFormat && "When saving, write from one rank to a temporary name, and rename it afterwards.",
      ],
      site: "checkpoint-load",
    };
  },
});
