// The labels and highlights over the points, as a list of marks that render.js draws.

const MAX_LABELS = 220;
const MAX_LABEL_ATTEMPTS = 2500;
const SMALL_MAP_SIZE = 300; // a map with fewer points has larger points and labels
const measureContext = new OffscreenCanvas(1, 1).getContext("2d");

function formatFont({ size, weight }, theme) {
  return `${weight} ${size}px ${theme.font}`;
}

function createTextMark(text, box, font, fill, halo) {
  return { text, x: box.x + box.width / 2, y: box.y + box.height / 2 + 1, font, fill, halo };
}

function createCentredBox({ x, y }, size) {
  return { x: x - size.width / 2, y: y - size.height / 2, ...size };
}

function clampToBox({ x, y }, box) {
  return { x: clamp(x, box.x, box.x + box.width), y: clamp(y, box.y, box.y + box.height) };
}

class Overlay {
  // No label is drawn in `reservedBoxes`.
  constructor(size, theme, reservedBoxes) {
    Object.assign(this, { size, theme, labels: [], regionLabels: [], textLayer: [], lineLayer: [], topLayer: [] });
    this.grid = new OccupancyGrid(size.width, size.height);
    for (const box of reservedBoxes) this.grid.occupy(box);
  }

  get marks() {
    return [...this.textLayer, ...this.lineLayer, ...this.topLayer];
  }

  measureText(text, font) {
    if (this.currentFont !== font) measureContext.font = formatFont((this.currentFont = font), this.theme);
    return measureContext.measureText(text).width;
  }

  isInView({ x, y }) {
    return x >= 0 && x < this.size.width && y >= 0 && y < this.size.height;
  }

  addTitle(title) {
    const [{ theme }, text, font] = [this, truncateText(title, 48), { size: 15, weight: 700 }];
    const box = { x: 0, y: 0, width: this.measureText(text, font) + 20, height: 30 };
    this.grid.occupy(box);
    this.topLayer.push({ box, fill: theme.background, opacity: 0.88 }, createTextMark(text, box, font, theme.text));
  }

  // `points` holds the query word and then its neighbours, each as `{ index, word, x, y }`.
  addHighlights(points) {
    const { theme, lineLayer, topLayer } = this;
    const [centre, ...neighbours] = points;
    for (const to of neighbours) lineLayer.push({ from: centre, to, stroke: theme.text, width: 1.2, opacity: 0.6 });
    for (const point of points) this.grid.occupy(createCentredBox(point, { width: 6, height: 6 }));
    for (const point of points.filter((point) => this.isInView(point))) {
      const [isCentre, text] = [point === centre, truncateText(point.word)];
      const font = isCentre ? { size: 20, weight: 700 } : { size: 15, weight: 600 };
      const size = { width: this.measureText(text, font) + 10, height: isCentre ? 27 : 20 };
      const angle = isCentre ? -Math.PI / 2 : Math.atan2(point.y - centre.y, point.x - centre.x);
      const box = allocateBoxNear(this.grid, point, size, angle);
      if (!box) continue;
      lineLayer.push({ from: point, to: clampToBox(point, box), stroke: theme.text, width: 0.8, opacity: 0.45 });
      topLayer.push({ box, fill: isCentre ? theme.primary : theme.background, stroke: theme.primary, radius: 5 });
      topLayer.push(createTextMark(text, box, font, isCentre ? [255, 255, 255] : theme.text));
      this.labels.push({ index: point.index, word: point.word, box });
    }
    for (const point of points.toReversed()) {
      const [radius, fill] = point === centre ? [6.5, theme.primary] : [4, theme.text];
      lineLayer.push({ centre: point, radius, fill, stroke: theme.background });
    }
  }

  // Each of `regions` is `{ words, colour, x, y }`. Its label has one word per line.
  addRegionLabels(regions) {
    const font = { size: 15, weight: 700 };
    for (const region of regions.filter((region) => this.isInView(region))) {
      const lines = region.words.map((word) => truncateText(word, 16).toUpperCase());
      const width = Math.max(...lines.map((line) => this.measureText(line, font))) + 6;
      const size = { width, height: 16 * lines.length + 2 };
      const centred = createCentredBox(region, size);
      const box = this.grid.tryOccupy(centred) ? centred : allocateBoxNear(this.grid, region, size, 0, 45);
      if (!box) continue;
      this.grid.occupy({ x: box.x - 6, y: box.y - 4, width: box.width + 12, height: box.height + 8 });
      const fill = mixColours(region.colour, this.theme.text, 0.38);
      const getLineBox = (i) => ({ ...box, y: box.y + 16 * i, height: 18 });
      this.textLayer.push(...lines.map((line, i) => createTextMark(line, getLineBox(i), font, fill, 5)));
      this.regionLabels.push({ words: region.words, box });
    }
  }

  // Label the points at the indices in `order` that have free space, leaving `margin` pixels around each label.
  addWordLabels(words, order, { xs, ys }, margin) {
    const [isSmall, labelled] = [order.length < SMALL_MAP_SIZE, new Set(this.labels.map(({ index }) => index))];
    const [{ grid, theme }, font] = [this, { size: isSmall ? 15 : 13, weight: 400 }];
    const fill = mixColours(theme.background, theme.text, labelled.size ? 0.8 : 0.92);
    let attemptCount = 0;
    for (const index of order) {
      const point = { x: xs[index], y: ys[index] };
      if (!this.isInView(point) || labelled.has(index) || (!isSmall && grid.isOccupied(point.x, point.y))) continue;
      if (this.labels.length >= MAX_LABELS || attemptCount++ > MAX_LABEL_ATTEMPTS) break;
      const text = truncateText(words[index]);
      const size = { width: this.measureText(text, font) + 2, height: font.size + 2 };
      const box = isSmall ? allocateBoxNear(grid, point, size, -Math.PI / 2, 30) : createCentredBox(point, size);
      if (!(isSmall ? box : grid.tryOccupy(box, margin))) continue;
      this.textLayer.push(createTextMark(text, box, font, fill, 3));
      this.labels.push({ index, word: words[index], box });
    }
  }

  findLabelAt({ x, y }) {
    return this.labels.find(({ box }) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height);
  }
}
