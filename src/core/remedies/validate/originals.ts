import { findCopySource } from "../../invocation/copies.ts";
import type { SourceRange } from "../../text/text.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";

/**
 * Redirects edits from the copies that the invocation makes to their source files, since the next run would overwrite
 * them. Returns no candidate if the two files differ.
 */
export async function redirectToOriginals(
  candidate: RemedyCandidate,
  { launch, project }: RemedyContext,
): Promise<RemedyCandidate[]> {
  const originals = new Map<string, string>();
  for (const file of new Set(candidate.edits?.map((edit) => edit.file))) {
    const original = await findCopySource(file, launch.copies ?? [], project);
    if (original === undefined) continue;
    if ((await project.read(original))?.text !== (await project.read(file))?.text) return [];
    originals.set(file, original);
  }
  const redirectSpan = <T extends SourceRange>(span: T): T => ({
    ...span,
    file: originals.get(span.file) ?? span.file,
  });
  return [
    {
      ...candidate,
      edits: candidate.edits?.map(redirectSpan),
      setting: candidate.setting && redirectSpan(candidate.setting),
    },
  ];
}
