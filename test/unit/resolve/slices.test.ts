import { ROOT } from "../../support/project.ts";
import { itFinds } from "./support.ts";

const createCase = (text) => ({
  command: "python train.py",
  files: { "train.py": text },
  frames: [{ file: `${ROOT}/train.py`, line: 3 }],
});

describe("sizes with no usual name", () => {
  itFinds("train-batch", {
    "the step of a loop over rows": createCase("n = «512»\nfor i in range(0, len(x), n):\n    model(x[i:i + n])"),
    "the parts of a permutation": createCase("n = «512»\nfor rows in torch.randperm(9).split(n):\n    model(x[rows])"),
    "not a step through time": createCase("n = 512\nfor i in range(0, 9, n):\n    model(x[:, i:i + n])"),
  });
  itFinds("sequence-length", {
    "the cut of each row": createCase("WINDOW = «8192»\nids = data[:, :WINDOW]\nmodel(ids)"),
    "not a choice of features": createCase("N_FEATURES = 8192\nx = data[:, :N_FEATURES]\nmodel(x)"),
  });
});
