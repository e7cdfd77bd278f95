import type { Backend } from "../../frameworks/framework.ts";
import { BACKEND_PACKAGES } from "../../frameworks/index.ts";
import { findPathsContaining } from "../../resolve/model/source-files.ts";
import type { RemedyContext } from "../model/provider.ts";
import { hasMatchingFrame } from "./failing-code.ts";

/** Returns the framework of the traceback's frames, or else the one that the run's files import. */
export async function detectFramework(context: RemedyContext): Promise<Backend | undefined> {
  const shown = BACKEND_PACKAGES.find(([, names]) => hasMatchingFrame(context, new RegExp(`-packages/(?:${names})/`)));
  if (shown) return shown[0];
  for (const [framework, names] of BACKEND_PACKAGES) {
    const imports = new RegExp(`^[ \\t]{0,40}(?:from |import (?:[\\w.]{1,40}, ){0,12})(?:${names})\\b`, "m");
    if ((await findPathsContaining(imports, context.query, context.project)).length > 0) return framework;
  }
  return undefined;
}
