import { sanitizeControlCharacters, splitProse } from "../../core/report/prose.ts";

/** Markup that is safe to show, with the actions that it offers. */
export class Html {
  readonly text: string;
  readonly actions: readonly Action[];

  constructor(text: string, actions: readonly Action[] = []) {
    this.text = text;
    this.actions = actions;
  }
}

export type Content = Html | string | number | false | undefined | readonly Content[];

/** Every value is escaped unless it is itself `Html`, so text from a log cannot become markup by an oversight. */
export function markup(literals: TemplateStringsArray, ...values: Content[]): Html {
  return join(literals.flatMap((literal, index) => [new Html(literal), toHtml(values[index])]));
}

/** Renders `text`, in which backticks delimit code. */
export function renderProse(text: string): Html {
  return toHtml(splitProse(text).map((part) => (part.code ? markup`<code>${part.text}</code>` : part.text)));
}

/** Links are buttons too, so that the page contains no URL to navigate to. */
export function renderButton(action: Action, style: string, label: Content, hint?: string): Html {
  const title = hint !== undefined && markup` title="${hint}"`;
  const html = markup`<button class="${style}" data-action="${getActionId(action)}"${title}>${label}</button>`;
  return new Html(html.text, [action]);
}

/** Returns the id that the page posts when `action` is chosen. */
export function getActionId(action: Action): string {
  return sanitizeControlCharacters(JSON.stringify(action));
}

export function renderSection(id: string, heading: string, content: Content): Html {
  return markup`<section id="${id}" aria-labelledby="${id}-heading"><h2 id="${id}-heading">${heading}</h2>${content}</section>`;
}

export function renderDetails(id: string, summary: string, content: Content): Html {
  return markup`<details id="${id}"><summary>${summary}</summary>${content}</details>`;
}

function toHtml(content: Content): Html {
  if (content instanceof Html) return content;
  if (content === false || content === undefined) return new Html("");
  if (typeof content === "object") return join(content.map(toHtml));
  return new Html(escape(sanitizeControlCharacters(String(content))));
}

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function join(parts: Html[]): Html {
  return new Html(
    parts.map((part) => part.text).join(""),
    parts.flatMap((part) => part.actions),
  );
}
/** What a link or button of the panel asks for. The panel acts only on those that its current page offers. */
export type Action =
  | { type: "open"; file: string; line: number; column?: number }
  | { type: "showLog"; logLine: number; text: string }
  | { type: "openLink"; url: string }
  | { type: "copy"; text: string }
  | { type: "applyFix" | "applyAndRerun"; key: string }
  | { type: "fixUntilItRuns" | "stopFixing" | "fixWithChat" }
  | { type: "copyReport" | "dismiss" | "restartKernel" | "checkEnvironment" };
