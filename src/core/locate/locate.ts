import type { Incident } from "../incidents/incident.ts";
import { readInvocation, type Invocation } from "../invocation/read-invocation.ts";
import { findFallbackLocation } from "../resolve/call-sites.ts";
import type { Frame } from "../log/traceback/exception.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { truncateText, type SourceRange } from "../text/text.ts";
import { findSourceCause } from "./source-cause.ts";
import { readLines } from "./source-lines.ts";
import type { PrimaryLocation, LocatedFrame, IncidentLocations, RelatedLocation } from "./locations.ts";
import { getFrameRange } from "./range.ts";
import { resolveFrames, type ResolvedFrame } from "./resolve-frame.ts";

/** A frame in the user's code. */
interface UserFrame extends ResolvedFrame {
  frame: Frame;
}

/**
 * Returns the locations of `incident`. The primary one is the innermost user frame, or else the rule's fallback
 * location.
 */
export async function locateIncident(
  incident: Incident,
  run: RunContext,
  context: AnalysisContext,
): Promise<IncidentLocations> {
  const symptoms = incident.symptoms.filter((symptom) => symptom.frames.length > 0).slice(0, MAX_RELATED);
  const frames = [...incident.stacks, ...symptoms].flatMap((holder) => holder.frames);
  const invocation = await readInvocation(run, context);
  const resolved = await resolveFrames(frames, run.command === undefined ? run.cwd : invocation.cwd, context);
  const getUserFrames = (stack: readonly Frame[]): UserFrame[] =>
    stack.flatMap((frame) => {
      const resolvedFrame = resolved.get(frame);
      return resolvedFrame ? [{ ...resolvedFrame, frame }] : [];
    });

  const [primaryFrame, ...callers] = incident.stacks.flatMap((stack) => getUserFrames(stack.frames).reverse());
  const script = findEntryScript(getUserFrames(frames), invocation);
  const { site, asynchronous } = incident.reading;
  const synchronous = asynchronous ? await isLaunchBlocking(run, script, context) : undefined;
  const siteRange =
    site && (!primaryFrame || synchronous === false)
      ? await findFallbackLocation(
          site,
          {
            run,
            script,
            frames: getUserFrames(frames),
            logLines: site === "job-command" ? [incident.error.text] : undefined,
          },
          context,
        )
      : undefined;
  const defect = incident.causeSearch && (await findSourceCause(incident.causeSearch.trend, { run, script }, context));
  const range = primaryFrame ? await getFrameSpan(primaryFrame, context) : (defect?.node.span ?? siteRange);
  const launchSites =
    !defect && siteRange && range && (siteRange.file !== range.file || siteRange.start.line !== range.start.line)
      ? [{ ...siteRange, label: context.formatPath(siteRange.file), message: LAUNCH_SITE_MESSAGE }]
      : [];
  const symptomFrames = symptoms.flatMap(({ frames: stack, text }) => {
    const innermost = getUserFrames(stack).at(-1);
    const message = `Also stopped here: ${truncateText(text.split("\n", 1)[0] ?? "", MAX_MESSAGE_LENGTH)}`;
    return innermost ? [{ ...innermost, message }] : [];
  });
  const peerFrames = incident.stacks.flatMap(({ label, frames: stack, isPeer }) => {
    const innermost = isPeer && getUserFrames(stack).at(-1);
    return innermost ? [{ ...innermost, message: `${label}: waiting here` }] : [];
  });
  const calls = callers.map((caller) => ({ ...caller, message: formatCallMessage(caller.frame) }));
  return {
    location: range && (await toLocation(range, primaryFrame, context)),
    related: [...launchSites, ...(await toRelated([...calls, ...symptomFrames, ...peerFrames], primaryFrame, context))],
    stacks: incident.stacks.map(({ label, frames: stack }) => ({
      label,
      frames: stack.map((frame) => toLocatedFrame(frame, resolved.get(frame), context)),
    })),
    script,
    elsewhere: primaryFrame?.elsewhere ?? [...resolved.values()].some((resolvedFrame) => resolvedFrame.elsewhere),
    synchronous,
    ...(defect && { cause: defect.cause }),
  };
}

const LAUNCH_SITE_MESSAGE = "The kernel that failed was probably launched here";
const MAX_RELATED = 20;
const MAX_MESSAGE_LENGTH = 120;
const CONTEXT_LINES = 3;
const MAX_SHOWN_LINE_LENGTH = 400;

/** A command may start several programs. The one that failed is the outermost frame, unless the stack was truncated. */
function findEntryScript(frames: UserFrame[], invocation: Invocation): string | undefined {
  if (frames.some(({ file }) => file === invocation.script)) return invocation.script;
  const top = frames.find(({ frame }) => frame.name === "<module>" && !frame.cell);
  return top?.file ?? invocation.script ?? frames.find(({ frame }) => !frame.cell)?.file;
}

async function isLaunchBlocking(
  run: RunContext,
  script: string | undefined,
  context: AnalysisContext,
): Promise<boolean> {
  const { env } = await readInvocation(run, context, script);
  const lines = script === undefined ? [] : await readLines(script, context);
  const isSet = /^os\.environ(?:\[|\.setdefault\()["']CUDA_LAUNCH_BLOCKING["'](?:\] *=|,) *["']1["']/;
  return env.get("CUDA_LAUNCH_BLOCKING")?.text === "1" || lines.some((line) => isSet.test(line));
}

async function getFrameSpan({ file, line, frame }: UserFrame, context: AnalysisContext): Promise<SourceRange> {
  return { file, ...getFrameRange(frame, line, await readLines(file, context)) };
}

async function toLocation(
  span: SourceRange,
  userFrame: UserFrame | undefined,
  context: AnalysisContext,
): Promise<PrimaryLocation> {
  const basis = userFrame ? (userFrame.frame.cell ? "cell" : "frame") : "inferred";
  const { line } = span.start;
  const firstLine = Math.max(1, line - CONTEXT_LINES);
  const lines = (await readLines(span.file, context)).slice(firstLine - 1, line + CONTEXT_LINES);
  const source = { firstLine, lines: lines.map((text) => truncateText(text, MAX_SHOWN_LINE_LENGTH)) };
  return { ...span, basis, label: context.formatPath(span.file), drift: userFrame?.drift, source };
}

function formatCallMessage({ name }: Frame): string {
  return name && !name.startsWith("<") ? `Called from ${name}` : "Called from here";
}

function toRelated(
  entries: (UserFrame & { message: string })[],
  primaryFrame: UserFrame | undefined,
  context: AnalysisContext,
): Promise<RelatedLocation[]> {
  const getKey = (resolvedFrame?: UserFrame): string => `${resolvedFrame?.file}:${resolvedFrame?.line}`;
  // For the same line, a symptom's entry replaces the less informative call entry.
  const distinct = new Map(entries.map((entry) => [getKey(entry), entry]));
  distinct.delete(getKey(primaryFrame));
  return Promise.all(
    [...distinct.values()].slice(0, MAX_RELATED).map(async (entry) => ({
      ...(await getFrameSpan(entry, context)),
      label: context.formatPath(entry.file),
      message: entry.message,
    })),
  );
}

function toLocatedFrame(frame: Frame, resolved: ResolvedFrame | undefined, context: AnalysisContext): LocatedFrame {
  if (!resolved) return frame;
  return { ...frame, local: { file: resolved.file, line: resolved.line, label: context.formatPath(resolved.file) } };
}
