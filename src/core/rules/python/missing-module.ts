import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { findApiChanges, requestApiUpdates } from "./api-changes.ts";

/** Hydra imports a `_target_` part by part, and wraps the error of the part that is missing. */
const HYDRA_TARGET = /Error (?:locating target|loading) '([\w.]{1,200})'/;

/** Modules whose package has another name. */
const PACKAGES = new Map([
  ["cv2", "opencv-python"],
  ["PIL", "pillow"],
  ["sklearn", "scikit-learn"],
  ["skimage", "scikit-image"],
  ["yaml", "pyyaml"],
  ["hydra", "hydra-core"],
  ["dotenv", "python-dotenv"],
  ["Bio", "biopython"],
  ["pkg_resources", "setuptools"],
]);

export const pythonMissingModuleRule = defineRule({
  kind: "python.missing-module",
  name: "Module not found",
  about:
    "`ModuleNotFoundError`: it is not installed for this interpreter, or it is a directory of the project that is not on the import path.",
  priority: -50,
  triggers: [": No module named "],
  match({ text, failure }) {
    // Optional imports print the same message, so a standalone line matches only if `python -m` printed it.
    if (!failure && !/python[\d.ex]{0,8}: No module named/.test(text)) return undefined;
    return /No module named '?([\w.]{1,200})/.exec(text)?.[1];
  },
  explain(name, context) {
    const [top = name] = name.split(".");
    const nested = top !== name;
    const unpickling = findFrame(context, / in find_class|serialization\.py/);
    const [target] = context.outer.flatMap(({ message }) => HYDRA_TARGET.exec(message)?.[1] ?? []);
    const known = PACKAGES.get(top);
    const quote = quoteError(context, /No module named/);
    return {
      title: `No module named ${name}`,
      verdict: nested
        ? `Python found \`${top}\`, but that copy has no \`${name.slice(top.length + 1)}\` in it.`
        : `The interpreter that ran the script cannot find \`${name}\` on its import path.`,
      confidence: "certain",
      causes: [
        !!target && [`The Hydra \`_target_\` \`${target}\` may be misspelled.`, quote],
        unpickling && ["A checkpoint contains pickled objects whose classes were defined in this module.", unpickling],
        nested && [`Another version of \`${top}\` is installed, or a local module of that name shadows it.`, quote],
        !nested && ["It is not installed in this environment, or another environment is active.", quote],
        "It is part of the project, and the script was started from another directory.",
      ],
      remedies: [
        ...requestApiUpdates(findApiChanges(context)),
        !!target && { id: "rename-target", unknownName: target },
      ],
      advice: [
        // A name from a log is never offered for installing, since anyone can publish a package under it.
        known
          ? `It comes from the package \`${known}\`.`
          : "Install the project's requirements with `python -m pip`, so that they are installed for this interpreter.",
        "For a project module, run from the project's root with `python -m`, or add that root to `PYTHONPATH`.",
      ],
    };
  },
});
