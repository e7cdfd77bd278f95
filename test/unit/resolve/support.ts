import assert from "node:assert/strict";
import { changeDefinition } from "../../../src/core/resolve/change-definition.ts";
import { listDefinitions, resolveParameter } from "../../../src/core/resolve/resolve-parameter.ts";
import { createRunModel } from "../../../src/core/resolve/run-model.ts";
import { applyEdits } from "../../../src/core/text/text.ts";
import { createProject, ROOT } from "../../support/project.ts";

const unmark = (text) => text.replace(/[«»]/g, "");

export function createFixture({ command, files, script, logLines, frames, cells, observations, logFile }) {
  const plain = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, unmark(text)]));
  const run = { command: command && unmark(command), cwd: command && ROOT, logFile: logFile && `${ROOT}/${logFile}` };
  return {
    project: createProject(plain, {}, { cells }),
    query: { run, script: script && `${ROOT}/${script}`, logLines, frames, observations },
  };
}

/** Each case marks the definitions that must be found, and no others, as «value» in its files or its command. */
export function itFinds(parameter, cases) {
  for (const [title, testCase] of Object.entries(cases)) {
    it(title, async () => {
      const { project, query } = createFixture(testCase);
      const texts = Object.entries({ ...testCase.files, command: testCase.command ?? "" });
      const marked = texts.flatMap(([name, text]) =>
        [...text.matchAll(/«([^»]*)»/g)].map(
          (mark) => `${name}@${unmark(text.slice(0, mark.index)).length} ${mark[1]}`,
        ),
      );
      const found = (await findDefinitions(testCase.parameter ?? parameter, query, project)).map(
        ({ range, sourceText }) => `${range.file?.slice(ROOT.length + 1) ?? "command"}@${range.start} ${sourceText}`,
      );
      assert.deepEqual(found.toSorted(), marked.toSorted());
      if (testCase.best) assert.ok(found[0].startsWith(`${testCase.best}@`), `${found[0]} came first`);
    });
  }
}

/** The text of the file that a change edits, or the words that it puts on the command line. */
export async function applyChange(definition, value, project) {
  const { edits, words } = await changeDefinition(definition, value, project);
  return edits.length > 0 ? applyEdits((await project.read(edits[0].file)).text, edits) : words;
}

export const createLoaderScript = (size) =>
  `from torch.utils.data import DataLoader\nloader = DataLoader(data, batch_size=${size}, shuffle=True)\n`;

export const createOptionScript = (value) =>
  `import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("-b", "--batch-size", type=int, default=${value})\n` +
  `args = parser.parse_args()\n${createLoaderScript("args.batch_size")}`;

export async function findDefinitions(parameter, query, project) {
  return listDefinitions(await resolveParameter(await createRunModel(query, project), parameter));
}
