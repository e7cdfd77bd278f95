import assert from "node:assert/strict";
import { resolveExpression } from "../../src/core/resolve/resolve-parameter.ts";
import { createRunModel } from "../../src/core/resolve/run-model.ts";
import { parsePython } from "../../src/core/syntax/parse.ts";
import { ROOT } from "../support/project.ts";
import { applyDefinitionChange, createRandom, createRun, formatCase, startReference } from "./differential.ts";

const SEED_COUNT = Number(process.env.SEED_COUNT ?? 150);

/** Returns options as `{ dest, declarations, generateUse }`, where `generateUse` returns command-line words. */
function generateOptions({ pick, maybe, nextValue }) {
  const abbreviate = (flag) => (flag.startsWith("--") ? flag.slice(0, pick([99, 99, -1, -2])) : flag);
  const quote = (flags) => flags.map((flag) => `"${flag}"`).join(", ");
  const createInteger = (dest, flags, extra = "") => ({
    dest,
    generateDefault: nextValue,
    declare: () => [`${quote(flags)}, type=int, default=${nextValue()}${extra}`],
    generateUse() {
      const [flag, value] = [abbreviate(pick(flags)), nextValue()];
      return pick([[flag, `${value}`], [`${flag}${flag.startsWith("--") ? "=" : ""}${value}`]]);
    },
  });
  const createBoolean = (dest, flags, declarations) => ({
    dest,
    generateDefault: () => pick(["True", "False"]),
    declare: () => declarations,
    generateUse: () => [abbreviate(pick(flags))],
  });
  const pair = ['"--pin", dest="pin", action="store_true"', '"--no-pin", dest="pin", action="store_false"'];
  return [
    createInteger("batch_size", pick([["--batch-size"], ["-b", "--batch-size"], ["--batch_size", "--bs"]])),
    ...maybe(0.5, createInteger("batch_size_eval", ["--batch-size-eval"])),
    ...maybe(0.5, createInteger("nodes", ["--nodes"])),
    ...maybe(0.5, createInteger("workers", ["-j", "--jobs"], ', dest="workers"')),
    ...maybe(0.4, createBoolean("no_cuda", ["-n", "--no-cuda"], ['"-n", "--no-cuda", action="store_true"'])),
    ...maybe(0.4, createBoolean("shuffle", ["--ordered"], ['"--ordered", dest="shuffle", action="store_false"'])),
    ...maybe(0.4, createBoolean("pin", ["--pin", "--no-pin"], pick([pair, pair.toReversed()]))),
    ...maybe(
      0.4,
      createBoolean(
        "mixed",
        ["--mixed", "--no-mixed"],
        [`"--mixed", action=argparse.BooleanOptionalAction, default=${pick(["True", "False"])}`],
      ),
    ),
    ...maybe(0.4, {
      dest: "crop",
      generateDefault: () => `[${nextValue()}, ${nextValue()}]`,
      declare: () => [`"--crop", type=int, nargs=2, default=[${nextValue()}, ${nextValue()}]`],
      generateUse: () => ["--crop", `${nextValue()}`, `${nextValue()}`],
    }),
  ];
}

