"""The HTML report's style and script. Nothing from a model ever goes into either."""

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2329; background: #fff;
  max-width: 1180px; margin: 0 auto; padding: 16px 24px 48px }
h1 { font-size: 26px; margin-bottom: 4px }
h2 { font-size: 19px; margin: 32px 0 8px }
h1, li, figcaption, .text { overflow-wrap: anywhere }
bdi { white-space: pre-wrap }
.quiet { color: #59636e }
#outcome { font-size: 18px; padding: 10px 14px; border-left: 5px solid #1a7f37; background: #f3f5f7 }
#outcome.failed { border-color: #d90d1a }
#outcome.partial { border-color: #b86e00 }
dl { display: flex; flex-wrap: wrap; gap: 8px 36px }
dt { color: #59636e; font-size: 13px }
dd { margin: 0 }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: 16px }
figure { margin: 0; border: 1px solid #d5dae0; border-radius: 6px; overflow: hidden; break-inside: avoid }
figure img, figure svg { display: block; width: 100%; height: auto }
figcaption { padding: 8px 10px; font-size: 13px }
.a, .b { display: block; border-left: 10px solid #6b99d1; padding-left: 6px; margin-top: 3px }
.b { border-color: #fab340 }
svg text { font-size: 12px; fill: #59636e }
svg rect { fill: #d90d1a; opacity: .18 }
svg polyline { fill: none; stroke: #1d2329; stroke-width: 1.6; stroke-linejoin: round }
.zero { stroke: #59636e }
.grid { stroke: #d5dae0 }
.clearance { stroke: #b86e00; stroke-dasharray: 5 3 }
#filters:not([hidden]) { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; margin: 8px 0 }
input, select { font: inherit; padding: 4px 6px }
table { border-collapse: collapse; width: 100%; font-size: 14px }
th, td { text-align: left; vertical-align: top; padding: 5px 8px; border-bottom: 1px solid #e4e8ec }
th { position: sticky; top: 0; background: #f3f5f7; white-space: nowrap }
th button { all: unset; cursor: pointer }
th button:focus-visible { outline: 2px solid #0b5cd5 }
th[aria-sort=ascending] button::after { content: " ▲" }
th[aria-sort=descending] button::after { content: " ▼" }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
tr.failed td:first-child { box-shadow: inset 3px 0 #d90d1a }
:target { outline: 2px solid #0b5cd5 }
@media print { #filters { display: none !important } }
"""

SCRIPT = """
const body = document.querySelector("tbody"), rows = [...body.rows];
const [search, verdict, state, shown] =
  ["search", "verdict", "status", "shown"].map(id => document.getElementById(id));
const plain = text => text.normalize("NFC").toLowerCase();
const texts = new Map(rows.map(row =>
  [row, plain([...row.querySelectorAll(".text")].map(cell => cell.textContent).join(" "))]));

function filter() {
  const words = plain(search.value).split(/\\s+/);
  for (const row of rows) {
    row.hidden = !(words.every(word => texts.get(row).includes(word))
      && ["", row.dataset.verdict].includes(verdict.value)
      && ["", row.dataset.status].includes(state.value));
  }
  shown.textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length} shown`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const isNumber = heading.classList.contains("number");
  const compare = isNumber ? (a, b) => a - b : new Intl.Collator(undefined, {numeric: true}).compare;
  const keyed = rows.map(row => {
    const cell = row.cells[heading.cellIndex];
    return [isNumber ? cell.dataset.value ?? "" : cell.textContent, row];
  });
  // Empty cells go last, either way.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
for (const control of [search, verdict, state]) control.addEventListener("input", filter);
document.getElementById("filters").hidden = false;
filter();
"""
