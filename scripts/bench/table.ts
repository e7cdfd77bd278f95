/** Prints rows as a Markdown table, ready for docs/performance.md. */
export function printTable(rows: Record<string, string | number>[]): void {
  const columns = Object.keys(rows[0] ?? {});
  const cells = [columns, ...rows.map((row) => columns.map((column) => String(row[column])))];
  const widths = columns.map((_, index) => Math.max(3, ...cells.map((row) => row[index].length)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  for (const row of cells) console.log(`| ${row.map((cell, index) => cell.padEnd(widths[index])).join(" | ")} |`);
  console.log();
}
