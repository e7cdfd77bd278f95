import assert from "node:assert/strict";
import { renderEnvironmentPage } from "../../../src/editor/panel/environment-page.ts";
import { renderExplanationPage } from "../../../src/editor/panel/explanation-page.ts";
import { renderChart } from "../../../src/editor/panel/chart.ts";
import { escapeIcons, escapeLinks } from "../../../src/editor/common/plain-text.ts";

/** A page in which every text is `text`. */
function renderPage(text, offer = {}, changes = {}) {
  const quote = { text, logLine: 4 };
  const span = { file: text, label: text, start: { line: 1, column: 2 }, end: { line: 1, column: 9 } };
  const frame = { path: text, line: 1, name: text, source: text };
  const diff = [{ ...span, firstLine: 1, lines: [..." -+"].map((change) => ({ change, text })) }];
  const remedy = {
    key: text,
    title: text,
    detail: text,
    cost: text,
    provenance: text,
    edits: [{}],
    diff,
    applicability: "unsafe",
    unconfirmed: [text],
  };
  const explanation = {
    ...{ kind: text, severity: "error", title: text, verdict: text, link: text, error: quote },
    confidence: { label: text, reason: text },
    location: { ...span, source: { firstLine: 1, lines: [text, text] } },
    caveats: [text],
    causes: [{ text, evidence: [quote] }],
    advice: [text],
    pictures: [
      { type: "shapes", sides: [{ label: text, dimensions: [text, text], bad: [0] }] },
      { type: "ranks", groups: [{ ranks: text, role: "first", text }] },
      { type: "loss", label: text, points: [1, null].map((value, step) => ({ step, value })) },
    ],
    stacks: [0, 1].map(() => ({ label: text, frames: [frame, { ...frame, local: { ...span, line: 5 } }] })),
    related: [{ ...span, message: text }],
    symptoms: [{ ...quote, kind: text, count: 2, ranks: [1] }],
    ...changes,
  };
  const offers = [{ remedy, command: text, ...offer }, { remedy: { ...remedy, edits: [] } }];
  const banner = { severity: "info", text, command: text };
  return renderExplanationPage({ explanation, remedyViews: offers, origin: text, banner, limitWarnings: [text] });
}

const listTags = (parts) => parts.flatMap(({ text }) => text.replace(/"[^"]*"/g, "").match(/<[^>]*>/g));
const draw = (picture) => renderChart(picture).text;

describe("the panel's pages", () => {
  it("have the same elements and attributes whatever the text", () => {
    const text = `"><script>alert(1)</script><a href='command:x' onclick="y">`;
    assert.deepEqual(listTags(renderPage(text)), listTags(renderPage("plain")));
    const machine = (word) =>
      renderEnvironmentPage({ findings: [word], sections: [{ title: word, rows: [[word, word]] }] });
    assert.deepEqual(listTags(machine(text)), listTags(machine("plain")));
  });

  it("quote an error with no traceback once", () => {
    const alone = { stacks: [], related: [], symptoms: [] };
    const hasSection = (changes) => renderPage("plain", {}, changes).some(({ text }) => text.includes("From the log"));
    assert.equal(hasSection(alone), false);
    assert.equal(hasSection({ ...alone, causes: [] }), true);
  });

  it("put the summary first, then fixes, causes, charts and the traceback", () => {
    const ids = renderPage("plain").map(({ text }) => /id="(\w+)"/.exec(text)[1]);
    assert.deepEqual(ids, ["status", "summary", "fixes", "causes", "shapes", "ranks", "loss", "traceback", "about"]);
  });

  it("show a remedy's applicability and unconfirmed preconditions, and a primary button only if preferred", () => {
    const getFixes = (offer) => renderPage("plain", { canApply: true, ...offer })[2].text;
    assert.match(getFixes({}), /class="tag">Unsafe<[^]*Not confirmed:<\/b> plain/);
    assert.doesNotMatch(getFixes({}), /class="primary"/);
    assert.match(getFixes({ isPreferred: true }), /class="primary"/);
  });

  it("show a remedy's provenance", () => {
    assert.match(renderPage("run.sh:4 → --batch-size")[2].text, /provenance">run\.sh:4 → --batch-size</);
  });

  it("accept Apply and a rerun only where they are offered", () => {
    const applying = (offer) =>
      renderPage("plain", offer).flatMap(({ actions }) =>
        actions.map(({ type }) => type).filter((t) => /^apply/.test(t)),
      );
    assert.deepEqual(applying({ canApply: false, canRerun: false }), []);
    assert.deepEqual(applying({ canApply: true, canRerun: false }), ["applyFix"]);
    assert.deepEqual(applying({ canApply: true, canRerun: true }), ["applyFix", "applyAndRerun"]);
  });
});

describe("the panel's charts", () => {
  const memory = { type: "memory", total: 100, allocated: 50, reserved: 10, others: 20, free: 20 };
  const getBar = (html, name) =>
    new RegExp(`"${name}" x="([\\d.]+)%" width="([\\d.]+)%"`).exec(html).slice(1).map(Number);

  it("hang the part of a request that does not fit over the GPU's end", () => {
    const html = draw({ ...memory, requested: 45 });
    assert.deepEqual(getBar(html, "capacity"), [0, 80]);
    assert.deepEqual(getBar(html, "requested"), [64, 36]);
  });

  it("keep the GPU readable beside an absurd request", () => {
    const html = draw({ ...memory, requested: 1e12 });
    assert.ok(getBar(html, "capacity")[1] > 50);
    assert.match(html, /truncated/);
  });

  it("put the dimensions that disagree in one column", () => {
    const sides = [
      { label: "input", dimensions: ["32", "784"], bad: [1] },
      { label: "weight", dimensions: ["512", "10"], bad: [0] },
    ];
    const rows = draw({ type: "shapes", sides }).split("<tr>").slice(1);
    const columns = rows.map((row) => row.split("<td").findIndex((cell) => cell.includes('"bad"')));
    assert.deepEqual(columns, [2, 2]);
  });

  it("draw a loss that is flat, negative, exploding or never finite", () => {
    for (const values of [[2, 2, null], [-1, 0, null], [1, 1e30, null], [null]]) {
      const html = draw({ type: "loss", label: "loss", points: values.map((value, step) => ({ step, value })) });
      assert.doesNotMatch(html, /NaN|Infinity|undefined/);
      assert.match(html, new RegExp(`from step ${values.length - 1}`));
    }
  });
});

describe("text for notifications and the status bar", () => {
  it("contains no link and no icon", () => {
    assert.doesNotMatch(escapeLinks("[a](command:x) [b]](https://y)"), /\]\(/);
    assert.doesNotMatch(escapeIcons("$(check) $$(x)"), /\$\(/);
  });
});
