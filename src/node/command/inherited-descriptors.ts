import { constants, fstatSync, lstatSync, readdirSync, type BigIntStats } from "node:fs";

interface OpenDescriptor {
  descriptor: number;
  stats: BigIntStats;
  /** `S_IRUSR`, `S_IWUSR` or both. */
  accessMode: number;
}

const READ_WRITE = constants.S_IRUSR | constants.S_IWUSR;

let inheritedDescriptors: number[] | undefined;

/**
 * Returns the descriptors that this process was started with. The first call determines the result, so make it before
 * opening a file or using `process.stdout`. Until then Node has opened only event queues, which have no file type, and
 * pipes of which it has both ends.
 */
export function getInheritedDescriptors(): number[] {
  if (inheritedDescriptors) return inheritedDescriptors;
  const open = listOpenDescriptors();
  const isInternal = ({ stats, accessMode }: OpenDescriptor): boolean =>
    (Number(stats.mode) & constants.S_IFMT) === 0 ||
    (stats.isFIFO() &&
      open.some((other) => other.stats.ino === stats.ino && (other.accessMode ^ accessMode) === READ_WRITE));
  const others = open.filter((entry) => entry.descriptor > 2 && !isInternal(entry));
  return (inheritedDescriptors = [0, ...others.map(({ descriptor }) => descriptor)]);
}

function listOpenDescriptors(): OpenDescriptor[] {
  const directory = process.platform === "linux" ? "/proc/self/fd" : "/dev/fd";
  return ignoreFailure(() => readdirSync(directory)).flatMap((name) =>
    // The list includes the descriptor that readdir used, which is closed by now.
    ignoreFailure(() => {
      const descriptor = Number(name);
      const accessMode = lstatSync(`${directory}/${name}`).mode & READ_WRITE;
      return [{ descriptor, stats: fstatSync(descriptor, { bigint: true }), accessMode }];
    }),
  );
}

function ignoreFailure<T>(list: () => T[]): T[] {
  try {
    return list();
  } catch {
    return [];
  }
}
