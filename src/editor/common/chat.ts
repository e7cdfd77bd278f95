import * as vscode from "vscode";
import { isSafeRepair, type Remedy } from "../../core/remedies/model/remedy.ts";

export const OPEN_CHAT_COMMAND = "workbench.action.chat.open";

let hasChatCommand: Thenable<boolean> | undefined;

/** Returns whether none of `remedies` is a safe repair, and the editor has a chat that the user has not disabled. */
export async function shouldOfferChat(remedies: readonly Remedy[]): Promise<boolean> {
  if (remedies.some(isSafeRepair) || vscode.workspace.getConfiguration("chat").get("disableAIFeatures")) return false;
  return (hasChatCommand ??= vscode.commands.getCommands(true).then((ids) => ids.includes(OPEN_CHAT_COMMAND)));
}
