// Every check, as .ci/run calls it.
import { runSteps } from "./lib/steps.ts";
import { ensureActionlint } from "./lib/tools.ts";

await runSteps({
  "lint and format": ["run", "lint"],
  types: ["run", "typecheck"],
  workflow: ["exec", "--call", JSON.stringify(ensureActionlint())],
  "Python lint, types and versions": ["run", "test:python"],
  tests: ["test"],
  "editor, oldest version": ["run", "test:editor", "--", "--oldest"],
  "fixes on real PyTorch": ["run", "test:torch"],
  "real SLURM": ["run", "test:slurm"],
  install: ["run", "test:install"],
  package: ["run", "package"],
});
