import assert from "node:assert/strict";
import * as vscode from "vscode";
import { closeTerminal, openTerminal, typeCommand } from "../support/terminal.ts";
import { waitUntil, waitForDiagnostic } from "../support/wait.ts";
import { getExtensionApi, makeProject } from "../support/workspace.ts";

/** Types the command in a new project, and waits for its diagnostic in `marked`. The command is then still running. */
export async function runFailingCommand(files, command, marked) {
  const project = makeProject(files);
  const terminal = await openTerminal(project.directory);
  const running = await typeCommand(terminal, command);
  const uri = project.uri(marked);
  return { project, terminal, running, uri, diagnostic: await waitForDiagnostic(uri) };
}

/** Gives a project's log to the extension as a finished run, for tests that need no terminal. */
export async function pushLog(files, log, command = "python train.py") {
  const project = makeProject(files);
  const runs = await (await getExtensionApi()).runs();
  const context = { command, cwd: project.directory };
  const output = runs.startRun({ source: "task", label: command, context });
  await output.push(log.replaceAll("$ROOT", project.directory));
  await output.end(1);
  return { project, runs, tracked: output.run.incidents[0] };
}

export async function getHover(uri, position) {
  await vscode.workspace.openTextDocument(uri);
  const hovers = await vscode.commands.executeCommand("vscode.executeHoverProvider", uri, position);
  return hovers.flatMap(({ contents }) => contents).find(({ value }) => value.includes("command:trainDoctor.explain"));
}

export async function listActions(uri, range) {
  await vscode.workspace.openTextDocument(uri);
  const actions = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", uri, range);
  return actions.filter(({ command }) => command?.command.startsWith("trainDoctor."));
}

export async function findAction(uri, range, title) {
  const actions = await listActions(uri, range);
  const action = actions.find((candidate) => title.test(candidate.title));
  assert.ok(action, `${title} is not among: ${actions.map((candidate) => candidate.title).join("; ")}`);
  return action;
}

export function executeAction({ command }) {
  return vscode.commands.executeCommand(command.command, ...command.arguments);
}

export async function readText(uri) {
  return (await vscode.workspace.openTextDocument(uri)).getText();
}

export async function invokeChatTool() {
  const { content } = await vscode.lm.invokeTool("trainDoctor_getIncidents", { input: {} });
  return JSON.parse(content[0].value);
}

export function waitForTab(label) {
  const { tabGroups } = vscode.window;
  const find = () => tabGroups.all.flatMap(({ tabs }) => tabs).find((tab) => tab.label === label);
  return waitUntil(`a tab named ${label}`, find, tabGroups.onDidChangeTabs, tabGroups.onDidChangeTabGroups);
}

export async function resetWorkbench() {
  for (const document of vscode.workspace.textDocuments) {
    if (document.isDirty && document.uri.scheme === "file") await document.save();
  }
  await vscode.commands.executeCommand("trainDoctor.clear");
  await vscode.commands.executeCommand("workbench.action.closeAllEditors");
  await Promise.all(vscode.window.terminals.map(closeTerminal));
}
