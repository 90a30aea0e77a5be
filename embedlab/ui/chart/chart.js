// Draw a Plotly figure in the page's theme, once for each change of the figure, its size or the theme.

const mountedCharts = new WeakMap();
const FULLSCREEN_ICON = { width: 24, height: 24, path: "M3 3h7v2H5v5H3zm11 0h7v7h-2V5h-5zM3 14h2v5h5v2H3zm16 0h2v7h-7v-2h5z" };
let plotlyLoaded;

function loadPlotly(src) {
  return (plotlyLoaded ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }));
}

function readTheme(element) {
  const style = getComputedStyle(element);
  const names = ["text-color", "background-color", "font", "chart-categorical-colors"];
  const [text, background, font, palette] = names.map((name) => style.getPropertyValue(`--st-${name}`).trim());
  return { text, background, font, palette: palette.split(",") };
}

function createTemplate({ text, background, font, palette }) {
  const [gridcolor, zerolinecolor, color] = ["1c", "38", "b8"].map((alpha) => `${text}${alpha}`);
  const axis = { gridcolor, zerolinecolor, automargin: true, ticks: "", ticklabelstandoff: 4, title: { standoff: 12 } };
  const colours = { paper_bgcolor: background, plot_bgcolor: background, colorway: palette };
  const hoverlabel = { bgcolor: background, bordercolor: zerolinecolor, font: { color: text, family: font, size: 14 } };
  const modebar = { bgcolor: background, color, activecolor: text };
  const fonts = { font: { family: font, color }, legend: { font: { color: text } } };
  return { layout: { ...colours, ...fonts, hoverlabel, modebar, xaxis: { ...axis, showgrid: false }, yaxis: axis } };
}

// Plotly draws a figure again whenever its labels enlarge a margin, so start with margins that are likely to suffice.
function estimateMargins({ xaxis: x = {}, yaxis: y = {}, margin }, font) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  const measureTicks = ({ ticktext, tickfont, showticklabels }, isUpright) => {
    if (showticklabels === false || ticktext?.length === 0) return 0;
    if (!isUpright) return 26;
    context.font = `${tickfont?.size ?? 14}px ${font}`;
    const lines = ticktext?.flatMap((text) => text.split("<br>")) ?? ["0.00"];
    return 12 + Math.max(...lines.map((line) => context.measureText(line).width));
  };
  const measureAxis = (axis, isUpright) =>
    axis.visible === false ? 0 : Math.ceil(measureTicks(axis, isUpright) + (axis.title?.text ? 35 : 0));
  const sizes = { l: measureAxis(y, true), [x.side === "top" ? "t" : "b"]: measureAxis(x, x.tickangle === -90) };
  return { ...margin, ...Object.fromEntries(Object.entries(sizes).map(([side, size]) => [side, Math.max(size, margin[side])])) };
}

class Chart {
  constructor(parent) {
    this.root = parent.appendChild(Object.assign(document.createElement("div"), { className: "chart", role: "figure" }));
    this.plot = this.root.appendChild(document.createElement("div"));
    this.resizeObserver = new ResizeObserver(() => this.draw());
    this.resizeObserver.observe(this.root);
  }

  update(data) {
    this.data = data;
    Object.assign(this.root, { ariaLabel: data.alt }).style.height = `${data.height}px`;
    if (this.drawnState) queueMicrotask(() => this.draw()); // the observer makes the first drawing
  }

  async draw() {
    if (!window.Plotly?.react) await Promise.all([loadPlotly(this.data.plotlyUrl), document.fonts.ready]);
    const { root, plot, data: { figure, name, wordColour, isClickable } } = this;
    const [theme, width, height] = [readTheme(root), root.clientWidth, root.clientHeight];
    const state = JSON.stringify([theme, width, height]) + figure;
    if (!width || state === this.drawnState) return;
    const isFirstDrawing = !this.drawnState;
    this.drawnState = state;
    const applyTheme = (key, value) => (key === "color" && value === wordColour ? theme.text : value);
    const { data, layout } = JSON.parse(figure, applyTheme);
    const click = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());
    const modeBarButtons = [["toImage", { name: "Fullscreen", icon: FULLSCREEN_ICON, click }]];
    const config = { displaylogo: false, modeBarButtons, toImageButtonOptions: { filename: name, scale: 2 } };
    const fitted = { width, height, margin: estimateMargins(layout, theme.font), template: createTemplate(theme) };
    await Plotly.react(plot, data, { ...layout, ...fitted }, config);
    root.dataset.idle = true;
    if (!isFirstDrawing || !isClickable) return;
    plot.on("plotly_click", ({ points: [{ customdata }] }) => customdata !== undefined && this.send("click", customdata));
  }

  destroy() {
    this.resizeObserver.disconnect();
    if (this.drawnState) Plotly.purge(this.plot);
    this.root.remove();
  }
}

export default function ({ parentElement, data, setTriggerValue }) {
  if (!mountedCharts.has(parentElement)) mountedCharts.set(parentElement, new Chart(parentElement));
  const chart = mountedCharts.get(parentElement);
  chart.send = setTriggerValue;
  chart.update(data);
  return () => {
    mountedCharts.delete(parentElement);
    chart.destroy();
  };
}
