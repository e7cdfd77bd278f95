import { InvalidArgumentError, program } from "commander";
import { fuzzStream } from "../test/unit/properties/fuzz.ts";
import { fuzzEdits } from "../test/unit/remedies/edit-fuzz.ts";

const RUNS_PER_SEED = 200;
const FUZZERS = { "stream and traceback readers": fuzzStream, edits: fuzzEdits };

function parsePositiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a positive number.");
  return Number(text);
}

void program
  .name("npm run fuzz --")
  .description("Runs the fuzzers with one seed after another. A fault stops it, and names the seed that repeats it.")
  .option("--minutes <number>", "how long to go on", parsePositiveNumber, 10)
  .option("--seed <number>", "the first seed", parsePositiveNumber, 1000)
  .action(async ({ minutes, seed: first }: { minutes: number; seed: number }) => {
    const deadline = Date.now() + minutes * 60_000;
    let seed = first;
    do {
      for (const [name, fuzz] of Object.entries(FUZZERS)) {
        // Printed first, so that a hang also shows its seed.
        console.log(`Seed ${seed}: ${name}`);
        await fuzz({ seed, runs: RUNS_PER_SEED });
      }
      seed += 1;
    } while (Date.now() < deadline);
    console.log(`No fault in ${(seed - first) * RUNS_PER_SEED} runs of each fuzzer.`);
  })
  .parseAsync();
