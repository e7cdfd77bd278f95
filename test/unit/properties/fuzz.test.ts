import { fuzzStream } from "./fuzz.ts";

describe("fuzzing", () => {
  it("finds no input that throws, or that chunks or snapshots change", () => fuzzStream({ seed: 1, runs: 200 }));
});
