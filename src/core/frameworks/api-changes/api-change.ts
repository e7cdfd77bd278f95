import type { Scalar } from "../../syntax/offset-range.ts";

/** One breaking change of a library's API. */
export type ApiChange = KeywordChange | NameChange | MemberChange | SignatureChange | EpochHookChange;

export interface ChangeBase {
  library: string;
  /** A lower bound: no earlier release rejects the old usage, so its failure proves at least this version. */
  version: string;
  /** The release from which the replacement works. Defaults to `version`. */
  since?: string;
  /** The keyword, qualified name, attribute or method that changed. */
  name: string;
  /** A later release defines the name again, so it is only replaced where it fails. */
  isRestored?: boolean;
  /** How the replacement can behave differently. It makes the fix unsafe. */
  caveat?: string;
}

/** A literal, or Python source that can be used as an operand. */
export type ArgumentValue = Scalar | { code: string };

export type Keywords = Record<string, ArgumentValue>;

export interface KeywordChange extends ChangeBase {
  type: "keyword";
  /** Qualified names. A call matches by its top-level package and its last name. */
  callees: readonly string[];
  /** Returns the keywords that replace `name=value`, or undefined if that value has no equivalent. */
  convert(value: ArgumentValue): Keywords | undefined;
  /** The qualified name that the converted code needs imported. */
  requiredImport?: string;
  /** The call that takes the new keywords instead: a method of the result, or the constructor of the `args` argument. */
  destination?: { method: string } | { argumentsClass: string };
}

export interface NameChange extends ChangeBase {
  type: "name";
  /** A qualified name, or a builtin. */
  replacement: string;
  /** The old callable's defaults that differ from the new one's, as `[keyword, position, value]`. */
  defaults?: readonly (readonly [string, number, string])[];
  /** Keywords that the new callable lacks, and the source of the value at which omitting each changes nothing. */
  droppedKeywords?: Record<string, string>;
}

export interface MemberChange extends ChangeBase {
  type: "member";
  /** Matches the class name in the `AttributeError`. */
  owner: RegExp;
  /** The qualified name of one such class. */
  example: string;
  /** Returns the source that replaces `receiver.name`, including its call if `replacesCall`. */
  rewrite(receiver: string): string;
  replacesCall?: boolean;
}

/** A method that users override, whose caller now passes other arguments. */
export interface SignatureChange extends ChangeBase {
  type: "signature";
  /** The qualified name of a class that declares the method. */
  base: string;
  parameter: string;
  /** `add` appends `parameter=None`, `default` gives it the default 0, and `remove` deletes it. */
  action: "add" | "default" | "remove";
}

/** A Lightning hook that received the outputs of all steps of an epoch. */
export interface EpochHookChange extends ChangeBase {
  type: "epoch-hook";
  /** As in `on_train_epoch_end`. */
  stage: string;
}

type KeywordRule = string | null | KeywordChange["convert"];

/** Returns a change for each entry of `rules`: a string renames the keyword, and null removes it. */
export function defineKeywords(
  shared: Omit<KeywordChange, "type" | "name" | "convert">,
  rules: Record<string, KeywordRule>,
): KeywordChange[] {
  return Object.entries(rules).map(([name, rule]) => ({
    ...shared,
    type: "keyword",
    name,
    convert: typeof rule === "function" ? rule : (value) => (rule === null ? {} : { [rule]: value }),
  }));
}

/** Returns a change for each old and new qualified name in `replacements`. */
export function defineNames(
  shared: Omit<NameChange, "type" | "name" | "replacement">,
  replacements: Record<string, string>,
): NameChange[] {
  return Object.entries(replacements).map(([name, replacement]) => ({ ...shared, type: "name", name, replacement }));
}

export function qualifyNames(module: string, names: string): string[] {
  return names.split(/\s+/).map((name) => `${module}.${name}`);
}

export function isExpression(value: ArgumentValue): value is { code: string } {
  return typeof value === "object" && value !== null;
}

/** Returns `value` as Python source. */
export function formatPython(value: ArgumentValue): string {
  if (isExpression(value)) return value.code;
  if (typeof value === "boolean") return value ? "True" : "False";
  return value === null ? "None" : JSON.stringify(value);
}

/** Returns `whenTrue` or `whenFalse` by the truth of `condition`, as a conditional expression if it is no literal. */
export function selectValue(condition: ArgumentValue, whenTrue: Scalar, whenFalse: Scalar): ArgumentValue {
  if (!isExpression(condition)) return condition ? whenTrue : whenFalse;
  return { code: `${formatPython(whenTrue)} if ${condition.code} else ${formatPython(whenFalse)}` };
}

export function convertToBoolean(value: ArgumentValue): ArgumentValue {
  return isExpression(value) ? { code: `bool(${value.code})` } : Boolean(value);
}
