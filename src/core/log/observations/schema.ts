import { isRecord } from "../../text/json.ts";

/** Returns the validated copy of an untrusted JSON value, or throws `SchemaError`. */
export type Schema<Value> = (value: unknown) => Value;

type Fields = Record<string, Schema<unknown>>;
type Parsed<Shape extends Fields> = { [Name in keyof Shape]: ReturnType<Shape[Name]> };

export class SchemaError extends Error {}

const MAX_TEXT_LENGTH = 500;

/** Control characters and backticks, the one markup character of prose, become spaces. */
export const text: Schema<string> = (value) =>
  typeof value === "string" ? value.slice(0, MAX_TEXT_LENGTH).replace(/[\p{Cc}\p{Cf}`]/gu, " ") : rejectValue();

export const integer: Schema<number> = (value) => (Number.isSafeInteger(value) ? (value as number) : rejectValue());

export const count: Schema<number> = (value) => (integer(value) >= 0 ? integer(value) : rejectValue());

export const boolean: Schema<boolean> = (value) => (typeof value === "boolean" ? value : rejectValue());

export function oneOf<const Value extends string>(...values: Value[]): Schema<Value> {
  return (value) => values.find((allowed) => allowed === value) ?? rejectValue();
}

/** Items after the first `maxLength` are ignored. */
export function list<Item>(item: Schema<Item>, maxLength: number): Schema<Item[]> {
  return (value) => (Array.isArray(value) ? value.slice(0, maxLength).map((entry) => item(entry)) : rejectValue());
}

/** Unknown fields are ignored. An `optional` field may be absent or null. */
export function object<Required extends Fields, Optional extends Fields = Record<never, never>>(
  required: Required,
  optional?: Optional,
): Schema<Parsed<Required> & Partial<Parsed<Optional>>> {
  return (value) => {
    if (!isRecord(value)) return rejectValue();
    const present = Object.entries(optional ?? {}).filter(([name]) => (value[name] ?? undefined) !== undefined);
    const entries = [...Object.entries(required), ...present].map(([name, parse]) => [name, parse(value[name])]);
    return Object.fromEntries(entries) as Parsed<Required> & Partial<Parsed<Optional>>;
  };
}

function rejectValue(): never {
  throw new SchemaError();
}
