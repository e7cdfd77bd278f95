import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";

const repo = path.join(import.meta.dirname, "../../..");
const read = (file) => readFileSync(path.join(repo, file), "utf8");
const { contributes, capabilities, icon } = JSON.parse(read("package.json"));
const settings = contributes.configuration.properties;
const commands = contributes.commands.map(({ command }) => command);

/** The cells of the table under a heading of the manual. */
function parseTable(heading) {
  const section = read("docs/usage.md").split(`\n## ${heading}\n`)[1].split("\n## ")[0];
  const rows = section.split("\n").filter((line) => line.startsWith("|"));
  return rows.slice(2).map((row) =>
    row
      .split("|")
      .map((cell) => cell.trim())
      .slice(1),
  );
}

describe("the manifest", () => {
  it("has the commands that the manual lists", () => {
    const listed = parseTable("Commands").map(([title]) => title);
    assert.deepEqual(listed.sort(), contributes.commands.map(({ title }) => title).sort());
  });

  it("has the settings and defaults that the manual lists, each with a description", () => {
    const listed = parseTable("Settings").map(([name, value]) => `${name} ${value}`);
    const declared = Object.entries(settings).map(
      ([name, { default: value }]) => `\`${name}\` \`${JSON.stringify(value)}\``,
    );
    assert.deepEqual(listed.sort(), declared.sort());
    for (const [name, setting] of Object.entries(settings))
      assert.ok(setting.description ?? setting.markdownDescription, name);
  });

  it("declares every name that the docs use", () => {
    const pages = readdirSync(path.join(repo, "docs")).filter((name) => name.endsWith(".md"));
    const names = [...Object.keys(settings), ...commands];
    for (const page of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
      for (const [name] of read(page).matchAll(/trainDoctor(?:\.\w+)+/g)) {
        assert.ok(
          names.some((known) => known === name || known.startsWith(`${name}.`)),
          `${name} in ${page}`,
        );
      }
    }
  });

  it("refers only to commands, settings and files that exist", () => {
    for (const { command } of Object.values(contributes.menus).flat()) assert.ok(commands.includes(command), command);
    for (const name of capabilities.untrustedWorkspaces.restrictedConfigurations) assert.ok(name in settings, name);
    const files = [
      icon,
      ...contributes.walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.image)),
      ...contributes.grammars.map((grammar) => grammar.path),
      ...contributes.languages.map(({ configuration }) => configuration),
    ];
    for (const file of files) assert.ok(existsSync(path.join(repo, file)), file);
  });
});
