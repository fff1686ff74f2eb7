"use strict";
const field = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const ROWS_OF_A_LAB = 100; // laying out thousands of rows at each keystroke would make typing lag
const compare = new Intl.Collator("en", { numeric: true }).compare;

const labs = all("tbody").map((body) => ({
  body,
  hosts: all("tr[data-rank]", body).map((row) => ({
    row,
    name: row.cells[0].textContent,
    text: `${body.rows[0].textContent} ${row.textContent}`.toLowerCase(),
    odd: row.querySelector("mark") !== null,
  })),
}));
const hosts = labs.flatMap((lab) => lab.hosts);
const kinds = all("#problems details").map((details) => ({
  details,
  usuallyOpen: details.open,
  problems: all(".problem", details).map((box) => ({
    box,
    hosts: box.dataset.rows.trim().split(" ").map((number) => hosts[number]),
  })),
}));

function some(list) {
  const names = list.slice(0, 6).map((host) => host.name).join(", ");
  return list.length > 6 ? `${names} and ${list.length - 6} more` : names;
}

function show(everyRow = false) {
  const typed = field("words").value.trim();
  const words = typed.toLowerCase().split(/\s+/);
  const [state, chosenLab] = [field("state").value, field("lab").value];
  const named = hosts.find((host) => host.name === typed); // gpu1 does not mean gpu10 too
  let matching = 0;
  let held = 0;
  labs.forEach((lab, number) => {
    let count = 0;
    for (const host of lab.hosts) {
      host.matches =
        (named ? host === named : words.every((word) => host.text.includes(word))) &&
        (!chosenLab || Number(chosenLab) === number) &&
        (!state || (state === "odd" ? host.odd : state.includes(host.row.dataset.rank)));
      count += host.matches;
      host.row.hidden = !host.matches || (!everyRow && count > ROWS_OF_A_LAB);
      held += host.matches && host.row.hidden;
    }
    lab.body.hidden = !count;
    matching += count;
  });
  field("shown").textContent = `${matching} of ${hosts.length} hosts`;
  field("more").hidden = !held;
  field("more").textContent = `Show the other ${held} hosts`;
  showProblems(matching === 1);
}

function showProblems(opened) {
  for (const kind of kinds) {
    const touched = new Set();
    for (const problem of kind.problems) {
      const here = problem.hosts.filter((host) => host.matches);
      here.forEach((host) => touched.add(host));
      problem.box.hidden = !here.length;
      problem.box.firstElementChild.textContent = some(here);
    }
    kind.details.hidden = !touched.size;
    kind.details.open = opened || kind.usuallyOpen;
    kind.details.querySelector(".where").textContent = some([...touched]);
  }
  field("none").hidden = kinds.some((kind) => !kind.details.hidden);
}

function sort(heading) {
  const column = heading.cellIndex;
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  all("thead th").forEach((each) => each.removeAttribute("aria-sort"));
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  for (const host of hosts) host.key = (column === 1 ? host.row.dataset.rank : "") + host.row.cells[column].textContent;
  for (const lab of labs) {
    lab.hosts.sort((one, other) => direction * compare(one.key, other.key));
    lab.body.append(...lab.hosts.map((host) => host.row));
  }
  show();
}

document.querySelector("table").addEventListener("click", (event) => {
  const heading = event.target.closest("button")?.parentElement;
  if (heading?.scope === "col") sort(heading);
  if (heading?.scope === "row") {
    field("words").value = heading.textContent;
    show();
    scrollTo(0, 0);
  }
});
field("filter").addEventListener("input", () => show());
field("filter").addEventListener("submit", (event) => event.preventDefault());
field("more").addEventListener("click", () => show(true));
field("filter").hidden = false;
show();
