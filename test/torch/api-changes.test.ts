import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { API_CHANGES, getChangeId } from "../../src/core/frameworks/api-changes/index.ts";

/** The Python environment has no TRL. NumPy comes first, because importing torchmetrics defines `np.Inf` again. */
const INSTALLED_CHANGES = API_CHANGES.filter(({ library }) => library !== "TRL").toSorted(
  (a, b) => Number(b.library === "NumPy") - Number(a.library === "NumPy"),
);
/** These accept `**kwargs`, so their signatures show neither keyword. */
const VARIADIC_CALLEE = /^trl\.|from_pretrained$|save_image$/;

/** Returns `[query, expected]` pairs. A query is a qualified name, optionally followed by one of its parameters. */
function listExpectations(change) {
  switch (change.type) {
    case "keyword":
      return change.callees
        .filter((callee) => !VARIADIC_CALLEE.test(callee))
        .flatMap((callee) => {
          const target = change.destination ? `${callee}.${change.destination.method}` : callee;
          const keywords = Object.keys(change.convert({ code: "value" }) ?? change.convert(true));
          return [
            [callee, true],
            [`${callee} ${change.name}`, false],
            ...keywords.map((name) => [`${target} ${name}`, true]),
          ];
        });
    case "name":
      return [
        [change.name, change.isRestored ?? false],
        [change.replacement, true],
      ];
    case "member":
      return [
        [change.example, true],
        [`${change.example}.${change.name}`, false],
      ];
    case "signature":
      return [
        [`${change.base}.${change.name}`, true],
        [`${change.base}.${change.name} ${change.parameter}`, change.action !== "remove"],
      ];
    case "epoch-hook":
      return [
        [`lightning.LightningModule.${change.name}`, false],
        [`lightning.LightningModule.on_${change.stage}_epoch_end`, true],
        [`lightning.LightningModule.on_${change.stage}_batch_end outputs`, true],
      ];
  }
}

describe("the table of API changes", () => {
  it("has unique ids", () => {
    assert.equal(new Set(API_CHANGES.map(getChangeId)).size, API_CHANGES.length);
  });

  it("matches the installed libraries: each old name is gone, and each new one exists", () => {
    const expectations = INSTALLED_CHANGES.flatMap(listExpectations);
    const output = execFileSync(
      process.env.TRAIN_DOCTOR_PYTHON,
      [path.join(import.meta.dirname, "check-names.py"), JSON.stringify(expectations.map(([query]) => query))],
      { encoding: "utf8" },
    );
    const results = JSON.parse(output);
    assert.deepEqual(
      expectations.filter(([, expected], index) => results[index] !== expected),
      [],
    );
  });
});
