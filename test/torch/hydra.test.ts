import assert from "node:assert/strict";
import { resolveParameter } from "../../src/core/resolve/resolve-parameter.ts";
import { createRunModel } from "../../src/core/resolve/run-model.ts";
import { applyDefinitionChange, createRandom, createRun, formatCase, startReference } from "./differential.ts";

const SEED_COUNT = Number(process.env.SEED_COUNT ?? 50);
const OPTIONS = ["a", "b", "c"];

const formatDefaults = (items) => (items.length > 0 ? ["defaults:", ...items.map((item) => `  - ${item}`)] : []);

function generateTree({ pick, maybe, shuffle, nextValue }) {
  const generateValue = () => pick([nextValue(), nextValue(), nextValue(), nextValue(), "${size}", "${alias.size}"]);
  const generateBody = () => [
    `seed: ${nextValue()}`,
    ...pick([
      [`batch_size: ${generateValue()}`],
      [`batch_size: ${nextValue()}`, "hidden_dim: ${.batch_size}"],
      ["batch_size: ${.hidden_dim}", `hidden_dim: ${nextValue()}`],
      ["batch_size: ???"],
      [],
    ]),
    ...maybe(0.4, `${pick(["data", "loader", "train"])}:`, `  batch_size: ${generateValue()}`),
  ];
  const generateEntry = (group) =>
    `${pick(["", "", "optional "])}${group}${pick(["", "", "", "@train", "@_global_", "@_here_", "@_global_.data"])}: ` +
    pick([...OPTIONS, ...OPTIONS, "[a, b]", "null"]);
  const generateFile = (defaults) =>
    [
      ...maybe(0.3, `# @package ${pick(["_global_", "data", "train.loader", "_global_.train"])}`),
      ...formatDefaults(shuffle([...defaults, ...maybe(0.4, "_self_")])),
      ...generateBody(),
    ].join("\n");
  const files = { "conf/data/base.yaml": generateFile([]), "conf/common.yaml": generateFile([]) };
  for (const option of OPTIONS) {
    files[`conf/data/${option}.yaml`] = generateFile([
      ...maybe(0.4, pick(["base", "base@_here_", "base@loader", "/common"])),
      ...maybe(0.5, generateEntry("loader")),
    ]);
    files[`conf/model/${option}.yaml`] = generateFile(maybe(0.2, generateEntry("/extra")));
    for (const group of ["data/loader", "extra", "tuning"]) files[`conf/${group}/${option}.yaml`] = generateFile([]);
  }
  const defaults = [
    generateEntry("data"),
    `model: ${pick(OPTIONS)}`,
    ...maybe(0.3, `data@second: ${pick(OPTIONS)}`),
    ...maybe(0.3, pick(["common", "data/base"])),
    ...maybe(0.3, "tuning: ${model}"),
    ...maybe(0.2, "optional local: default"),
    ...maybe(0.6, "_self_"),
  ];
  files["conf/config.yaml"] = [
    ...formatDefaults(shuffle(defaults)),
    ...generateBody(),
    `size: ${nextValue()}\nsizes:\n  size: ${nextValue()}\nalias: \${sizes}`,
  ].join("\n");
  return files;
}

/** Adds overrides for the groups in `choices`, which are the keys that Hydra accepts for this tree. */
function generateOverrides({ pick, maybe, shuffle, nextValue }, files, { choices, values }) {
  const [first, second, third] = shuffle(Object.keys(choices));
  const key = pick(Object.keys(values).filter((name) => name.endsWith(".batch_size"))) ?? "data.batch_size";
  const experiment = [
    "# @package _global_",
    ...formatDefaults([`override /${pick([first, second ?? first])}: ${pick(OPTIONS)}`]),
    ...pick([[`seed: ${nextValue()}`], ["data:", `  batch_size: ${nextValue()}`]]),
  ];
  const valueOverrides = [
    `${key}=${nextValue()}`,
    `++${key}=${nextValue()}`,
    `~${key}`,
    `size=${nextValue()}`,
    `++${key.replace(".batch_size", "")}={batch_size:${nextValue()}}`,
  ];
  const args = [
    ...maybe(0.5, `${first}=${pick([...OPTIONS, "[b,c]"])}`),
    ...maybe(third ? 0.4 : 0, `~${third}`),
    ...maybe(0.4, "+experiment=a"),
    ...maybe(0.3, `+extra${pick(["", "@data", "@train.loader"])}=${pick([...OPTIONS, "[a,c]"])}`),
    ...maybe(0.4, pick(valueOverrides)),
  ];
  return { files: { ...files, "conf/experiment/a.yaml": experiment.join("\n") }, args: shuffle(args) };
}

const createScript = (key) => `import hydra
from torch.utils.data import DataLoader

@hydra.main(config_path="conf", config_name="config", version_base=None)
def main(cfg):
    loader = DataLoader(dataset, batch_size=cfg.${key}, shuffle=True)

main()
`;

describe("Hydra composition, compared with Hydra", () => {
  let reference;
  before(() => (reference = startReference("hydra")));
  after(() => reference.stop());

  async function generateCase(random) {
    for (let attempt = 0; attempt < 20; attempt += 1) {
      const files = generateTree(random);
      const plain = await reference.evaluate({ files, args: [] });
      if (plain.error) continue;
      const testCase = generateOverrides(random, files, plain);
      const { values = {} } = await reference.evaluate(testCase);
      const keys = Object.keys(values).filter((key) => key.endsWith("batch_size") && Number.isInteger(values[key]));
      if (keys.length > 0) return { testCase, values, keys };
    }
    assert.fail("Hydra rejected every generated tree.");
  }

  for (let seed = 0; seed < SEED_COUNT; seed += 1) {
    it(`resolves every batch size and edits one, seed ${seed}`, async () => {
      const random = createRandom(seed);
      const { testCase, values, keys } = await generateCase(random);
      const editedKey = random.pick(keys);
      for (const key of keys) {
        testCase.files["train.py"] = createScript(key);
        const { query, context } = createRun(testCase);
        const resolution = await resolveParameter(await createRunModel(query, context), "train-batch");
        const message = `${key} = ${values[key]}, got ${resolution.status} ${resolution.value}\n${formatCase(testCase)}`;
        // No edit is isolated if an interpolation of this key is in a file that is composed under two packages.
        const [sharedCandidate] = resolution.candidates?.filter(({ inlinedReferences }) => inlinedReferences) ?? [];
        assert.equal((sharedCandidate ?? resolution).value, values[key], message);
        if (key !== editedKey || sharedCandidate) continue;
        const edited = await reference.evaluate(await applyDefinitionChange(testCase, resolution.definition, 7));
        // Other batch sizes with the same definition may follow it. `size` keys are the targets of interpolations.
        const linked = Object.keys(values).filter((name) => name.endsWith("size") && values[name] === values[key]);
        const linkedValues = Object.fromEntries(linked.map((name) => [name, edited.values?.[name]]));
        assert.deepEqual(edited.values, { ...values, ...linkedValues, [key]: 7 }, `after the edit of ${message}`);
      }
    });
  }
});
