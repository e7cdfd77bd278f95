import path from "node:path";
import { REPOSITORY_ROOT } from "./shell.ts";

/** Downloads desktop VS Code and returns its path, or undefined without a download or a display. */
export async function findDesktop(version: string): Promise<string | undefined> {
  const requestedEditor = process.env.TRAIN_DOCTOR_EDITOR;
  const headless = process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;
  if (requestedEditor === "code-server" || (headless && requestedEditor !== "desktop")) return undefined;
  const { downloadAndUnzipVSCode } = await import("@vscode/test-electron");
  try {
    return await downloadAndUnzipVSCode({ version, cachePath: path.join(REPOSITORY_ROOT, ".cache/vscode") });
  } catch (error) {
    if (requestedEditor === "desktop") throw error;
    console.log(`Desktop VS Code could not be downloaded (${error.message}). Using code-server.`);
    return undefined;
  }
}
