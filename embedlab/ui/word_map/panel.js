// The panel beside the map: the search box, and either a word's neighbours or the words in the lasso.

const MAX_COMPLETIONS = 8;
const MAX_LISTED_WORDS = 300;

class Panel {
  // `actions` has `lookUp`, `getWords` and `clearSelection`.
  // In the dashboard it also has `prefetch`, `mapSelection` and `startStability`.
  constructor(parent, actions) {
    this.actions = actions;
    this.root = appendElement("div", parent, { className: "word-panel" });
    const form = appendElement("form", this.root, { role: "search" });
    const options = { autocomplete: "off", spellcheck: false, maxLength: 200 };
    this.input = appendElement("input", form, { type: "search", ariaLabel: "Search for a word", ...options });
    this.completions = appendElement("div", form, { className: "completions", hidden: true });
    this.body = appendElement("div", this.root, { className: "body" });
    form.onsubmit = (event) => (event.preventDefault(), this.submitQuery(this.input.value));
    form.onkeydown = (event) => this.handleKey(event);
    form.addEventListener("focusout", (event) => form.contains(event.relatedTarget) || this.endEditing());
    this.completions.onmousedown = (event) => event.preventDefault(); // Safari would move the focus and close the list
    this.input.oninput = () => ((this.isEditing = true), this.updateCompletions());
    this.input.onfocus = () => this.completions.hidden && this.input.select();
  }

  endEditing() {
    this.isEditing = false;
    this.completions.hidden = true;
  }

  submitQuery(query) {
    this.endEditing();
    this.actions.lookUp(query);
  }

  updateCompletions() {
    const [prefix, matches] = [this.input.value.trim().toLowerCase(), []];
    for (const word of prefix ? this.actions.getWords() : []) {
      if (word.slice(0, prefix.length).toLowerCase() === prefix && matches.push(word) === MAX_COMPLETIONS) break;
    }
    if (matches.includes(this.input.value)) this.actions.prefetch?.(this.input.value);
    this.completions.replaceChildren();
    for (const word of matches) appendButton(this.completions, word, () => this.submitQuery(word));
    this.completions.hidden = !matches.length;
  }

  handleKey(event) {
    if (event.key === "Escape") this.completions.hidden = true;
    const [focusable, step] = [[this.input, ...this.completions.children], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (!step || this.completions.hidden || event.isComposing) return;
    event.preventDefault();
    focusable.at((focusable.indexOf(event.target) + step) % focusable.length).focus();
  }

  showResult(result) {
    this.input.placeholder = `Search, such as ${result.suggestions[0] ?? result.word}`;
    if (!this.isEditing) this.input.value = result.query; // a map can arrive while the user types
    this.resetBody(result.message);
    if (result.neighbours.length) this.appendTable(result);
    this.appendChips(result.suggestions);
  }

  showSelection(indices, words) {
    const [{ actions }, count] = [this, indices.length];
    this.resetBody(`${count.toLocaleString("en")} word${count === 1 ? "" : "s"} in the lasso`);
    const links = appendElement("div", this.body, { className: "links" });
    if (count > 1 && actions.mapSelection) appendButton(links, "Map these alone", () => actions.mapSelection(indices));
    if (count) appendButton(links, "Download", () => downloadBlob("words.txt", new Blob([`${words.join("\n")}\n`])));
    appendButton(links, "Clear", actions.clearSelection);
    const chips = this.appendChips(words.slice(0, MAX_LISTED_WORDS));
    if (count > MAX_LISTED_WORDS) appendElement("span", chips, { textContent: "and more, in the download" });
  }

  resetBody(message) {
    this.body.replaceChildren();
    if (message) appendElement("p", this.body, { className: "message", role: "status", textContent: message });
  }

  appendChips(words) {
    const chips = appendElement("div", this.body, { className: "chips" });
    for (const word of words) appendButton(chips, truncateText(word), () => this.submitQuery(word));
    return chips;
  }

  appendTable({ word, neighbours, columns, csvUrl, stability }) {
    const table = appendElement("table", this.body, { ariaLabel: `The words nearest to ${word}` });
    const header = appendElement("tr", appendElement("thead", table));
    appendElement("th", header, { textContent: `Near ${word}` });
    for (const { name, help } of columns) appendElement("th", header, { textContent: name, title: help });
    const tbody = appendElement("tbody", table);
    for (const neighbour of neighbours) {
      const row = appendElement("tr", tbody, { className: neighbour.verdict ?? "", title: neighbour.tooltip ?? "" });
      row.onclick = () => this.submitQuery(neighbour.word);
      row.onpointerenter = () => this.actions.prefetch?.(neighbour.word);
      appendButton(appendElement("td", row), neighbour.word, null);
      for (const textContent of neighbour.cells) appendElement("td", row, { textContent });
    }
    const links = appendElement("div", this.body, { className: "links" });
    const help = "Retrain on resampled text, and count how often each neighbour stays.";
    if (stability === "available") appendButton(links, "How sure are these?", this.actions.startStability, help);
    if (stability === "running") appendElement("span", links, { textContent: "Retraining, to see which stay…" });
    if (csvUrl) appendElement("a", links, { textContent: "CSV", href: csvUrl, download: "" });
  }
}
