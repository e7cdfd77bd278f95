import { splitLines } from "../text/text.ts";
import type { GpuInfo, DriverInfo } from "./environment-info.ts";

const MIB = 2 ** 20;
const FORMAT = "--format=csv,noheader,nounits";
const GPU_FIELDS = "index,uuid,driver_version,memory.total,memory.used,display_active,compute_mode,name";

/**
 * Fields are those of `nvidia-smi --help-query-gpu` and `--help-query-compute-apps`. Names come last, since they may
 * contain commas. An old driver rejects a whole query that includes `compute_cap`, so that query is separate.
 */
export const QUERIES = {
  cards: [`--query-gpu=${GPU_FIELDS}`, FORMAT],
  capabilities: ["--query-gpu=uuid,compute_cap", FORMAT],
  processes: ["--query-compute-apps=gpu_uuid,pid,used_memory,process_name", FORMAT],
};

export function parseGpuQueries(output: Record<keyof typeof QUERIES, string>): DriverInfo | undefined {
  const rows = parseRows(output.cards).filter(([index = "", ...rest]) => /^\d+$/.test(index) && rest.length >= 7);
  const cards = rows.map(([index, uuid, , total, used, display, mode = "", ...name]): GpuInfo => {
    const capability = Number(parseRows(output.capabilities).find(([id]) => id === uuid)?.[1]);
    return {
      index: Number(index),
      name: name.join(", "),
      total: parseMebibytes(total),
      used: parseMebibytes(used),
      capability: Math.round(capability * 10) || undefined,
      display: display === "Enabled",
      exclusive: /^exclusive/i.test(mode),
      processes: parseRows(output.processes)
        .filter(([id]) => id === uuid)
        .map(([, pid, usedBytes, ...program]) => ({
          pid: Number(pid),
          name: program.join(", "),
          used: parseMebibytes(usedBytes),
        })),
    };
  });
  const driver = rows[0]?.[2];
  return driver === undefined ? undefined : { driver, cards };
}

function parseRows(output: string): string[][] {
  return splitLines(output).map((line) => line.split(",").map((field) => field.trim()));
}

/** An unknown value is printed as `[N/A]` or `[Not Supported]`. */
function parseMebibytes(mebibytes = ""): number | undefined {
  return /^\d+$/.test(mebibytes) ? Number(mebibytes) * MIB : undefined;
}
