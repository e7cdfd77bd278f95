import { execFileSync } from "node:child_process";
import path from "node:path";
import { Argument, program } from "commander";
import { benchHostile, benchLarge } from "./cli.ts";
import { benchStream } from "./stream.ts";

const BENCHMARKS: Record<string, (logs: string[]) => unknown> = {
  stream: benchStream,
  large: benchLarge,
  hostile: benchHostile,
  fixes: () => runScript("fixes.ts"),
  probe: () => runScript("probe.ts"),
  activation: () => runScript("activation.ts"),
  editor: () => runScript("editor.ts"),
};

function runScript(file: string): void {
  execFileSync(process.execPath, [...process.execArgv, path.join(import.meta.dirname, file)], { stdio: "inherit" });
}

void program
  .name("npm run bench --")
  .description("Builds Train Doctor and measures it.")
  .addArgument(new Argument("[benchmarks...]", "all of them by default").choices(Object.keys(BENCHMARKS)))
  .option("--logs <files...>", "real logs to add to the stream benchmark")
  .action(async (names: string[], { logs = [] }: { logs?: string[] }) => {
    runScript("../build.ts");
    for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
      console.log(`## ${name}\n`);
      await BENCHMARKS[name](logs);
    }
  })
  .parseAsync();
