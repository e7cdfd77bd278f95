import { parseBytes, SIZE_PATTERN_SOURCE } from "../../text/bytes.ts";
import type { MemoryChart } from "../result.ts";

/** The memory statistics in PyTorch's out-of-memory message. */
export interface GpuMemoryStats extends MemoryChart {
  /** A limit that the process set itself. */
  allowed?: number;
  /** The allocator supports expandable segments. Older versions fail to start with that option. */
  canExpand: boolean;
}

const createSizePattern = (template: string): RegExp => new RegExp(template.replace("#", SIZE_PATTERN_SOURCE), "i");

const REQUESTED = [
  "(?:tried|trying|attempting|failed) to allocate (?:request for )?#",
  "Invalid buffer size: #",
  "memory allocating #",
  "Requested : #",
].map(createSizePattern);
const TOTAL = ["total capaci?ty of #", "# total capacity"].map(createSizePattern);
const FREE = ["of which # is free", "; # free"].map(createSizePattern);
const ALLOCATED = ["# is allocated by PyTorch", "# already allocated"].map(createSizePattern);
const UNALLOCATED = ["# is reserved by PyTorch but unallocated", "; # cached"].map(createSizePattern);
const RESERVED_IN_TOTAL = [createSizePattern("# reserved in total")];
const ALLOWED = [createSizePattern("# allowed;")];
const PROCESS = [createSizePattern("this process has # memory")];
const MPS = ["MPS allocated: #", "other allocations: #", "max allowed: #"].map(createSizePattern);

export function parseRequestedBytes(message: string): number | undefined {
  return parseSize(message, REQUESTED);
}

/** Parses the message formats of PyTorch 1.0 and later. Returns undefined for a truncated message. */
export function parseAllocatorStats(message: string): GpuMemoryStats | undefined {
  const [requested, total, free, allocated] = [REQUESTED, TOTAL, FREE, ALLOCATED].map((size) =>
    parseSize(message, size),
  );
  if (requested === undefined || !total || free === undefined || allocated === undefined) return undefined;
  // "Reserved in total" includes what is allocated, while "cached" and "reserved but unallocated" do not.
  const reserved =
    parseSize(message, UNALLOCATED) ?? Math.max(0, (parseSize(message, RESERVED_IN_TOTAL) ?? 0) - allocated);
  const others = Math.max(0, total - free - allocated - reserved);
  const allowed = parseSize(message, ALLOWED);
  const canExpand = /total capaci?ty of/.test(message);
  return { type: "memory", total, allocated, reserved, others, free, requested, allowed, canExpand };
}

/** Returns the process's total usage, including PyTorch's. The driver reports 2^64 when it is unknown. */
export function parseProcessUsage(message: string, stats: GpuMemoryStats): number | undefined {
  const used = parseSize(message, PROCESS);
  return used !== undefined && used <= stats.total ? used : undefined;
}

export function parseMpsStats(message: string): MemoryChart | undefined {
  const [allocated, others, total] = MPS.map((size) => parseSize(message, [size]));
  const requested = parseRequestedBytes(message);
  if (allocated === undefined || others === undefined || !total || requested === undefined) return undefined;
  return {
    type: "memory",
    total,
    allocated,
    reserved: 0,
    others,
    free: Math.max(0, total - allocated - others),
    requested,
  };
}

function parseSize(message: string, patterns: RegExp[]): number | undefined {
  const size = patterns.map((candidate) => candidate.exec(message)?.[1]).find((text) => text !== undefined);
  return size === undefined ? undefined : parseBytes(size);
}
