import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";

/** One possible device of a value. A value without a device, such as a Python number, has no placement. */
export type Placement = { device: "unknown" } | { device: "gpu"; expression?: SyntaxNode } | CpuPlacement;

export interface CpuPlacement {
  device: "cpu";
  /**
   * Why the value is on the CPU, and what `node` is:
   * - `batch`: it comes from a loader. `node` is its first use.
   * - `factory`: `node` is a call such as `torch.zeros(…)` without `device=`.
   * - `attribute`, `container`: `node` is the value of a module's attribute that `.to()` skips.
   * - `model`: `node` creates a module that is never moved.
   * - `explicit`: `node` is a call of `.cpu()`.
   * - `other`: any other CPU tensor.
   */
  cause: "batch" | "factory" | "attribute" | "container" | "model" | "explicit" | "other";
  node: SyntaxNode;
  /** For an item of a dict batch that is read outside the loop: a use of the loop variable, and the key. */
  item?: { variable: SyntaxNode; key: string };
  /** The expressions that hold the value, from its use back to its origin. */
  chain: SyntaxNode[];
}

export const UNKNOWN: Placement = { device: "unknown" };
export const GPU: Placement = { device: "gpu" };

export function isOnCpu(placement: Placement): placement is CpuPlacement {
  return placement.device === "cpu";
}

/** Returns whether `placements` is not empty and each of them is `device`. */
export function isAlwaysOn(device: Placement["device"], placements: readonly Placement[]): boolean {
  return placements.length > 0 && placements.every((placement) => placement.device === device);
}
