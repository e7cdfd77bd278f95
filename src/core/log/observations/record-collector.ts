import type { Line } from "../stream/line.ts";
import { parseProbeRecord, RECORD_MARKER, type ProbeRecord } from "./probe-record.ts";

/** The latest records of each type are kept, so that a frequent type does not evict a rare one. */
const MAX_RECORD_COUNT_PER_TYPE = 128;

/** Collects the probe's records in one stream. */
export class RecordCollector {
  private readonly recordsByType = new Map<string, ProbeRecord[]>();

  /** Returns true if `line` contains a record's marker. Such a line is not the program's output. */
  push(line: Line): boolean {
    const offset = line.text.indexOf(RECORD_MARKER);
    if (offset === -1) return false;
    const record = parseProbeRecord(line.text.slice(offset + RECORD_MARKER.length), line.number);
    if (record) {
      const records = this.recordsByType.get(record.type) ?? [];
      this.recordsByType.set(record.type, records);
      if (records.push(record) > MAX_RECORD_COUNT_PER_TYPE) records.shift();
    }
    return true;
  }

  /** Returns the records in log order. */
  getRecords(): ProbeRecord[] {
    return [...this.recordsByType.values()].flat().sort((left, right) => left.logLine - right.logLine);
  }
}
