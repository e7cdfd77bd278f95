import type { ApiChange } from "../../../frameworks/api-changes/api-change.ts";
import {
  API_CHANGES,
  describeChange,
  getChangeId,
  listCompatibleChanges,
} from "../../../frameworks/api-changes/index.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { combineUpdates, type Update } from "../../api/update.ts";
import { updateConfiguration } from "../../api/update-configuration.ts";
import { updateKeyword } from "../../api/update-keyword.ts";
import { updateMember, updateName } from "../../api/update-name.ts";
import { updateEpochHook, updateSignature } from "../../api/update-override.ts";
import type { RemedyCandidate, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";

export const updateApi: RemedyProvider = {
  id: "update-api",
  description:
    "Replaces a removed keyword, name, hook or signature wherever it is written, with the same library's other outdated uses",
  preconditions: {
    omitted: "The name is the project's own, a version check guards it, or its value has no equivalent",
    unsafe: "The replacement behaves differently, or other code reads the renamed key",
  },
  cost: "The code may no longer run with the older version of the library.",
  async propose(context) {
    const failed = API_CHANGES.find((change) => getChangeId(change) === context.request.apiChange);
    if (!failed) return undefined;
    const program = await context.getProgram();
    const compatible = listCompatibleChanges(failed);
    let updates = findUpdates(failed, program);
    if (updates.length === 0 && failed.type === "keyword")
      updates = await updateConfiguration(
        failed,
        compatible.filter((change) => change.type === "keyword"),
        context,
      );
    const { edits, words } = combineUpdates(updates);
    if (!edits?.length && !words?.length) return undefined;

    const others = compatible
      .map((change) => ({ change, updates: findUpdates(change, program) }))
      .filter((other) => other.updates.length > 0 && !other.updates.some(({ reasons }) => reasons?.some(Boolean)));
    const single = createCandidate(failed, [], updates);
    if (others.length === 0) return [single];
    const allUpdates = [...updates, ...others.flatMap((other) => other.updates)];
    return [
      createCandidate(
        failed,
        others.map(({ change }) => change),
        allUpdates,
      ),
      { ...single, subject: `only ${failed.name}` },
    ];
  },
};

function findUpdates(change: ApiChange, program: Program): Update[] {
  switch (change.type) {
    case "keyword":
      return updateKeyword(change, program);
    case "name":
      return updateName(change, program);
    case "member":
      return updateMember(change, program);
    case "signature":
      return updateSignature(change, program);
    case "epoch-hook":
      return updateEpochHook(change, program);
  }
}

function createCandidate(failed: ApiChange, others: ApiChange[], updates: Update[]): RemedyCandidate {
  const names = [failed, ...others].map(({ name }) => name);
  const candidate = {
    ...combineUpdates(updates),
    action: `Update ${names.slice(0, 3).join(", ")}${names.length > 3 ? ` and ${names.length - 3} more` : ""} for the installed ${failed.library}`,
    subject: failed.name,
    detail: [failed, ...others].map(describeChange).join(" "),
  };
  return addUnconfirmed(candidate, failed.caveat, ...updates.flatMap(({ reasons = [] }) => reasons));
}
