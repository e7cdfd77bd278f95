import os from "node:os";
import type { Identity } from "../core/redaction/redact.ts";

export function getLocalIdentity(): Identity {
  return { home: os.homedir(), host: os.hostname(), user: getUserName() };
}

function getUserName(): string | undefined {
  try {
    return os.userInfo().username;
  } catch {
    // A container's user often has no entry in the password file.
    return process.env.USER;
  }
}
