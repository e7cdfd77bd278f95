import { captureGroups, getMessage } from "../message.ts";
import type { MatchContext } from "../rule.ts";

// PyTorch's `TypeError` is excluded: it lists signatures, which contain terms such as `dim` and `dtype`.
const CHECK_FAILED =
  /^(?:[\w.]{1,80}\.)?(?:Runtime|Value|Index|Assertion|NotImplemented|InvalidArgument)Error: (.{1,300})/;
const JAX_CHECK_FAILED = /^TypeError: (?!.{0,100}\(\) )(.{1,300})/;
const REQUIREMENT =
  /\b(?:expect(?:ed|s)?|must|should|needs?|requires?|only|mismatch\w{0,3}|inconsistent|incompatible|too (?:many|few)|can ?not|(?:does|do)(?: not|n't))\b/i;
const INSTALLED = /(?:site|dist)-packages|\/lib\/python\d|^</i;
const TENSOR_LIBRARY =
  /\/(?:torch\/(?:nn\/(?!parallel)|_refs|functional|_tensor|_ops|autograd)|torch(?:vision|audio|metrics)|numpy|tensorflow|keras|jax|flax|einops)/;

/**
 * Returns whether an operator's argument check failed with a message that matches `subject`. Operators have hundreds of
 * differently worded checks. A `raise` or `assert` in user code does not match.
 */
export function matchesOperatorError(context: MatchContext, subject: RegExp): boolean {
  const inJax = /[\\/]jax[\\/]_src[\\/]/.test(context.failure?.frames.at(-1)?.path ?? "");
  const [message] = captureGroups(getMessage(context), CHECK_FAILED, ...(inJax ? [JAX_CHECK_FAILED] : []));
  return message !== undefined && subject.test(message) && REQUIREMENT.test(message) && isRaisedByOperator(context);
}

/** Returns whether the innermost frame is an operator call, and not a `raise` or `assert` in user code. */
export function isRaisedByOperator({ failure }: MatchContext): boolean {
  const frame = failure?.frames.at(-1);
  if (!frame) return false;
  const path = frame.path.replaceAll("\\", "/");
  return INSTALLED.test(path) ? TENSOR_LIBRARY.test(path) : !/^(?:raise|assert)\b/.test(frame.source ?? "");
}
