// Render a scene and its marks as SVG, in the same order and with the same opacities as raster.js and render.js.

const FONT_URL = "/api/map-font.css";

function createSvgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    const text = Array.isArray(value) ? formatColour(value) : typeof value === "number" ? +value.toFixed(2) : value;
    if (text !== undefined) element.setAttribute(name, text);
  }
  return element;
}

async function renderSvg(scene, marks) {
  const { size: { width, height }, screen: { xs, ys, depths }, visible, codes, colours, theme } = scene;
  const svg = createSvgElement("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": theme.font });
  const append = (tag, attributes, parent = svg) => parent.appendChild(createSvgElement(tag, attributes));
  const savedFont = document.getElementById("map-font"); // a saved page has no server
  append("style", {}).textContent = savedFont?.textContent ?? (await (await fetch(FONT_URL)).text());
  append("rect", { width, height, fill: theme.background });
  if (scene.hasDensity) {
    const image = createDensityImage(scene);
    const size = { width: image.width * DENSITY_CELL_SIZE, height: image.height * DENSITY_CELL_SIZE };
    append("image", { ...size, href: image.toDataURL() });
  }
  const { radius, opacity } = computePointStyle(scene);
  const group = append("g", { "fill-opacity": opacity });
  for (const index of visible) {
    const paint = { fill: colours[codes[index]], opacity: depths ? computeDepthOpacity(depths[index]) : undefined };
    append("circle", { cx: xs[index], cy: ys[index], r: radius, ...paint }, group);
  }
  for (const mark of marks) {
    const paint = { fill: mark.fill, stroke: mark.stroke, "stroke-width": mark.width, opacity: mark.opacity };
    if (mark.box) append("rect", { ...mark.box, rx: mark.radius, ...paint });
    if (mark.centre) append("circle", { cx: mark.centre.x, cy: mark.centre.y, r: mark.radius, ...paint });
    if (mark.from) append("line", { x1: mark.from.x, y1: mark.from.y, x2: mark.to.x, y2: mark.to.y, ...paint });
    if (mark.text === undefined) continue;
    const validXml = mark.text.replace(/[\0-\x1f\ufffe\uffff]/g, "\ufffd");
    append("text", getTextAttributes(mark, theme)).textContent = validXml;
  }
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}

// `textLength` keeps a label inside its box in an editor that ignores the embedded font.
function getTextAttributes({ text, x, y, font, fill, halo }, theme) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  Object.assign(context, { font: formatFont(font, theme), textBaseline: "middle" });
  const { width, alphabeticBaseline } = context.measureText(text);
  const stroke = halo && { stroke: theme.background, "stroke-width": halo, "stroke-opacity": HALO_OPACITY };
  const layout = { x: x - width / 2, y: y - alphabeticBaseline, textLength: width, lengthAdjust: "spacingAndGlyphs" };
  const style = { "font-size": font.size, "font-weight": font.weight, "paint-order": "stroke" };
  return { ...layout, ...style, fill, "stroke-linejoin": "round", ...stroke };
}
