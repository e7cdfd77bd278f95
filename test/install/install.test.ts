import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { copyExample } from "../support/cli.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";

const repo = path.resolve(import.meta.dirname, "../..");
// `npm run` exports this checkout's own settings, which a user's shell would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:package|lifecycle|config_(?:local_prefix|loglevel))/.test(name),
  ),
);
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

const USER_CODE = `
import { readFileSync } from "node:fs";
import { Classifier, diagnose, type Report } from "train-doctor";

const log = readFileSync("sample.trainlog");
const report: Report = await diagnose(log, { workspace: ".", command: "python train.py" });
// @ts-expect-error A count is a number, which only real declarations can know.
const wrong: string | undefined = report.incidents[0]?.count;
const classifier = new Classifier();
classifier.push(log);
console.log(classifier.end().incidents[0]?.kind, report.incidents[0]?.remedies[0]?.edits[0]?.file, wrong);
`;

const sources = {
  "npm pack": () => {
    const directory = createTempDirectory();
    run(repo, "npm", "pack", "--pack-destination", directory);
    return path.join(directory, readdirSync(directory)[0]);
  },
  "a git URL": () => {
    // A repository of the files as they are now, so that changes not yet committed are tested too.
    const directory = createTempDirectory();
    const files = run(repo, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
    for (const file of files.filter((name) => name && existsSync(path.join(repo, name)))) {
      cpSync(path.join(repo, file), path.join(directory, file));
    }
    run(directory, "git", "init", "-q");
    run(directory, "git", "add", "-A");
    run(directory, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Copy");
    return `git+${pathToFileURL(directory)}`;
  },
};

for (const [name, source] of Object.entries(sources)) {
  describe(`installed from ${name}`, () => {
    let project;
    before(() => {
      project = copyExample({ "package.json": "{}" });
      run(project, "npm", "install", "--no-audit", "--no-fund", source());
    });

    it("is a typed library", () => {
      writeFiles(project, { "use.mts": USER_CODE });
      const types = ["--typeRoots", path.join(repo, "node_modules/@types"), "--types", "node"];
      const tsc = path.join(repo, "node_modules/@typescript/native/bin/tsc");
      run(
        project,
        process.execPath,
        tsc,
        "--strict",
        "--module",
        "nodenext",
        "--target",
        "es2022",
        ...types,
        "use.mts",
      );
      assert.equal(run(project, process.execPath, "use.mjs"), "memory.gpu configs/base.yaml 1\n");
    });

    it("makes an edit that needs the shell, Python and YAML parsers", () => {
      const config = readFileSync(path.join(project, "configs/base.yaml"), "utf8");
      writeFiles(project, {
        "run.sh": "NAME=big\npython train.py --config configs/$NAME.yaml\n",
        "configs/big.yaml": config,
        // Written last, since `fix --write` refuses a log that is older than the file to edit.
        "sample.trainlog": readFileSync(path.join(project, "sample.trainlog")),
      });
      run(
        project,
        path.join(project, "node_modules/.bin/train-doctor"),
        "fix",
        "--write",
        "--command",
        "sh run.sh",
        "sample.trainlog",
      );
      const size = Number(/batch_size: (\d+)/.exec(readFileSync(path.join(project, "configs/big.yaml"), "utf8"))[1]);
      assert.ok(size >= 1 && size < 96, `the batch size is ${size}`);
    });
  });
}
