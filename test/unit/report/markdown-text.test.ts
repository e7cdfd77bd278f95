import assert from "node:assert/strict";
import { formatCodeBlock, formatCodeSpan, convertProseToMarkdown } from "../../../src/core/report/markdown-text.ts";

describe("text as Markdown", () => {
  const cases = [
    ["Lower `batch_size` now.", "Lower `batch_size` now."],
    ["<img src=x onerror=y>", "\\<img src=x onerror=y\\>"],
    ["![a](b)", "!\\[a\\](b)"],
    ["[run](command:quit)", "`[run](command:quit)`"],
    ["see https://example.com/a and www.example.com", "see `https://example.com/a` and `www.example.com`"],
    ["ask @someone", "ask `@someone`"],
    ["one ` tick *a*", "one \\` tick \\*a\\*"],
    ["`a``b`", "`a` `b`"],
    ["$(alert) &lt;", "\\$(alert) \\&lt;"],
    ["1. first\n# heading", "1\\. first \\# heading"],
    ["\x1b[31m\u202e", "\uFFFD\\[31m\uFFFD"],
  ];
  for (const [prose, markdown] of cases) {
    it(JSON.stringify(prose), () => assert.equal(convertProseToMarkdown(prose), markdown));
  }

  it("fences code more widely than any backticks in it", () => {
    assert.equal(formatCodeSpan("a `` b"), "``` a `` b ```");
    assert.equal(formatCodeBlock("```\n<b>"), "````text\n```\n<b>\n````");
  });
});
