import { useData } from "../lib/data.js";
import { useReloadOn } from "../lib/events.js";
import { compact, cost, countedDollars, dollars, isoDay, number } from "../lib/format.js";
import { html, useState } from "../lib/html.js";
import { Card, Empty, loaded, Page, Progress, Stats, Tabs } from "../ui/index.js";

/** @typedef {{ key: string, name: string, requests: number, input_tokens: number, cached_tokens: number, output_tokens: number, dollars: number | null, estimate: number, priced: boolean }} Row */
/** @typedef {{ of: (row: Row) => number, write: (value: number) => string, tell: (row: Row) => string }} Measure */

/** @param {Row} row */
const tokensOf = (row) => row.input_tokens + row.output_tokens;

/** @type {Record<string, Measure>} */
const MEASURES = {
  Dollars: { of: countedDollars, write: dollars, tell: cost },
  Tokens: { of: tokensOf, write: compact, tell: (row) => compact(tokensOf(row)) },
};
const PERIODS = ["7 days", "30 days", "90 days"];
const ESTIMATES =
  "Some requests have no known price, or were cut off before the provider had counted them. " +
  "They count by a cautious estimate (est.), here and against limits.";
const DAY_MS = 86_400_000;

/** @param {string} by @param {number} days @returns {import("../lib/data.js").Data<{ usage: Row[] }>} */
function useUsage(by, days) {
  const data = useData(`/api/usage?by=${by}&days=${days}`);
  useReloadOn(data, "done");
  return data;
}

/** @param {string} day */
const shortDate = (day) =>
  new Date(day).toLocaleDateString([], { month: "short", day: "numeric", timeZone: "UTC" });

/** A column for each day, also for those with no spend. @param {{ rows: Row[], days: number, measure: Measure }} props */
function DayChart({ rows, days, measure: { of, write, tell } }) {
  const values = new Map(rows.map((row) => [row.key, of(row)]));
  const labels = new Map(rows.map((row) => [row.key, tell(row)]));
  const last = Math.max(Date.parse(isoDay(new Date())), Date.parse(rows[rows.length - 1].key));
  const dates = Array.from({ length: days + 1 }, (_, index) =>
    new Date(last - (days - index) * DAY_MS).toISOString().slice(0, 10),
  );
  const most = Math.max(...values.values());
  const told = (/** @type {string} */ day) => `${shortDate(day)}: ${labels.get(day) ?? write(0)}`;
  return html`<div class="chart" role="img" aria-label=${[...values.keys()].map(told).join("; ")}>
    <div class="scale"><span>${write(most)}</span><span>${write(most / 2)}</span><span>0</span></div>
    <div class="bars">
      ${dates.map((day) => html`<div title=${told(day)}><span style=${{ height: `${(100 * (values.get(day) ?? 0)) / (most || 1)}%` }} /></div>`)}
    </div>
    <div class="dates">${[0, days >> 1, days].map((index) => html`<span>${shortDate(dates[index])}</span>`)}</div>
  </div>`;
}

/** @param {{ by: string, days: number, measure: Measure }} props */
function Shares({ by, days, measure: { of, tell } }) {
  const bars = loaded(useUsage(by, days), ({ usage }) => {
    const rows = usage.toSorted((a, b) => of(b) - of(a));
    if (!rows.length) return html`<p class="muted">No ${by} has spent anything in this time.</p>`;
    return rows.map(
      (row) => html`<div class="share">
        <span class="clip" title=${row.name}>${row.name}</span>
        <span class="muted">${tell(row)}</span>
        <${Progress} label=${row.name} value=${of(row)} max=${of(rows[0]) || 1} />
      </div>`,
    );
  });
  return html`<${Card} title="By ${by}">${bars}<//>`;
}

export default function Spend() {
  const [period, setPeriod] = useState(PERIODS[1]);
  const days = Number.parseInt(period, 10);
  const [chosen, setChosen] = useState("");
  const data = useUsage("day", days);
  return html`<${Page} title="Spend" about="Every request that was billed.">
    <${Tabs} label="Period" value=${period} options=${PERIODS} onChange=${setPeriod} />
    ${loaded(data, ({ usage }) => {
      if (!usage.length)
        return html`<${Card}><${Empty} icon="chart-column" title="Nothing spent yet">Charts appear after the first reply.<//><//>`;
      const sum = (/** @type {Measure["of"]} */ of) => usage.reduce((total, row) => total + of(row), 0);
      const unit = chosen || (sum(MEASURES.Dollars.of) ? "Dollars" : "Tokens");
      const whole = {
        dollars: sum((row) => row.dollars ?? 0),
        estimate: sum((row) => row.estimate),
        priced: usage.every((row) => row.priced),
      };
      const items = [
        ["Cost", cost(whole)],
        ["Tokens", compact(sum(MEASURES.Tokens.of))],
        [
          "Cached input",
          `${Math.round((100 * sum((row) => row.cached_tokens)) / (sum((row) => row.input_tokens) || 1))}%`,
        ],
        ["Requests", number(sum((row) => row.requests))],
      ];
      const units = html`<${Tabs} label="Unit" value=${unit} options=${Object.keys(MEASURES)} onChange=${setChosen} />`;
      return html`<${Stats} items=${items} />
        ${!whole.priced && html`<p class="hint">${ESTIMATES}</p>`}
        <${Card} title="By day" actions=${units}><${DayChart} rows=${usage} days=${days} measure=${MEASURES[unit]} /><//>
        <${Shares} by="model" days=${days} measure=${MEASURES[unit]} />
        <div class="columns">${["purpose", "routine"].map((by) => html`<${Shares} by=${by} days=${days} measure=${MEASURES[unit]} />`)}</div>`;
    })}
  <//>`;
}
