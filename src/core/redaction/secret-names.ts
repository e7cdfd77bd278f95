/**
 * `password`: every literal is a secret, numbers included. `credential`: every literal but a number is.
 * `ambiguous`: the name is also common in ordinary code, so only a value that does not consist of words is.
 */
export type NameSensitivity = "password" | "credential" | "ambiguous";

const createSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const PASSWORD_WORD = /(?:password|passwd|passphrase|passcode|secret)s?$/;
const PASSWORD_ABBREVIATIONS = createSet("pass pwd pw");
const CREDENTIAL_WORD = /^(?:credentials?|creds|authorization|cookies?|dsn|pat)$/;
const AMBIGUOUS_WORDS = createSet("auth sig signature sas");
/** `apikey` and `HFTOKEN` have no separator before the noun. */
const KEY_OR_TOKEN = /^(?<qualifier>[a-z]*)(?<noun>key|token)(?<plural>s?)$/;
const CREDENTIAL_QUALIFIERS = createSet(`api access secret private auth oauth bearer refresh session client account
  license subscription signing encryption app consumer service security sas hub hf huggingface wandb comet neptune
  mlflow kaggle openai anthropic aws azure github gh gitlab slack bot`);
/** These precede `token` or `key` in tokenizers, mappings and databases, and `pass` in training loops. */
const ORDINARY_QUALIFIERS = createSet(`pad padding eos bos eot eod unk sep cls mask special start end stop next last
  first prev new per class image video audio placeholder instance prefix suffix primary foreign cache sort group
  partition public index dict state config monitor metric loss label text prompt input output target source data
  column feature obs missing unexpected full forward backward second single`);
/** After the sensitive word, these name a property of the secret and not its value. */
const PROPERTY_WORDS = createSet(`file path dir name names env var type len length size count limit id ids index idx
  format prefix header field required error expiry timeout ttl helper provider manager`);

/** Returns how likely it is that the variable, key or flag `name` has a secret value, or undefined if it has none. */
export function classifyName(name: string): NameSensitivity | undefined {
  if (!/pass|pw|secret|cred|auth|cookie|webhook|dsn|pat|sig|sas|key|token/i.test(name)) return undefined;
  if (/(?:access_?key|secret)_?id$/i.test(name)) return "credential";
  const lastComponent = name.slice(name.lastIndexOf(".") + 1);
  // A dotted name's components qualify its last one, as in `wandb.key`.
  const words = splitWords(name);
  const firstIndex = words.length - splitWords(lastComponent).length;
  const isConstant = /^[A-Z][A-Z\d_]+$/.test(lastComponent);
  for (let index = words.length - 1; index >= firstIndex; index -= 1) {
    const word = words[index] ?? "";
    if (PROPERTY_WORDS.has(word)) return undefined;
    const sensitivity = classifyWord(word, words[index - 1], { isLast: index === words.length - 1, isConstant });
    if (sensitivity) return sensitivity;
  }
  return undefined;
}

/** Returns true if `value` consists of words and short numbers, as an identifier, a path or a metric's name does. */
export function consistsOfWords(value: string): boolean {
  return value
    .split(/[\s_./:@-]+|(?<=[a-z]{2})(?=[A-Z][a-z]{2})/)
    .every((word) => /^(?:[A-Z]?[a-z]{0,15}|[A-Z]{2,15})\d{0,2}$|^\d{1,4}$/.test(word));
}

function splitWords(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]{1,40}(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

function classifyWord(
  word: string,
  previousWord: string | undefined,
  { isLast, isConstant }: { isLast: boolean; isConstant: boolean },
): NameSensitivity | undefined {
  if (PASSWORD_WORD.test(word)) return "password";
  if (word === "webhook") return "credential";
  const { qualifier: gluedQualifier, noun, plural } = KEY_OR_TOKEN.exec(word)?.groups ?? {};
  const qualifier = gluedQualifier || previousWord;
  if (noun && CREDENTIAL_QUALIFIERS.has(qualifier ?? "")) return "credential";
  if (plural || gluedQualifier || ORDINARY_QUALIFIERS.has(qualifier ?? "")) return undefined;
  if (noun === "key" && !isLast && !isConstant) return undefined;
  if (noun) return isLast && (isConstant || noun === "token") ? "credential" : "ambiguous";
  if (CREDENTIAL_WORD.test(word)) return isLast && (word !== "pat" || isConstant) ? "credential" : "ambiguous";
  if (!isLast) return undefined;
  if (PASSWORD_ABBREVIATIONS.has(word)) return qualifier || word !== "pass" ? "password" : "ambiguous";
  return AMBIGUOUS_WORDS.has(word) ? "ambiguous" : undefined;
}
