/** Lines that contain an error message without reporting an error. */
const QUOTED_ERROR_PATTERNS = [
  // Python warnings, after which the run continues.
  /(?:User|Future|Deprecation|Runtime)Warning: /,
  // Probes and fall-backs of healthy runs, and noise at exit.
  /failed call to (?:cu|hip)Init|Could not load dynamic library|Unable to initialize backend|Plan failed with a|NCCL INFO|driver shutting down/,
  /from device: (?:\w+: )?CUDA_ERROR_OUT_OF_MEMORY|indicates that this is not a failure|CUDA exception! Error code|CUDA SETUP|Could not load the custom kernel/,
  // Source code, also as `grep -n` and `diff` print it.
  /^(?:[\w./-]{1,200}:\d+:)?[+-]?\s*(?:#\s|\/\/|(?:if|elif|except|raise|assert|return|or|and) [^"']{0,80}["']|(?:print|warnings\.warn|log(?:ger|ging)?\.\w+)\()/,
  /["'] (?:not )?in (?:str\(|repr\(|\w+\.args)/,
  // A test that passed, named after the error that it checks.
  /\s(?:\.\.\. ok|(?:PASSED|XFAIL|SKIPPED)(?: \([^()]{1,200}\))?(?: {1,200}\[ {0,2}\d{1,3}%\])?)$/,
  // Advice about an error that has not happened.
  /\b(?:[Ii]f|[Ww]hen) you (?:see|get|hit|encounter|run into|face|experience|meet|observe)\b/,
  /\b(?:[Tt]o (?:avoid|prevent)|[Ii]n case of|(?:may|might|can|could) (?:cause|lead to|result in)) (?:an? |the )?["'`]?(?:CUDA|GPU|OOM|out.of.memory|RuntimeError|cuDNN|device-side)/,
];

export function isQuotedError(line: string): boolean {
  return QUOTED_ERROR_PATTERNS.some((pattern) => pattern.test(line));
}
