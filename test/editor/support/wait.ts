import * as vscode from "vscode";

/** Generous, because it is only ever reached by a failing test. */
const TIMEOUT_MS = 60_000;

/** Resolves with the first truthy value of `check`, which is tried now and after each of the events. */
export function waitUntil(description, check, ...events) {
  return new Promise((resolve, reject) => {
    const settle = (finish, value) => {
      clearTimeout(timer);
      for (const listener of listeners) listener.dispose();
      finish(value);
    };
    const attempt = async (event) => {
      try {
        const value = await check(event);
        if (value) settle(resolve, value);
      } catch (error) {
        settle(reject, error);
      }
    };
    const timer = setTimeout(() => settle(reject, new Error(`Timed out waiting for ${description}`)), TIMEOUT_MS);
    const listeners = events.map((event) => event(attempt));
    attempt(undefined);
  });
}

/** The next event that `accept` takes. Call it before whatever causes the event. */
export function waitForEvent(description, event, accept = () => true) {
  return waitUntil(description, (value) => value !== undefined && accept(value) && value, event);
}

/** Returns the diagnostics of failures, or with `isFix` those of the lines to change. */
export function getDiagnostics(uri, { isFix = false } = {}) {
  return vscode.languages
    .getDiagnostics(uri)
    .filter(
      ({ source, severity }) =>
        source === "Train Doctor" && isFix === (severity === vscode.DiagnosticSeverity.Information),
    );
}

export function waitForDiagnostic(uri, accept = () => true) {
  return waitUntil(
    `a diagnostic in ${uri.path}`,
    () => getDiagnostics(uri).find(accept),
    vscode.languages.onDidChangeDiagnostics,
  );
}

export function waitForNoDiagnostics(uri) {
  const gone = () => getDiagnostics(uri).length === 0;
  return waitUntil(`no diagnostic in ${uri.path}`, gone, vscode.languages.onDidChangeDiagnostics);
}
