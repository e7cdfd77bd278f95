// `npm test`: installs what is missing, then runs the unit, grammar, editor and browser tests.
import { ensurePackages, IS_WINDOWS } from "./lib/shell.ts";
import { runSteps } from "./lib/steps.ts";

ensurePackages();
if (IS_WINDOWS) console.log("The browser tests are left out: they need code-server, which has no Windows build.");
await runSteps({
  package: ["run", "package"],
  unit: ["run", "test:unit"],
  grammar: ["run", "test:grammar"],
  editor: ["run", "test:editor"],
  ...(IS_WINDOWS ? {} : { browser: ["run", "test:browser"] }),
});
