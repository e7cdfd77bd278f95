import type { Frame } from "../log/traceback/exception.ts";
import { isAbsolute } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { PathCandidate } from "./candidates.ts";
import { hasFunction, readLines } from "./source-lines.ts";
import { isLibraryPath } from "../workspace/library-paths.ts";

/** A logged path, its frames, and the local file that matches it best. */
interface PathMatch {
  logged: string;
  frames: Frame[];
  candidate?: PathCandidate;
}

/**
 * Returns whether the local file only shares its name with the logged one. A library that was cloned, or installed with
 * `pip --target`, has no `site-packages` in its path, and also has files such as `utils.py` and `train.py`.
 */
export async function isFalsePathMatch(
  match: PathMatch,
  matches: readonly PathMatch[],
  context: AnalysisContext,
): Promise<boolean> {
  const { logged, frames, candidate } = match;
  if (!candidate || candidate.suffixLength === Infinity || candidate.sourceMatch > 0) return false;
  if (INSIDE_TORCH.test(`/${logged}`) && /\/torch(?:\/|$)/.test(`/${candidate.loggedBase}`)) return true;
  if ((!isAbsolute(logged) && !logged.startsWith("~")) || STAGED_COPY.test(logged)) return false;

  // Files of one project have the same base directory.
  const packageDirectory = getPackageDirectory(candidate.loggedBase);
  const hasSameBase = (other: PathMatch): boolean => other.candidate?.loggedBase === candidate.loggedBase;
  if (matches.some((other) => isEntry(other, matches) && hasSameBase(other) && other !== match)) return false;
  const isPackaged = (other: PathMatch): boolean =>
    packageDirectory !== undefined && getPackageDirectory(other.logged) === packageDirectory;
  const found = matches.filter((other) => other !== match && other.candidate && isAbsolute(other.logged));
  const anchors = found.filter((other) => !isPackaged(other));
  if (packageDirectory !== undefined && !isEntry(match, matches)) {
    const missing = matches.filter((other) => !other.candidate && isPackaged(other) && !isLibraryPath(other.logged));
    if (anchors.length > 0 || missing.length > found.length) return true;
  }
  if (found.some(hasSameBase)) return false;
  // Two logged files cannot both be this one. A relative path is another file only if its common suffix is longer.
  const competingMatches = matches.filter(
    (other) => anchors.includes(other) || (other.candidate?.suffixLength ?? 0) > candidate.suffixLength,
  );
  const hasHigherScore = (other: PathMatch): boolean => computeScore(other, matches) > computeScore(match, matches);
  if (competingMatches.some((other) => other.candidate?.file === candidate.file && hasHigherScore(other))) return true;
  const lines = await readLines(candidate.file, context);
  const contradicted = lines.some((line) => line.trim() !== "") && !frames.some((frame) => hasFunction(frame, lines));
  return contradicted && (candidate.suffixLength === 1 || anchors.length > 0);
}

/** Ray runs its workers in a copy of the project. */
const STAGED_COPY = /\/working_dir_files\//;
/** Users also keep projects in a directory named `torch`, so only PyTorch's own modules match. */
const INSIDE_TORCH =
  /\/torch\/(?:(?:nn|autograd|cuda|distributed|optim|amp|multiprocessing|utils\/data|_\w+)\/|(?:_\w+|functional|serialization|tensor)\.py$)/;

/** Matches a path up to a directory with the name of a well-known package. */
const PACKAGE = new RegExp(
  `^.*/(?:${[
    "torch|torchvision|torchaudio|torch_geometric|torchmetrics|triton|apex|flash_attn|xformers|bitsandbytes",
    "transformers|accelerate|diffusers|datasets|peft|trl|timm|tokenizers|huggingface_hub|safetensors",
    "deepspeed|megatron|colossalai|fairseq|fairscale|horovod|vllm|ray|nemo|lightning|pytorch_lightning|lightning_fabric",
    "mmcv|mmengine|mmdet|mmdet3d|mmseg|detectron2|ultralytics|hydra|omegaconf|wandb|tqdm",
    "tensorflow|keras|jax|flax|numpy|scipy|pandas|sklearn|PIL",
  ].join("|")})(?=/)`,
);

function getPackageDirectory(path: string): string | undefined {
  return PACKAGE.exec(`${path}/`)?.[0];
}

/** The outermost frame that has a local match is the user's script. Markdown drops the name `<module>`. */
function isEntry(match: PathMatch, matches: readonly PathMatch[]): boolean {
  const isTopLevel = match.frames.some(({ name = "<module>" }) => name === "<module>");
  return isTopLevel && matches.find((other) => other.candidate) === match;
}

/** Of two logged files that match one local file, the one with the higher score is the user's. */
function computeScore(match: PathMatch, matches: readonly PathMatch[]): number {
  const { sourceMatch: quoted = 0, suffixLength: tail = 0, loggedBase } = match.candidate ?? {};
  const sameBaseCount = matches.filter((other) => other.candidate?.loggedBase === loggedBase).length;
  return 100 * quoted + 10 * Math.min(tail, 9) + sameBaseCount + Number(isEntry(match, matches));
}
