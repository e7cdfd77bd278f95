/** Maps each stored field's name in memory to its key on disk, so that renaming a field cannot change its key. */
export type KeyMap<Memory, Stored> = { readonly [Name in keyof Memory]?: keyof Stored };

type ToStored<Memory, Keys> = {
  [Name in keyof Memory as Name extends keyof Keys ? Keys[Name] & string : never]: Memory[Name];
};
type FromStored<Stored, Keys> = { -readonly [Name in keyof Keys]: Stored[Keys[Name] & keyof Stored] };

/** Returns the fields of `value` that `keys` lists, under their stored keys. */
export function toStored<T extends object, K extends Record<string, string>>(value: T, keys: K): ToStored<T, K> {
  const entries = Object.entries(keys).map(([name, key]) => [key, value[name as keyof T]]);
  return Object.fromEntries(entries) as ToStored<T, K>;
}

export function fromStored<T extends object, K extends Record<string, string>>(stored: T, keys: K): FromStored<T, K> {
  const entries = Object.entries(keys).map(([name, key]) => [name, stored[key as keyof T]]);
  return Object.fromEntries(entries) as FromStored<T, K>;
}
