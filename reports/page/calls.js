// The API calls of Windows programs, with a filter.
import { code, count, make, section, short, table, visible } from "./parts.js";
import { processLink, processName, report, seconds } from "./run.js";

/** @param {ApiCall} call */
function describeCall({ name, arguments: given, result }) {
  return `${name} ${Object.entries(given).flat().join(" ")} ${result ?? ""}`;
}

/** @param {ApiCall} call */
function drawCall(call) {
  const given = Object.entries(call.arguments).filter(([, value]) => value)
    .flatMap(([name, value]) => [make("span.faint", `${name} `), code(value), " "]);
  return [
    seconds(call.t), processLink(call.process), short(make("strong", call.name)), make("span", ...given),
    short(call.result ?? ""), `${call.count}`,
  ];
}

/**
 * @param {string} label
 * @param {string} all what the choice of every value is called
 * @param {[string, string][]} options each a value and its label
 */
function makeChoice(label, all, options) {
  const choice = Object.assign(document.createElement("select"), { ariaLabel: label });
  for (const [value, text] of new Map([["", all], ...options])) {
    choice.appendChild(make("option", text)).setAttribute("value", value);
  }
  return choice;
}

export function drawCalls() {
  const { calls = [] } = report.windows ?? {};
  if (!calls.length) return "";
  const search = Object.assign(document.createElement("input"),
    { type: "search", placeholder: "Filter by any words", ariaLabel: "Filter the calls" });
  const process = makeChoice("Process", "All processes",
    calls.map((call) => [`${call.process}`, processName(call.process)]));
  const category = makeChoice("Category", "All categories", calls.map((call) => [call.category, call.category]));
  const [total, holder] = [make("span.faint"), make("div.events")];
  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = calls.filter((call) => {
      const whole = words.length ? `${describeCall(call)} ${visible(describeCall(call))}`.toLowerCase() : "";
      return ["", `${call.process}`].includes(process.value) && ["", call.category].includes(category.value) &&
        words.every((word) => whole.includes(word));
    });
    total.textContent = count(chosen.length, "call", "calls");
    holder.replaceChildren(table(["Time", "By", "Function", "Arguments", "Result", "Times"], chosen, drawCall));
  };

  search.addEventListener("input", update);
  for (const choice of [process, category]) choice.addEventListener("change", update);
  update();
  return section("API calls", make("div.filters", search, process, category, total), holder);
}
