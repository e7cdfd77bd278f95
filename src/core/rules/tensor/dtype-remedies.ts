import { isFloatDtype } from "../../frameworks/dtypes.ts";
import { findFrame } from "../evidence.ts";
import { getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { MatchContext } from "../rule.ts";

const LOSS_FRAME = /torch[\\/]nn[\\/](?:modules[\\/]loss\.py|functional\.py.{0,60}(?:entropy|_loss|kl_div))/;
/** These messages name the input's dtype first and the weight's second. */
const LAYER_MESSAGE = /have the same dtype|[Ii]nput type \(|RNN input dtype|[Ee]xpected scalar type \w{1,20} but found/;

/** Returns the remedies for a mismatch other than that of class labels. `dtypes` are those of the message, in order. */
export function requestDtypeRemedies(dtypes: string[], context: MatchContext): RemedyRequest[] {
  const message = getMessage(context);
  const [first, second] = dtypes;
  const requestInputCast = (actualDtype: string | undefined, expectedDtype: string): RemedyRequest[] => [
    { id: "cast-inputs", actualDtype, expectedDtype },
  ];
  if (message.includes("'indices'")) return requestInputCast(first, "int64");
  // `Found dtype` comes from a loss, also when it is raised in `backward()`.
  if (message.includes("Found dtype")) return [{ id: "float-targets", actualDtype: first, expectedDtype: second }];
  if (findFrame(context, LOSS_FRAME))
    return [{ id: "float-targets", actualDtype: dtypes.find((dtype) => dtype !== "float32") }];
  if (message.includes("input must have the type") && first) return requestInputCast(second, first);
  // A normalization layer with half-precision weights does not name their dtype.
  if (message.includes("expect parameter to have scalar type")) return [{ id: "cast-inputs", actualDtype: first }];
  if (message.includes("mixed dtype (CPU)") && !first) return requestInputCast(undefined, "float32");
  if (/(?:norm|conv|pool|addmm)\w{0,30}" not implemented/.test(message) && !isFloatDtype(first))
    return requestInputCast(first, "float32");
  if (!LAYER_MESSAGE.test(message) || !second || !isFloatDtype(second)) return [];
  // An optimizer's epsilon underflows in float16 weights, so float32 weights are the better repair.
  const weights: RemedyRequest[] =
    second === "float16" ? [{ id: "full-precision", failingDtype: "float16", onlyIfFound: true }] : [];
  return [...requestInputCast(first, second), ...weights];
}
