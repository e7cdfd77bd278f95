import { sanitizeControlCharacters, splitProse } from "./prose.ts";

/** Returns `prose` as one line of Markdown with no active link, HTML, image or mention. */
export function convertProseToMarkdown(prose: string): string {
  const parts = splitProse(prose).flatMap((part) =>
    part.code ? [part] : part.text.split(/(\s+)/).map((text) => ({ text, code: mayBecomeLink(text) })),
  );
  let markdown = "";
  for (const [index, { text, code }] of parts.entries()) {
    // Two code spans that touch would read as one longer fence.
    if (code) markdown += (parts[index - 1]?.code ? " " : "") + formatCodeSpan(text);
    else markdown += text.replaceAll(/[\\`*_[\]<>&~|#$]/g, "\\$&");
  }
  return markdown.trim().replace(/^(\d*)([-+=.)])/, "$1\\$2");
}

export function formatCodeSpan(text: string): string {
  const line = sanitizeControlCharacters(text.replaceAll(/[\r\n]+/g, " "));
  const fence = createFence(line, 1);
  const padding = fence.length > 1 ? " " : "";
  return fence + padding + line + padding + fence;
}

export function formatCodeBlock(text: string, language = "text"): string {
  const fence = createFence(text, 3);
  return `${fence}${language}\n${sanitizeControlCharacters(text)}\n${fence}`;
}

/** Some renderers link these even when they are escaped, but none does inside code. */
function mayBecomeLink(word: string): boolean {
  return /:\/\/|www\.|@\w|(?:mailto|xmpp|command):\S/i.test(word);
}

function createFence(text: string, minimumLength: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((maximum, run) => Math.max(maximum, run.length), 0);
  return "`".repeat(Math.max(minimumLength, longest + 1));
}
