import type { CausalTraits } from "../rules/traits.ts";
import { isLibraryPath } from "../workspace/library-paths.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { reportsRunFailure } from "./reported-error.ts";
import { getExceptionChain, type FailureOccurrence } from "./occurrence.ts";
import { getPrecedingText } from "./context-lines.ts";

/**
 * Whether the way in which a failure was printed indicates a real error. It does not rank causes. `high` is an error.
 * `medium` is one unless the output continues. `low` only helps to explain another failure.
 */
export type ErrorConfidence = "high" | "medium" | "low";

// TensorFlow and XLA log at level E and then continue, such as on the CPU or with less memory.
const LOW_LOG_LEVEL =
  /^\[?[WI]\d{0,4} |\b[WIE] (?:tensorflow|external|xla|\.\/)|^[WIE]\d{4} [\d:.]{8,30} +\d+ \w{1,60}\.cc|\bWARN(?:ING)?\b|[Ww]arning\b|NCCL INFO|\[[EW]:onnxruntime|NVIDIA-SMI|Failed to initialize NVML|^wandb: /;
// A job script's monitors are killed when it ends, and its setup commands can fail harmlessly.
const AUXILIARY_COMMAND =
  /(?:Killed|Terminated|Hangup) {2,40}\(? ?(?:nvidia-smi|tensorboard|sleep|watch|tail|Xvfb|while|ssh)\b|^(?:CommandNotFound|Conda\w{0,30})Error/;
// Many detection extensions only print that a kernel did not run, and continue with uninitialized memory.
const SKIPPED_KERNEL = /\berror in \w{1,80}: (?:no kernel image|invalid device function)/;
// protobuf prints the first on import. SLURM prints the second after healthy jobs too, since it counts the page cache.
const KNOWN_NOISE = /object has no attribute 'GetPrototype'|memory limit at some point/;
// A job script can continue after a failed step.
const FAILED_STEP = /: Exited with exit code \d/;
const BARE_SIGNAL_NAME = /^\s*(?:Killed|Aborted|Terminated|Hangup)\s*$/;
const TELEMETRY_PATH =
  /[\\/](?:wandb|sentry_sdk|comet_ml|neptune|clearml|mlflow|swanlab|tensorboardX?|codecarbon|debugpy)[\\/]|tqdm[\\/]_monitor|safetensors_conversion\.py|_telemetry\.py/;
const INSTALLER_PATH =
  /[\\/](?:pip[\\/]_|pip-(?:install|build|req)|setuptools[\\/]|conda[\\/](?:cli|exception|gateways))|<pip-setuptools-caller>|[\\/]site\.py$|<frozen site>/;
const CLEANUP_PATH =
  /multiprocess(?:ing)?[\\/](?:util|resource_tracker)\.py$|logging[\\/]__init__\.py$|weakref\.py$|model_selection[\\/]_validation\.py$/;
// Dynamo announces a suppressed error with `WON'T CONVERT`, and then `due to:`.
const WARNING_PREFIX = /\bWARNING\b|due to: ?$/;
const ENTRY_POINT_NAME = /^(?:<module>|_run_module_as_main|_bootstrap|_bootstrap_inner|_wrap)?$/;

export function getErrorConfidence(occurrence: FailureOccurrence, traits: CausalTraits): ErrorConfidence {
  const { line, failure } = occurrence;
  if (traits.isAlwaysFatal) return "high";
  if (!line) return failure ? getTracebackConfidence(failure, traits, occurrence) : "high";
  if (LOW_LOG_LEVEL.test(line.text) && !/death signal| errored: /.test(line.text)) return "low";
  if (AUXILIARY_COMMAND.test(line.text)) return "low";
  if (KNOWN_NOISE.test(line.text) || (traits.isUnclassified && isQuotedInReport(occurrence))) return "low";
  if (SKIPPED_KERNEL.test(line.text) || (failure && reportsRunFailure(failure))) return "high";
  // An exception can terminate a process only once.
  if (traits.isUnclassified && occurrence.count > Math.max(1, occurrence.ranks.size)) return "low";
  return traits.isRecoverable || BARE_SIGNAL_NAME.test(line.text) || FAILED_STEP.test(line.text) ? "medium" : "high";
}

/** Returns true if `failure` reached the top of its process or thread. A caught one starts at an inner frame. */
export function isUncaught(failure: ParsedException): boolean {
  if (failure.ending === "abort" || failure.ending === "dump") return true;
  const [frame] = failure.frames;
  if (!frame) return false;
  return frame.cell !== undefined || ENTRY_POINT_NAME.test(frame.name ?? "") || /\/bin\/[^/]{1,100}$/.test(frame.path);
}

/** Returns true if the failure ended a whole command, and not one rank or worker. */
export function endsCommand({ frames: [outermost], rank }: ParsedException): boolean {
  return (
    rank === undefined &&
    (outermost?.cell !== undefined || (outermost?.name === "<module>" && outermost.path !== "<string>"))
  );
}

export function isInInstaller({ frames }: ParsedException): boolean {
  return frames.slice(0, 3).some(({ path }) => INSTALLER_PATH.test(path));
}

function getTracebackConfidence(
  failure: ParsedException,
  traits: CausalTraits,
  occurrence: FailureOccurrence,
): ErrorConfidence {
  // NumPy prints this with the whole stack, and the import often continues.
  if (failure.message.startsWith("_ARRAY_API not found") || isWorkerDeathAtExit(failure, occurrence)) return "medium";
  if (failure.ending === "ignored" || /--- Logging error ---|atexit/.test(getPrecedingText(occurrence))) return "low";
  // Workers that are finalized together interleave, which can separate a traceback from its "Exception ignored".
  if (failure.frames[0]?.name === "__del__" || failure.message.includes("can only test a child process")) return "low";
  if (/(?:System|Generator)Exit$/.test(failure.type)) return "low";
  if (failure.ending === "dump" && traits.isGeneric) return "low";
  const paths = getExceptionChain(failure).flatMap(({ frames }) => frames.map(({ path }) => path));
  const isLibraryOnly = paths.length > 0 && paths.every(isLibraryPath);
  const { path: entryPath = "", name = "" } = failure.frames[0] ?? {};
  const isUnspecific = traits.isGeneric || traits.isWorkerExit;
  if (isUnspecific && isLibraryOnly && name !== "<module>" && name !== "_run_module_as_main") {
    if (paths.some((path) => TELEMETRY_PATH.test(path)) || CLEANUP_PATH.test(entryPath)) return "low";
    // A worker's queue loses its reader whenever a loop stops early.
    if (name === "_feed" || name === "_serve") return "medium";
  }
  // Libraries log the failure of an optional component, such as a kernel package or the compiler, and continue.
  const isCaught = name === "<module>" ? /-packages[\\/]/.test(entryPath) : !isUncaught(failure);
  if (isLibraryOnly && isCaught && traits.isOptional)
    return WARNING_PREFIX.test(getPrecedingText(occurrence)) ? "low" : "medium";
  return isInInstaller(failure) || (failure.type === "" && failure.message === "") ? "medium" : "high";
}

/** Python does not indent an exception line. Indented after a colon it is a quotation, as in Numba's warnings. */
function isQuotedInReport(occurrence: FailureOccurrence): boolean {
  const ownText = occurrence.context.find(({ logLine }) => logLine === occurrence.firstLine)?.text ?? "";
  const precedingText = getPrecedingText(occurrence);
  return (
    occurrence.failure?.hasNoStack === true &&
    precedingText.endsWith(":") &&
    ownText.search(/\S/) > Math.max(0, precedingText.search(/\S/))
  );
}

/** Interpreter exit also ends idle workers, so only a fatal signal or the start of the log indicates a failure. */
function isWorkerDeathAtExit({ message }: ParsedException, occurrence: FailureOccurrence): boolean {
  if (!message.startsWith("DataLoader worker") || !getPrecedingText(occurrence).includes("atexit")) return false;
  return /signal: (?:Killed|Bus error)/.test(message) || occurrence.firstLine <= 2;
}
