/** One printed value of a loss or a gradient norm. */
export interface LossReport {
  label: string;
  /** `total` is the training loss, and `part` one of its terms. */
  role: "total" | "part" | "validation" | "gradient";
  value: number;
}

const MAX_SCANNED = 4000;
const REPORT =
  /(loss|损失|\bcost(?==)|\bnll\b|\bl_(?=[a-z])|\b[gd]_(?=gan|l1|real|fake)|grad(?:ient)?[ _/-]?norm|gnorm)([\w/.-]{0,30})["'\])]?(?: {0,40}[:=：|│]| is| ) {0,20}(?:tensor\(|np\.float\d\d\(|[["'(])?([+-]?(?:nan|inf(?:inity)?)(?![\w/-])|-?\d{1,20}(?:\.\d{1,20})?(?:e[+-]?\d{1,3})?)/gi;
// Restoration and translation GANs name their loss terms `l_pix`, `G_GAN` or `D_real`.
const LOSS = /loss|损失|cost$|nll$|^[lgd]_(?!norm)/i;
// Hyperparameters and best-so-far values, which can be infinite in healthy runs.
const NOT_A_VALUE =
  /best|min(?!i)|max|lowest|prev|last|init|target|stop|(?:loss|norm).?(?:scale|weight|coef|clip|thresh|std|ratio)|clip.grad/i;
const VALIDATION = /val(?!ue)|test|dev(?![a-z])/i;
const STAGE =
  /\b(?:train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|eval(?:uation)?|best(?= model| epoch| checkpoint))\b/gi;
const PLAIN_WORDS =
  /train(?:ing)?|total|avg|average|mean|running|batch|step|epoch|iter|cur(?:rent)?|final|overall|all|lm|loss|[^a-z]/gi;

/** Parses values such as `loss: 0.31`, `'grad_norm': nan` and `Train Loss nan`. */
export function parseLossReports(text: string): LossReport[] {
  return [...text.slice(0, MAX_SCANNED).matchAll(REPORT)].flatMap((match) => {
    const [, word = "", suffix = "", value = ""] = match;
    const before = text.slice(Math.max(0, match.index - 40), match.index);
    const [, earlier = "", attached = ""] = /(?:([a-z]{1,20}) )?([\w/.-]{0,20})$/i.exec(before) ?? [];
    const qualifier = /^(?:best|min|lowest|prev|train|val|eval|test|total)/i.test(earlier) ? `${earlier} ` : "";
    const label = qualifier + attached + word + suffix;
    // In `Test set: average loss 0.3` only the sentence says which loss it is.
    const stage = before.match(STAGE)?.at(-1) ?? "train";
    const report = createLossReport(
      /train/i.test(stage + label) || VALIDATION.test(label) ? label : `validation ${label}`,
      value,
    );
    return report && !/\b(?:best|lowest) [a-z]{1,12} $/i.test(before) ? [report] : [];
  });
}

/** Creates a report from a separate `label` and value `text`, as in a table. */
export function createLossReport(label: string, text: string): LossReport | undefined {
  if (!(LOSS.test(label) || /g(?:rad\w{0,4}.?)?norm/i.test(label)) || NOT_A_VALUE.test(label)) return undefined;
  const value = /inf/i.test(text) ? Infinity : Number(text);
  if (Number.isNaN(value) && !/^[+-]?nan$/i.test(text)) return undefined;
  return { label, role: getLossRole(label), value };
}

function getLossRole(label: string): LossReport["role"] {
  if (!LOSS.test(label)) return "gradient";
  if (VALIDATION.test(label)) return "validation";
  return label.replace(PLAIN_WORDS, "") === "" ? "total" : "part";
}
