import type { EpochHookChange, SignatureChange } from "../../frameworks/api-changes/api-change.ts";
import type { Program } from "../../resolve/flow/program.ts";
import {
  findParameter,
  getMethods,
  getOwnerClass,
  getParameterName,
  getParameters,
} from "../../resolve/python/definitions.ts";
import { getArguments, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { appendMember, removeMembers } from "../edit/arguments.ts";
import { getLineIndent, insertLinesAbove, insertText, replaceNode, startsLine } from "../edit/splice.ts";
import { listLibraryBases } from "./library-names.ts";
import type { Update } from "./update.ts";

/** Returns an update for each override that still has the old signature of the method of `change`. */
export function updateSignature(change: SignatureChange, program: Program): Update[] {
  const { name, parameter, action, library } = change;
  const base = library === "Lightning" ? /^(?:pytorch_)?lightning\./ : /^(?:transformers|trl)\..*Trainer$/;
  return findOverrides(name, base, program).flatMap((method): Update[] => {
    const declared = findParameter(method, parameter);
    const list = method.getField("parameters");
    const superCalls = method
      .findDescendants("call")
      .filter((call) => call.getField("function")?.text === `super().${name}`);
    if (action === "add") {
      if (declared || !list || list.children.some(({ text }) => text.startsWith("*"))) return [];
      return [{ edits: appendMember(list, `${parameter}=None`) }];
    }
    if (!declared || declared.getField("value")) return [];
    if (action === "default")
      return [{ edits: [insertText(method.source, declared.end, declared.getField("type") ? " = 0" : "=0")] }];
    const uses =
      method
        .getField("body")
        ?.findDescendants("identifier")
        .filter(({ text }) => text === parameter) ?? [];
    const forwarded = superCalls.flatMap(getArguments).filter(({ text }) => text === parameter);
    return uses.length === forwarded.length ? [{ edits: removeMembers([declared, ...forwarded]) }] : [];
  });
}

/** Returns an update that renames each hook of `change` and collects the step outputs that it received. */
export function updateEpochHook({ name, stage }: EpochHookChange, program: Program): Update[] {
  const [startHook, batchHook, endHook] = [`on_${stage}_epoch_start`, `on_${stage}_batch_end`, `on_${stage}_epoch_end`];
  const isCalled = program.getNodes("call").some((call) => getCalleeLastName(call) === name);
  return findOverrides(name, /^(?:pytorch_)?lightning\./, program).flatMap((method) => {
    const [owner, nameNode, body] = [getOwnerClass(method), method.getField("name"), method.getField("body")];
    const [outputs] = getParameters(method);
    const first = body?.children.find(({ children }) => children[0]?.type !== "string") ?? body?.children[0];
    const isDefined = (hook: string): boolean => !!owner && getMethods(owner, hook).length > 0;
    if (isCalled || isDefined(endHook) || !nameNode || !body || !outputs || !first || !startsLine(first)) return [];
    const edits = [replaceNode(nameNode, endHook), ...removeMembers([outputs])];
    const variable = getParameterName(outputs);
    if (!body.findDescendants("identifier").some(({ text }) => text === variable)) return [{ edits }];
    if (isDefined(startHook) || isDefined(batchHook)) return [];

    const { source } = method;
    const indent = getLineIndent(source.text, first.start).slice(getLineIndent(source.text, method.start).length);
    const store = `self.${stage}_step_outputs`;
    const hooks = [
      `def ${startHook}(self):`,
      `${indent}${store} = []`,
      "",
      `def ${batchHook}(self, outputs, batch, batch_idx${stage === "train" ? "" : ", dataloader_idx=0"}):`,
      `${indent}${store}.append(outputs)`,
      "",
    ];
    const definition = method.parent?.type === "decorated_definition" ? method.parent : method;
    edits.push(
      insertLinesAbove(source, first.start, [`${variable} = ${store}`]),
      insertLinesAbove(source, definition.start, hooks),
    );
    const hasSeveralLoaders = owner?.text.includes("dataloader_idx");
    return [
      {
        edits,
        reasons: [hasSeveralLoaders && "With several data loaders, the outputs are no longer grouped by loader."],
      },
    ];
  });
}

function findOverrides(name: string, base: RegExp, program: Program): SyntaxNode[] {
  return program
    .getNodes("function_definition")
    .filter((method) => method.getField("name")?.text === name)
    .filter((method) => listLibraryBases(getOwnerClass(method), program).some((candidate) => base.test(candidate)));
}
