import type { Checkpointing, ResumeTarget } from "../../checkpoints/checkpointing.ts";
import type { ArgumentResume, PointerResume } from "../../frameworks/framework.ts";
import { getOptionValue } from "../../invocation/word.ts";
import type { InvocationContext } from "../../resolve/model/invocation-context.ts";
import { findFilesContaining } from "../../resolve/model/source-files.ts";
import { findOptions } from "../../resolve/python/options.ts";
import { findArgument, getLiteralValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getBaseName, getDirectoryName } from "../../workspace/paths.ts";
import type { Remedy } from "../model/remedy.ts";
import { resumeWithArgument } from "./resume-argument.ts";
import {
  NO_RESUME_OPTION,
  passBooleanFlag,
  passFlag,
  resumeWithProjectFlag,
  SELECTS_OTHER_CHECKPOINT,
  type Resumption,
} from "./resume-flag.ts";

/** Returns the change after which the program continues from `target` with `remedy` still in effect. */
export async function resumeProgram(
  { format, training }: Checkpointing,
  target: ResumeTarget,
  remedy: Remedy,
  run: InvocationContext,
): Promise<Resumption> {
  if (!format) return resumeWithProjectFlag(target, run);
  if ("pointerFile" in format.resume) return resumeWithPointer(format.resume, target, run);
  const { parameter, batchSizeRestore: restore } = format.resume;
  if (restore && remedy.id === "lower-size" && /batch/i.test(remedy.key) && !/eval/i.test(remedy.title)) {
    const file = await run.project.read(`${target.path}/${restore.file}`);
    if (restore.pattern.test(file?.text ?? "")) return { obstacle: restore.message };
  }
  if (!format.name.test(getBaseName(target.path))) return NO_RESUME_OPTION;
  if (training?.isCli) return passFlag(`--${parameter}`, target.label, run);
  const [call, otherCall] = training?.calls ?? [];
  return call && !otherCall ? resumeTrainer(call, format.resume, target, run) : NO_RESUME_OPTION;
}

async function resumeTrainer(
  call: SyntaxNode,
  resume: ArgumentResume,
  target: ResumeTarget,
  run: InvocationContext,
): Promise<Resumption> {
  const { parameter, position, flagParser, newest } = resume;
  const argument = findArgument(call, parameter, position);
  const { text } = call.source;
  const hasFlag = (flag: string): boolean => getOptionValue(run.invocation.args, flag) !== undefined;
  if (argument && getLiteralValue(argument) === undefined) {
    const forwardsFlag = flagParser && text.includes(`.${parameter}`) && hasFlag(flagParser.requiredFlag);
    if (forwardsFlag && (await isUsed(flagParser.usage, run))) return passFlag(`--${parameter}`, target.label, run);
    const selectsNewest = newest && text.includes(newest.call) && !text.includes(newest.unless);
    if (selectsNewest && !hasFlag(`--${parameter}`)) return target.isNewest ? { change: {} } : SELECTS_OTHER_CHECKPOINT;
  }
  if (newest && getLiteralValue(argument) === true && target.isNewest) return { change: {} };
  return resumeWithArgument(call, resume, target, run);
}

async function resumeWithPointer(
  resume: PointerResume,
  target: ResumeTarget,
  run: InvocationContext,
): Promise<Resumption> {
  const pointer = await run.project.read(`${getDirectoryName(target.path)}/${resume.pointerFile}`);
  const isNewest = getBaseName(pointer?.text.trim() ?? "") === getBaseName(target.path);
  if (isNewest && (await isUsed(resume.unconditionalUsage, run))) return { change: {} };
  const [option] = resume.declaresFlag ? [{ stores: true }] : await findOptions("resume", run);
  if (!option || !(await isUsed(resume.flagUsage, run))) return NO_RESUME_OPTION;
  return option.stores
    ? passBooleanFlag("--resume", { ...target, isNewest }, run)
    : passFlag("--resume", target.label, run);
}

async function isUsed(pattern: RegExp | undefined, run: InvocationContext): Promise<boolean> {
  return pattern !== undefined && (await findFilesContaining(pattern, run)).length > 0;
}
