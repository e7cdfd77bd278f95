import assert from "node:assert/strict";
import { DEFAULT_CONFIG } from "../../../src/core/config/config.ts";
import { readConfig } from "../../../src/core/config/read-config.ts";

const read = (settings) => readConfig((name) => settings[name]);
const good = { id: "quota", match: "storage quota * reached", title: "The shared disk is full" };

describe("readConfig", () => {
  it("returns the defaults when nothing is set", () => {
    assert.deepEqual(read({}), { config: DEFAULT_CONFIG, problems: [] });
  });

  const badRules = {
    "no title": [{ id: "a", match: "long enough" }, /"a".*title/],
    "no id": [{ match: "long enough", title: "t" }, /number 2.*id/],
    "a repeated id": [good, /"quota".*same id/],
    "a match that is nearly all wildcards": [{ ...good, id: "b", match: "a*b*c*d" }, /"b".*4 characters/],
    "a match that is too long": [{ ...good, id: "c", match: "x".repeat(201) }, /"c".*200/],
    "a command link": [{ ...good, id: "d", link: "command:workbench.action.quit" }, /"d".*http/],
    "a misspelt field": [{ ...good, id: "e", explantion: "x" }, /"e".*explantion/],
    "text in place of an object": ["oops", /number 2.*object/],
  };
  for (const [name, [rule, message]] of Object.entries(badRules)) {
    it(`names a rule with ${name}, and keeps the others`, () => {
      const { config, problems } = read({ rules: [good, rule] });
      assert.deepEqual(
        config.rules.map(({ id }) => id),
        ["quota"],
      );
      assert.equal(problems.length, 1);
      assert.match(problems[0], message);
    });
  }

  it("leaves out globs that could take long to match", () => {
    const usable = ["third_party/**", "**/vendor/*/**/*.py", "{a,b}/*_pb2.py"];
    const slow = ["*a*a*a*b", "([a-z]+)+!", "[a]+[a]+[a]+[a]+b", "{a,a}".repeat(6), "x".repeat(201)];
    const { config, problems } = read({ libraryPaths: [...usable, ...slow] });
    assert.deepEqual(config.libraryPaths, usable);
    assert.match(problems[0], /libraryPaths: glob number 4 /);
  });

  it("keeps the good part of a setting of the wrong shape", () => {
    const { config, problems } = read({
      mutedKinds: ["cudnn.*", 3],
      libraryPaths: "x",
      pathMappings: { "/a": "b", "/c": 1 },
    });
    assert.deepEqual(config, { ...DEFAULT_CONFIG, mutedKinds: ["cudnn.*"], pathMappings: { "/a": "b" } });
    assert.equal(problems.length, 3);
  });
});
