import { createIncidentRecord, createRunRecord } from "../../../src/editor/runs/records.ts";

let recordCount = 0;

/** A finished terminal run of /work/train.py, unless told otherwise. */
export function createRun(fields = {}) {
  const defaults = {
    source: "terminal",
    label: "run",
    context: { command: "python train.py" },
    script: "/work/train.py",
  };
  return createRunRecord({
    ...defaults,
    id: `run${(recordCount += 1)}`,
    startedAt: 0,
    isLive: false,
    limitWarnings: [],
    allIncidents: [],
    ...fields,
  });
}

export function addIncident(run, { incident = {}, placement = {}, ...fields } = {}) {
  const stacks = [{ label: "Traceback", frames: [{ path: "/work/train.py", line: 6, logLine: 2 }] }];
  const error = { text: "RuntimeError: CUDA error: unknown error", logLine: 4 };
  const diagnosis = {
    incident: { id: "1", kind: "cuda.unknown", severity: "error", count: 1, run: 0, error, stacks, ...incident },
    placement: { related: [], stacks: [], elsewhere: false, script: "/work/train.py", ...placement },
  };
  const defaults = {
    id: `mark${(recordCount += 1)}`,
    stream: "main",
    isActive: true,
    foundAt: 5,
    repeatedAt: 5,
    sourceLines: [],
  };
  const tracked = createIncidentRecord(
    { ...defaults, run, diagnosis, importsFramework: false, ...fields },
    () => undefined,
  );
  run.allIncidents.push(tracked);
  return tracked;
}
