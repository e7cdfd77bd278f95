import * as vscode from "vscode";
import { toUri } from "../common/documents.ts";
import { revealLocation } from "../common/locations.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import { findLineLink, type LineLink } from "./line-links.ts";

export function registerTerminalLinks(runs: RunStore): vscode.Disposable {
  const provider: vscode.TerminalLinkProvider<vscode.TerminalLink & LineLink & { tracked: TrackedIncident }> = {
    provideTerminalLinks({ terminal, line }) {
      const incidents = runs.listRuns().flatMap((run) => run.incidents);
      // One failure can be known from another source than the terminal that also shows it.
      const isOwn = (tracked: TrackedIncident): number => Number(tracked.run.terminal === terminal);
      for (const tracked of incidents.sort((a, b) => isOwn(b) - isOwn(a))) {
        const link = findLineLink(line, tracked.diagnosis);
        if (link) return [{ ...link, tracked, tooltip: link.local ? "Open the local file" : "Explain this failure" }];
      }
      return [];
    },
    async handleTerminalLink({ tracked, local }) {
      const uri = local && toUri(local.file);
      if (local && uri) await revealLocation(uri, new vscode.Position(local.line - 1, 0));
      else await vscode.commands.executeCommand("trainDoctor.explain", tracked.id);
    },
  };
  return vscode.window.registerTerminalLinkProvider(provider);
}
