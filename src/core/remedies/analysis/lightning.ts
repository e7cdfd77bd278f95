import { findCalls } from "../../resolve/call-sites.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the call that makes Lightning's `Trainer`. Transformers, and many projects, have a class of that name too. */
export async function findLightningTrainer({ query, project }: RemedyContext): Promise<SyntaxNode | undefined> {
  return (await findCalls(["Trainer"], query, project)).find((call) => {
    const name = call.getField("function")?.text.split(".", 1)[0];
    return call.root
      .findDescendants("import_statement", "import_from_statement")
      .some(({ text }) => /^\w+ (?:pytorch_)?lightning\b/.test(text) && text.split(/\W+/).includes(name ?? ""));
  });
}
