// Return everything that the page shows, or null while it is still being drawn.
() => {
  const busySelectors = [
    "[data-test-script-state]:not([data-test-script-state=notRunning])",
    "[data-messages-pending] .stApp",
    "[data-stale=true]",
    "[data-testid=stSkeleton]",
    ".stProgress",
    ".stDataFrame:not(:has(table))", // its accessibility markup follows the canvas after a delay
    ".chart:not([data-idle])",
    ".word-map:not([data-idle=true])",
    ".word-explorer .word-map:not([data-projection])",
  ];
  const isShown = (element) => element.closest("canvas") || element.checkVisibility();
  const findAll = (selector) =>
    [...document.querySelectorAll(`:is(.stApp, .stApp *):is(${selector})`)].filter(isShown);
  if (findAll(busySelectors).length || !document.querySelector(".stMain h2")) return null;
  const readMap = ({ wordMap: { camera: c, selection, highlights, points, colouring } }) => [
    [c.x, c.y, c.zoom, c.yaw, c.pitch],
    selection,
    highlights.map(({ word }) => word),
    points.slug ?? null,
    colouring?.codes.slice(0, 50) ?? null,
  ];
  return {
    url: location.pathname + location.search,
    text: document.querySelector(".stMain").innerText.split(/\n+/),
    fields: findAll("input, textarea").map((field) => (field.type === "checkbox" ? field.checked : field.value)),
    selected: findAll("[aria-selected=true], [aria-checked=true], [aria-pressed=true]").map((x) => x.textContent),
    tables: findAll(".stDataFrame table").map((table) => table.textContent),
    charts: findAll(".js-plotly-plot").map(({ data }) => JSON.stringify(data.map((t) => [t.x, t.y, t.z, t.text]))),
    maps: findAll(".word-map").map(readMap),
  };
};
