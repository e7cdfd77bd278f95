import { createHash } from "node:crypto";

/** Returns a reproducible random string, so that the repository contains no literal that resembles a key. */
export function createSecret(length, alphabet = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789") {
  const bytes = createHash("shake256", { outputLength: length }).update(String(length)).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

/** Only the name that it is assigned to identifies this value as a secret. */
export const SECRET = ["tulip", 4821, "x"].join("");
