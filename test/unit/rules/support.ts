import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";

export function classifyLog(log) {
  const classifier = new Classifier();
  classifier.push(log);
  const { incidents, suspectedIncidents = [] } = classifier.end();
  return [...incidents, ...suspectedIncidents];
}

/** A traceback that ends in `error`. Each frame is `path:name`, or `path:name:source`. */
export function formatTraceback(error, frames = ["train.py:<module>:main()"]) {
  const lines = frames.flatMap((frame, index) => {
    const [, path, name, source] = /^((?:[A-Z]:)?[^:]+):([^:]+)(?::(.*))?$/.exec(frame);
    return [`  File "${path}", line ${10 + index}, in ${name}`, ...(source ? [`    ${source}`] : [])];
  });
  return ["Traceback (most recent call last):", ...lines, error, ""].join("\n");
}

/**
 * Reads a list of messages under `# kind` headings. A message after `| ` is a line printed on its own, and any other
 * ends a traceback. `\n` is a line break.
 */
export function parseMessageList(text) {
  return text
    .split(/^# /m)
    .slice(1)
    .map((section) => section.split("\n").filter(Boolean))
    .map(([kind, ...messages]) => ({
      kind,
      logs: messages
        .map((message) => message.replaceAll(/(?<!\\)\\n/g, "\n"))
        .map((message) => (message.startsWith("| ") ? `${message.slice(2)}\n` : formatTraceback(message))),
    }));
}

/** Returns the strings of a rule result, excluding log excerpts. */
export function listResultTexts({ title, verdict, causes, advice }) {
  return [title, verdict, ...causes.map(({ text }) => text), ...advice];
}

export function assertWellFormed(reading) {
  assert.match(reading.title, /^[^`\n]{8,160}$/);
  assert.notEqual(reading.verdict, reading.title);
  for (const text of listResultTexts(reading)) {
    // "NaN" is a valid term, so it indicates a missing value only before a unit.
    assert.doesNotMatch(
      text,
      /undefined(?! symbol)|\[object|\$\{|\bNaN (?:[KMGT]iB|bytes|times|elements)|Infinity| {2}/,
    );
    assert.equal(text.split("`").length % 2, 1, `unbalanced backticks: ${text}`);
  }
}

export function explainError(error, frames) {
  return classifyLog(formatTraceback(error, frames))[0].reading;
}

/** Defines a test for each `name: [error, frames, pattern of expected facts, expected remedy ids]`. */
export function testExplanations(cases) {
  for (const [name, [error, frames, expectedFacts, remedies]] of Object.entries(cases)) {
    it(`recognises ${name}`, () => {
      const reading = explainError(error, frames);
      assertWellFormed(reading);
      assert.match(listResultTexts(reading).join("\n"), expectedFacts);
      assert.deepEqual(
        reading.remedies.map(({ id }) => id),
        remedies,
      );
    });
  }
}
