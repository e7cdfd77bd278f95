import type { Frame, ParsedException } from "./exception.ts";

/** Returns `exception` without the frames of the inspection probe, so that rules see the frame that called it last. */
export function removeProbeFrames(exception: ParsedException): ParsedException {
  const { frames, earlier } = exception;
  const previous = earlier && removeProbeFrames(earlier.failure);
  if (previous === earlier?.failure && !frames.some(isProbeFrame)) return exception;
  return {
    ...exception,
    frames: frames.filter((frame) => !isProbeFrame(frame)),
    ...(previous && { earlier: { ...earlier, failure: previous } }),
  };
}

function isProbeFrame({ path }: Frame): boolean {
  return path.includes("train_doctor_probe");
}
