import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import path from "node:path";
import { createInterface } from "node:readline";
import { changeDefinition } from "../../src/core/resolve/change-definition.ts";
import { applyEdits } from "../../src/core/text/text.ts";
import { createTempDirectory } from "../support/files.ts";
import { createProject, ROOT } from "../support/project.ts";

/** Starts one Python process that evaluates `{ files, args }` cases with the real `library`. */
export function startReference(library) {
  const python = process.env.TRAIN_DOCTOR_PYTHON;
  assert.ok(python, "Run these tests with `npm run test:torch`.");
  const script = path.join(import.meta.dirname, "../fixtures/torch/reference.py");
  const child = spawn(python, [script], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async evaluate({ files, args }) {
      child.stdin.write(`${JSON.stringify({ library, directory: createTempDirectory(files), args })}\n`);
      return JSON.parse((await lines.next()).value);
    },
    stop: () => child.stdin.end(),
  };
}

/** Returns a seeded generator. `nextValue` never repeats, so a value identifies its definition. */
export function createRandom(seed) {
  let drawCount = 0;
  let value = 100;
  const draw = () => hash("sha1", `${seed} ${(drawCount += 1)}`, "buffer").readUInt32BE() / 2 ** 32;
  return {
    pick: (items) => items[Math.floor(draw() * items.length)],
    maybe: (probability, ...items) => (draw() < probability ? items : []),
    shuffle: (items) =>
      items
        .map((item) => ({ item, key: draw() }))
        .sort((a, b) => a.key - b.key)
        .map(({ item }) => item),
    nextValue: () => (value += 2),
  };
}

export function createRun({ files, args }) {
  return {
    context: createProject(files),
    query: { run: { command: ["python train.py", ...args].join(" "), cwd: ROOT } },
  };
}

/** Returns `testCase` with `value` written at `definition`. */
export async function applyDefinitionChange(testCase, definition, value) {
  const { context, query } = createRun(testCase);
  const { edits, words } = await changeDefinition(definition, value, context);
  const files = Object.entries(testCase.files).map(([name, text]) => [
    name,
    applyEdits(
      text,
      edits.filter(({ file }) => file === `${ROOT}/${name}`),
    ),
  ]);
  const command = words
    .toSorted((a, b) => b.start - a.start)
    .reduce((text, word) => text.slice(0, word.start) + word.words.join(" ") + text.slice(word.end), query.run.command);
  return { files: Object.fromEntries(files), args: command.split(" ").filter(Boolean).slice(2) };
}

export function formatCase({ files, args }) {
  return [args.join(" "), ...Object.entries(files).map(([name, text]) => `--- ${name}\n${text}`)].join("\n");
}
