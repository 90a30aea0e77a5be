// DOM and colour helpers. Users' words are assigned only to `textContent`, never to markup.

function appendElement(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function appendButton(parent, textContent, onclick, title = "") {
  return appendElement("button", parent, { type: "button", textContent, onclick, title });
}

function downloadUrl(href, fileName = "") {
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
}

function downloadBlob(fileName, blob) {
  const href = URL.createObjectURL(blob);
  downloadUrl(href, fileName);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function readTheme(element) {
  const style = getComputedStyle(element);
  const readVar = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const [text, background, primary] = ["text-color", "background-color", "primary-color"].map(readVar).map(parseHex);
  const palette = readVar("chart-categorical-colors").split(",").map(parseHex);
  return { text, background, primary, palette, font: readVar("font"), isDark: background[1] < 128 };
}

// A colour is an array of red, green and blue, each from 0 to 255.
function parseHex(hex) {
  return [1, 3, 5].map((offset) => parseInt(hex.trim().slice(offset, offset + 2), 16));
}

function mixColours(from, to, fraction) {
  return from.map((value, channel) => Math.round(value + (to[channel] - value) * fraction));
}

function formatColour(colour) {
  return `rgb(${colour})`;
}

function clamp(value, min, max) {
  return Math.max(min, Math.min(max, value));
}
