// A colouring has a code for each point, and either `names` for its classes or `scaleLabels` for a continuous scale.

const SCALE_STEPS = 64;
const GREY_CODE = 255;
// Adapted from Viridis, which is legible in greyscale and to the colour-blind. The high end has the most contrast.
const SCALE_STOPS = ["#e8dc4a", "#5ec962", "#21918c", "#3b528b", "#440154"].map(parseHex);

function createScale(theme) {
  const stops = theme.isDark ? [parseHex("#4a3a78"), ...SCALE_STOPS.toReversed().slice(1)] : SCALE_STOPS;
  return Array.from({ length: SCALE_STEPS }, (_, step) => {
    const position = (step / SCALE_STEPS) * (stops.length - 1);
    return mixColours(stops[Math.floor(position)], stops[Math.floor(position) + 1], position % 1);
  });
}

// Return the colour of each code. For classes, the palette is followed by darker and then lighter shades of it.
function createColourTable(colouring, theme) {
  const shadePalette = (target, fraction) => theme.palette.map((colour) => mixColours(colour, target, fraction));
  const shades = [...theme.palette, ...shadePalette([0, 0, 0], 0.42), ...shadePalette([255, 255, 255], 0.5)];
  const colours = colouring.scaleLabels || colouring.isOrdinal ? createScale(theme) : shades;
  colours[GREY_CODE] = mixColours(theme.background, theme.text, 0.2);
  return colours;
}

// Add the legend of `colouring` along the top of `overlay`, and return its height.
function addLegend(overlay, colouring, colours) {
  const { theme, size } = overlay;
  const [font, marks] = [{ size: 13, weight: 400 }, []];
  let [x, y] = [8, 6];
  const addEntry = (swatches, swatchWidth, text) => {
    const [textOffset, textWidth] = [swatches.length * swatchWidth + 4, overlay.measureText(text, font)];
    const width = textOffset + textWidth + 10;
    if (x + width > size.width) [x, y] = [8, y + 18];
    const box = { y: y + 4, width: swatchWidth + 0.5, height: 10 };
    swatches.forEach((fill, i) => marks.push({ box: { x: x + i * swatchWidth, ...box }, fill }));
    marks.push({ text, x: x + textOffset + textWidth / 2, y: y + 9, font, fill: theme.text });
    x += width;
  };
  if (colouring.scaleLabels) {
    addEntry([], 0, colouring.scaleLabels[0]);
    addEntry(colours.slice(0, SCALE_STEPS), 2, colouring.scaleLabels[1]);
  }
  const classes = Object.entries(colouring.names ?? {});
  for (const [code, name] of classes) addEntry([colours[code]], 10, truncateText(name, 22));
  if (colouring.greyLabel) addEntry([colours[GREY_CODE]], 10, colouring.greyLabel);
  if (!marks.length) return 0;
  const box = { x: 0, y: 0, width: y > 6 ? size.width : x, height: y + 22 };
  overlay.grid.occupy(box);
  overlay.topLayer.push({ box, fill: theme.background, opacity: 0.88 }, ...marks);
  return box.height;
}
