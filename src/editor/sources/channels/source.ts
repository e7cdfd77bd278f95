import path from "node:path";
import * as vscode from "vscode";
import { getGlobs, isSourceEnabled, onDidChangeSource } from "../../common/settings.ts";
import { logRejection, type Host } from "../host.ts";
import { ChannelFiles } from "./channel-files.ts";
import { Channel } from "./channel.ts";
import { createChannelFilter, parseDocumentName, parseFileName } from "./names.ts";

const MAX_CHANNELS = 100;

/** Reads other extensions' output channels, shown or hidden. */
export function startChannels(host: Host): void {
  const channels = new Map<string, Channel>();
  let isIncluded: (name: string) => boolean = () => false;
  let files: ChannelFiles | undefined;
  const withChannel = (name: string | undefined, action: (channel: Channel) => Promise<void>): void => {
    if (name === undefined || !isIncluded(name) || (!channels.has(name) && channels.size >= MAX_CHANNELS)) return;
    const channel = channels.get(name) ?? new Channel(host, name);
    channels.set(name, channel);
    logRejection(host, `the output channel ${name}`, action(channel));
  };
  const getChannelName = ({ uri }: vscode.TextDocument): string | undefined =>
    uri.scheme === "output" ? parseDocumentName(uri.path) : undefined;
  const readDocument = (document: vscode.TextDocument, rewritten = false): void =>
    withChannel(getChannelName(document), (channel) => channel.handleDocumentChange(document, rewritten));

  const configure = async (): Promise<void> => {
    const isEnabled = isSourceEnabled("outputChannels");
    const filter = createChannelFilter(getGlobs("outputChannels.include"), getGlobs("outputChannels.exclude"));
    isIncluded = (name) => isEnabled && filter(name);
    for (const [name, channel] of channels) {
      if (!isIncluded(name) && channels.delete(name)) logRejection(host, "an output channel", channel.stop());
    }
    files?.dispose();
    const onChange = (file: string): void =>
      withChannel(parseFileName(path.basename(file)), (item) => item.handleFileChange(file));
    files = isEnabled ? new ChannelFiles(path.dirname(host.context.logUri.fsPath), onChange) : undefined;
    await files?.refresh();
    for (const document of vscode.workspace.textDocuments) readDocument(document);
  };

  host.context.subscriptions.push(
    vscode.workspace.onDidOpenTextDocument((document) => readDocument(document)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      const isRewritten = contentChanges.some((change) => change.rangeLength > 0);
      if (contentChanges.length > 0) readDocument(document, isRewritten);
    }),
    vscode.workspace.onDidCloseTextDocument((document) =>
      withChannel(getChannelName(document), (item) => item.handleDocumentClose()),
    ),
    onDidChangeSource("outputChannels", () => logRejection(host, "output channels", configure())),
    { dispose: () => files?.dispose() },
  );
  logRejection(host, "output channels", configure());
}
