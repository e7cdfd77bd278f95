import { LIGHTNING_PACKAGES } from "../../../frameworks/api-changes/lightning.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { isVersionGuarded } from "../../api/library-names.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const [UNIFIED, STANDALONE] = LIGHTNING_PACKAGES;

export const unifyLightningImports: RemedyProvider = {
  id: "unify-lightning-imports",
  description: "Imports everything from the Lightning package whose `Trainer` ran",
  preconditions: {
    omitted: "The project imports only one of `lightning` and `pytorch_lightning`",
    unsafe: "It uses Fabric, which `pytorch_lightning` lacks",
  },
  cost: "Configuration files that name classes of the other package are not changed.",
  async propose(context) {
    const program = await context.getProgram();
    const isStandalone = hasMatchingFrame(context, /\/pytorch_lightning\//);
    const [foreign, target] = isStandalone
      ? [/^lightning(?:\.pytorch\b|$)/, STANDALONE]
      : [/^pytorch_lightning\b/, UNIFIED];
    const edits = program
      .getNodes("import_statement", "import_from_statement")
      .filter((statement) => !isVersionGuarded(statement))
      .flatMap((statement) => replacePackage(statement, foreign, target));
    const usesFabric = isStandalone && program.getNodes("identifier").some(({ text }) => /^[Ff]abric$/.test(text));
    return proposeEdits(
      `Import Lightning only from ${target}`,
      "The two packages define distinct classes, so the `Trainer` of one rejects the modules and callbacks of the other.",
      edits,
      usesFabric && "The project uses Fabric, which `pytorch_lightning` does not export.",
    );
  },
};

function replacePackage(statement: SyntaxNode, foreign: RegExp, target: string): Edit[] {
  const from = statement.getField("module_name");
  return (from ? [from] : statement.getFields("name")).flatMap((clause) => {
    const module = clause.getField("name") ?? clause;
    if (!foreign.test(module.text)) return [];
    const replacement = module.text.replace(foreign, target);
    if (from || clause !== module) return [replaceNode(module, replacement)];
    // A plain `import package` binds that name, which the rest of the file uses.
    return module.children.length === 1 ? [replaceNode(module, `${replacement} as ${module.text}`)] : [];
  });
}
