import * as builtInRules from "./built-in.ts";
import { getFamily, type Rule } from "./rule.ts";

const FAMILY_ORDER = [
  "memory",
  "cuda",
  "cudnn",
  "cublas",
  "install",
  "tensor",
  "autograd",
  "precision",
  "checkpoint",
  "compile",
  "system",
  "distributed",
  "numerics",
  "learning",
  "dataloader",
  "python",
];

/** All built-in rules, by family and then by kind. Among rules of equal priority, the earlier one takes precedence. */
export const RULES: readonly Rule[] = Object.values(builtInRules).sort(
  (a, b) => getFamilyIndex(a) - getFamilyIndex(b) || (a.kind < b.kind ? -1 : 1),
);

function getFamilyIndex({ kind }: Rule): number {
  return FAMILY_ORDER.indexOf(getFamily(kind));
}