function generateCase(random) {
  const { pick, maybe, shuffle, nextValue } = random;
  const options = generateOptions(random);
  const hasSubcommands = pick([true, false]);
  const subcommand = pick(["fit", "evaluate"]);
  const parsers = hasSubcommands ? ["fit", "evaluate"] : ["parser"];
  const declare = (parser, option) => option.declare().map((text) => `${parser}.add_argument(${text})`);
  const setDefault = (parser, { dest, generateDefault }) => `${parser}.set_defaults(${dest}=${generateDefault()})`;
  const [inherited, statements, globalUses, uses] = [[], [], [], []];
  for (const option of options) {
    const owner = pick(["common", "parser", "each", "group", "all"]);
    const owners = {
      all: [...new Set(["parser", ...parsers])],
      each: parsers,
      group: parsers.map((name) => `${name}_group`),
    }[owner] ?? [owner];
    const declarations = owners.flatMap((parser) => declare(parser, option));
    // An inherited action is shared by all subparsers, so `set_defaults` on one would change the others.
    const defaultOwner = owner === "common" ? "common" : pick(owner === "parser" ? ["parser"] : ["parser", ...parsers]);
    const lines = shuffle([declarations, maybe(0.3, setDefault(defaultOwner, option))]).flat();
    (owner === "common" ? inherited : statements).push(...lines);
    const target = hasSubcommands && owner === "parser" ? globalUses : uses;
    target.push(...maybe(0.5, option.generateUse()), ...maybe(0.2, option.generateUse()));
  }
  const positional = maybe(0.4, "epochs");
  const script = [
    "import argparse",
    "common = argparse.ArgumentParser(add_help=False)",
    ...inherited,
    `parser = argparse.ArgumentParser(fromfile_prefix_chars="@"${hasSubcommands ? "" : ", parents=[common]"})`,
    ...(hasSubcommands
      ? [
          "commands = parser.add_subparsers()",
          'fit = commands.add_parser("fit", aliases=["train"], parents=[common])',
          'evaluate = commands.add_parser("evaluate", parents=[common])',
        ]
      : []),
    ...parsers.map((name) => `${name}_group = ${name}.add_argument_group("options")`),
    ...statements,
    ...positional.flatMap((name) => parsers.map((parser) => `${parser}.add_argument("${name}", type=int)`)),
    "args = parser.parse_args()",
    ...[...options.map(({ dest }) => dest), ...positional].map((dest) => `print(args.${dest})`),
  ];
  const groups = shuffle([...uses, ...positional.map(() => [`${nextValue()}`])]);
  const fileWords = groups.splice(0, pick([0, 0, 1, 2])).flat();
  const commandWord = subcommand === "fit" ? pick(["fit", "train"]) : subcommand;
  return {
    files: { "train.py": `${script.join("\n")}\n`, "args.txt": fileWords.map((word) => `${word}\n`).join("") },
    args: [
      ...globalUses.flat(),
      ...(hasSubcommands ? [commandWord] : []),
      ...(fileWords.length > 0 ? ["@args.txt"] : []),
      ...groups.flat(),
    ],
  };
}

describe("argparse options, compared with argparse", () => {
  let reference;
  before(() => (reference = startReference("argparse")));
  after(() => reference.stop());

  async function generateValidCase(random) {
    for (let attempt = 0; attempt < 20; attempt += 1) {
      const testCase = generateCase(random);
      const { values } = await reference.evaluate(testCase);
      if (values) return { testCase, values };
    }
    assert.fail("argparse rejected every generated command line.");
  }

  for (let seed = 0; seed < SEED_COUNT; seed += 1) {
    it(`resolves every option and edits each integer, seed ${seed}`, async () => {
      const { testCase, values } = await generateValidCase(createRandom(seed));
      const { query, context } = createRun(testCase);
      const model = await createRunModel(query, context);
      const tree = await parsePython(`${ROOT}/train.py`, context);
      for (const [dest, expected] of Object.entries(values)) {
        const node = tree.findDescendants("attribute").find(({ text }) => text === `args.${dest}`);
        const { status, definition } = await resolveExpression(model, node);
        const actual = definition?.items?.map(({ value }) => value) ?? definition?.value;
        const message = `${dest} = ${expected}, got ${status} ${actual}\n${formatCase(testCase)}`;
        assert.deepEqual(actual, expected, message);
        if (!Number.isInteger(expected)) continue;
        const edited = await reference.evaluate(await applyDefinitionChange(testCase, definition, 7));
        assert.deepEqual(edited.values, { ...values, [dest]: 7 }, `after the edit of ${message}`);
      }
    });
  }
});
