import type { ApiChange } from "./api-change.ts";
import { FINE_TUNING_CHANGES } from "./fine-tuning.ts";
import { LIGHTNING_CHANGES } from "./lightning.ts";
import { NUMPY_CHANGES } from "./numpy.ts";
import { PYTORCH_CHANGES } from "./pytorch.ts";
import { TRANSFORMERS_CHANGES } from "./transformers.ts";

/** test/torch/api-changes.test.ts checks these against the installed libraries. */
export const API_CHANGES: readonly ApiChange[] = [
  ...TRANSFORMERS_CHANGES,
  ...LIGHTNING_CHANGES,
  ...PYTORCH_CHANGES,
  ...NUMPY_CHANGES,
  ...FINE_TUNING_CHANGES,
];

/** Returns the id by which a remedy request refers to `change`, such as `torch.optim.lr_scheduler.StepLR(verbose)`. */
export function getChangeId(change: ApiChange): string {
  if (change.type === "keyword") return `${change.callees[0]}(${change.name})`;
  if (change.type === "signature") return `${change.base}.${change.name}(${change.parameter})`;
  return change.type === "member" ? `${change.example}.${change.name}` : change.name;
}

/** Returns the changes of the same library whose replacement works in every release that rejects `failed`. */
export function listCompatibleChanges(failed: ApiChange): ApiChange[] {
  const isAvailable = ({ version, since = version }: ApiChange): boolean =>
    since.localeCompare(failed.version, "en", { numeric: true }) <= 0;
  return API_CHANGES.filter(
    (change) =>
      change !== failed &&
      change.library === failed.library &&
      !change.caveat &&
      !change.isRestored &&
      isAvailable(change),
  );
}

export function getLastSegment(qualifiedName: string): string {
  return qualifiedName.slice(qualifiedName.lastIndexOf(".") + 1);
}

/** Returns whether `qualifiedName` is `prefix` or a name inside it. */
export function isWithinName(qualifiedName: string, prefix: string): boolean {
  return qualifiedName === prefix || qualifiedName.startsWith(`${prefix}.`);
}

/** Returns one sentence that states `change` and its replacement. */
export function describeChange(change: ApiChange): string {
  const subject = `${change.library} ${change.version} or a later release`;
  const prefix = `${subject} removed \`${change.name}\``;
  switch (change.type) {
    case "keyword": {
      const names = Object.keys(change.convert({ code: "value" }) ?? change.convert(true) ?? {});
      const { destination } = change;
      const target = destination && ("method" in destination ? destination.method : destination.argumentsClass);
      if (names.length === 0) return `${prefix}, and training does not need it.`;
      return `${prefix} in favor of \`${names.join("` and `")}\`${target ? ` of \`${target}\`` : ""}.`;
    }
    case "name":
      return `${prefix} in favor of \`${change.replacement}\`.`;
    case "member":
      return `${prefix} in favor of \`${change.rewrite("x")}\`.`;
    case "epoch-hook":
      return `${prefix} in favor of \`on_${change.stage}_epoch_end\`, which receives no outputs.`;
    case "signature":
      return `${subject} calls \`${change.name}\` ${change.action === "add" ? "with" : "without"} \`${change.parameter}\`.`;
  }
}
