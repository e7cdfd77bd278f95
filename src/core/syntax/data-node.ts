import type { Scalar } from "./offset-range.ts";

/** A value of a configuration file. A YAML alias is the node of its anchor, so the graph may share nodes. */
export type DataNode = DataScalar | DataList | DataMap;

interface Offsets {
  start: number;
  end: number;
}

/** Its offsets include any quotes. */
interface DataScalar extends Offsets {
  type: "scalar";
  value: Scalar;
  /** The range of the YAML alias that refers to it here. */
  alias?: Offsets;
}

interface DataList extends Offsets {
  type: "list";
  items: DataNode[];
}

export interface DataMap extends Offsets {
  type: "map";
  entries: Map<string, DataNode>;
}

export function getDataNode(node: DataNode | undefined, keys: readonly string[]): DataNode | undefined {
  return keys.reduce((parent, key) => (parent?.type === "map" ? parent.entries.get(key) : undefined), node);
}

/** Returns the string value of a scalar, or of each scalar in a list. */
export function getStrings(node: DataNode | undefined): string[] {
  const items = node?.type === "list" ? node.items : [node];
  return items.flatMap((item) => (item?.type === "scalar" && typeof item.value === "string" ? [item.value] : []));
}
