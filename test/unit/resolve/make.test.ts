import { itFinds, createOptionScript } from "./support.ts";

const createCase = (command, Makefile, more = {}) => ({
  command,
  script: "train.py",
  files: { Makefile, "train.py": createOptionScript(8), ...more },
});
const FIT = "fit:\n\tpython train.py -b $(N)\n";

describe("a Makefile", () => {
  itFinds("train-batch", {
    "the recipe of the named target": createCase(
      "make -j 4 big",
      "small:\n\tpython train.py -b 2\nbig:\n\t@python train.py -b «64»\n",
    ),
    "a target whose name starts like a keyword": createCase(
      "make export-all",
      "export-all:\n\tpython train.py -b «2»\n",
    ),
    "the first target": createCase("make", ".PHONY: a b\na: ; python train.py -b «2»\nb:\n\tpython train.py -b 64\n"),
    "the stated default target": createCase(
      "make",
      ".DEFAULT_GOAL := b\na:\n\tpython train.py -b 2\nb:\n\tpython train.py -b «64»\n",
    ),
    "a variable that is set after its use": createCase("make fit", `N = 4\n${FIT}N = «16»  # the last wins\n`),
    "a variable that was copied before it changed": createCase("make fit", `M = «4»\nN := $(M)\nM = 16\n${FIT}`),
    "the command over the file": createCase("make fit N=«32»", `N = 4\n${FIT}`),
    "an override over the command": createCase("make fit N=32", `override N = «4»\n${FIT}`),
    "the environment over a default": createCase("N=«32» make fit", `N ?= 4\n${FIT}`),
    "the file over the environment": createCase("N=32 make fit", `N = «4»\n${FIT}`),
    "a target's own variable, in its prerequisite": createCase("make big", `N = 4\n${FIT}big: N = «64»\nbig: fit\n`),
    "flags that are added up over several lines": createCase(
      "make fit",
      "PY ?= python\nARGS = --lr 1 \\\n  -b 4\nARGS += --batch-size=«12»\nfit: train.py\n\t${PY} $< $(ARGS) $(EXTRA)\n",
    ),
    "the branch that the command chooses": createCase(
      "make fit GPU=big",
      `ifeq ($(GPU),small)\n  N = 2\nelse ifeq ($(GPU), big)\n  N = «64»\nelse\n  N = 16\nendif\nifdef QUICK\nN = 1\nendif\n${FIT}`,
    ),
    "an included file": createCase("make fit", `N = 4\n-include local.mk absent.mk\n${FIT}`, {
      "local.mk": "N = «6»\n",
    }),
    "nothing in an included .env": createCase("make fit", `N = 4\ninclude .env\n${FIT}`, { ".env": "N=6\n" }),
    "nothing for a value that a program prints": createCase("make fit", `N := $(shell cat size)\n${FIT}`),
    "no rule inside a define": createCase(
      "make fit",
      `N = «4»\n${FIT}define HELP\nN = 9\nfit:\n\tpython train.py -b 1\nendef\n`,
    ),
    "a shell variable in a recipe": createCase("make fit", "fit:\n\tn=«24»; python train.py -b $$n\n"),
    "an exported variable that a script reads": createCase("make fit", "export N = «24»\nfit:\n\tbash run.sh\n", {
      "run.sh": "python train.py -b ${N:-2}\n",
    }),
    "another run of make": createCase("make all", `N = 4\nall:\n\t$(MAKE) fit N=«20»\n${FIT}`),
    "the configuration that a pattern chooses": createCase(
      "make fit-b",
      "fit-%:\n\tpython train.py --config $*.yaml\n",
      {
        "train.py": "DataLoader(d, cfg.batch_size)",
        "a.yaml": "batch_size: 2\n",
        "b.yaml": "batch_size: «3»\n",
      },
    ),
    "another directory's file": {
      command: "make -C job -f gpu.mk",
      files: { "job/gpu.mk": `N = «4»\n${FIT}`, "job/train.py": createOptionScript(8) },
    },
    "the default, where only another target passes the flag": createCase(
      "make plain",
      `N = 4\n${FIT}plain:\n\tpython train.py\n`,
      {
        "train.py": createOptionScript("«8»"),
      },
    ),
    "each target and the default, with no command": createCase(undefined, `N = «4»\n${FIT}`, {
      "train.py": createOptionScript("«8»"),
    }),
    "a value before a long chain of copies that many recipes use": createCase(
      "make fit more",
      `fit:\n\tpython train.py -b «4»\nA := x\n${"A := $(A) y\n".repeat(4000)}more:\n${"\techo $(A)\n".repeat(100)}`,
    ),
    "a value beside variables and targets that refer to themselves": createCase(
      "make fit",
      `N = «4»\nA = ${"$(A)".repeat(30)}\nB := x\n${"B := $(B)$(B)\n".repeat(60)}include Makefile\n${FIT}\techo $(A) $(B)\n\tmake fit\nfit: fit\n`,
    ),
  });
});

describe("a file of arguments", () => {
  const files = (text, more = {}) => ({ "train.py": createOptionScript(8), "args.txt": text, ...more });
  itFinds("train-batch", {
    "one word a line": { command: "python train.py -b 2 @args.txt", files: files("--lr\n1\n--batch-size\n«16»\n") },
    "a later flag of the command": { command: "python train.py @args.txt -b «2»", files: files("-b\n16\n") },
    "several words a line, and comments": { command: "python train.py @args.txt", files: files("-b «16»\n# -b 4\n") },
    "a file that another names": {
      command: "python train.py @args.txt",
      files: files("-b\n4\n@more\n", { more: "-b\n«6»\n" }),
    },
    "a file that names itself": { command: "python train.py @args.txt", files: files("@args.txt\n-b\n«4»\n") },
    "absl's flag file": { command: "python train.py --flagfile=args.txt", files: files("--batch-size=«16»\n") },
  });
});
