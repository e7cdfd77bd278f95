import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { assertWellFormed, classifyLog, parseMessageList } from "./support.ts";

const FIXTURE_DIRECTORY = path.join(import.meta.dirname, "../../fixtures/wordings");

for (const file of readdirSync(FIXTURE_DIRECTORY)) {
  describe(`the messages of ${file}`, () => {
    for (const { kind, logs } of parseMessageList(
      readFileSync(path.join(FIXTURE_DIRECTORY, file), "utf8").replaceAll("\r\n", "\n"),
    )) {
      it(kind === "none" ? "that are harmless raise no error" : `give ${kind}`, () => {
        for (const log of logs) {
          const error = classifyLog(log).find(({ severity }) => severity === "error");
          assert.equal(error?.kind ?? "none", kind, log);
          if (error) assertWellFormed(error.reading);
        }
      });
    }
  });
}
