// The map widget: coloured points, a camera, and a highlighted word with its neighbours.

const CLICK_RADIUS = 12;
const TRANSITION_MS = 450;
const MAX_TRANSITION_POINTS = 30_000;
const MAX_REGION_LABEL_ZOOM = 3;

function createHighlight(points, index) {
  return { index, word: points.words[index], position: points.axes.map((values) => values[index]) };
}

class WordMap {
  // `handlers` has `onWord`, and optionally `onLasso`, `onHover`, `onGestureStart` and `onGestureEnd`.
  constructor(parent, handlers, camera = new Camera()) {
    (this.camera = camera).maps.add(this);
    Object.assign(this, handlers, { highlights: [], selection: null, lasso: [], colouring: null });
    this.root = appendElement("div", parent, { className: "word-map", wordMap: this });
    this.pointCanvas = appendElement("canvas", this.root);
    this.overlayCanvas = appendElement("canvas", this.root, { role: "img", tabIndex: 0 });
    this.tooltip = appendElement("div", this.root, { className: "tooltip", hidden: true });
    const toolbar = (this.toolbar = appendElement("div", this.root, { className: "toolbar" }));
    const toggleLasso = () => this.setLassoMode(!this.isLassoMode);
    if (this.onLasso) this.lassoButton = appendButton(toolbar, "Lasso", toggleLasso, "Draw around words, or Shift-drag.");
    const appendCameraButton = (label, move, title) => {
      appendButton(toolbar, label, () => (move(), this.commitCamera()), title);
    };
    appendCameraButton("+", () => this.zoomAt(null, 1.6), "Zoom in");
    appendCameraButton("−", () => this.zoomAt(null, 1 / 1.6), "Zoom out");
    appendCameraButton("Near word", () => this.zoomToWord(), "Zoom to the selected word");
    appendCameraButton("All", () => this.camera.update(FULL_VIEW), "Show the whole map");
    const menu = appendElement("details", toolbar, { onmouseleave: () => (menu.open = false) });
    appendElement("summary", menu, { textContent: "Save" });
    this.saveMenu = appendElement("div", menu, { onclick: () => (menu.open = false) });
    const saveImage = async (name, render) => {
      this.draw();
      downloadBlob(name, await render(this.scene, this.overlay.marks));
    };
    appendButton(this.saveMenu, "PNG picture", () => saveImage("word-map.png", renderPng));
    appendButton(this.saveMenu, "SVG drawing", () => saveImage("word-map.svg", renderSvg));
    bindGestures(this, this.overlayCanvas);
    this.resizeObserver = new ResizeObserver(() => this.requestDraw(true));
    this.resizeObserver.observe(this.root);
    document.fonts.ready.then(() => this.requestDraw(true));
  }

  get size() {
    return { width: this.root.clientWidth, height: this.root.clientHeight, top: this.legendHeight ?? 0 };
  }

  get is3d() {
    return this.points?.axes.length === 3;
  }

  // End a camera gesture, unless another event of it follows within `delayMs`.
  commitCamera(delayMs = 0) {
    this.onGestureStart?.();
    clearTimeout(this.commitTimer);
    this.commitTimer = setTimeout(() => this.points && this.onGestureEnd?.(), delayMs);
  }

  // Return the camera as text, and round it to that, so that a link gives exactly this view.
  formatCamera() {
    const text = this.camera.format(this.is3d);
    this.camera.restore(text, this.is3d);
    return text;
  }

  // `points` has `words`, `axes` and `codes`, and optionally `counts` and `regions`.
  setPoints(points) {
    const extents = points.axes.map(computeExtent);
    const transition = this.createTransition(points, extents);
    Object.assign(this, { points, extents, transition, selection: null, labelOrder: computeLabelOrder(points) });
    this.camera.update({});
  }

  // Return an animation in which words that are already displayed start at their screen positions, or null for none.
  createTransition({ words, axes }, extents) {
    if (this.displayedAxes?.length !== axes.length || words.length > MAX_TRANSITION_POINTS) return null;
    if (matchMedia("(prefers-reduced-motion)").matches) return null;
    const oldIndices = new Map(this.points.words.slice(0, MAX_TRANSITION_POINTS).map((word, index) => [word, index]));
    const from = axes.map((values, axis) => {
      const [[low, high], [oldLow, oldHigh]] = [extents[axis], this.extents[axis]];
      const rescale = (index) => low + ((this.displayedAxes[axis][index] - oldLow) / (oldHigh - oldLow)) * (high - low);
      return values.map((value, i) => (oldIndices.has(words[i]) ? rescale(oldIndices.get(words[i])) : value));
    });
    return { from, startTime: performance.now() };
  }

  // `batch` holds further points of the same map.
  appendPoints(batch) {
    const { points } = this;
    for (const name of ["words", "codes", "counts"]) points[name] &&= points[name].concat(batch[name]);
    points.axes = points.axes.map((values, axis) => values.concat(batch.axes[axis]));
    Object.assign(this, { transition: null, labelOrder: computeLabelOrder(points) });
    this.requestDraw(true);
  }

  // `highlights` holds a word and then its neighbours. Each has a `word`, and a `position` if it is on this map.
  setHighlights(highlights, panIntoView) {
    this.highlights = highlights[0]?.position ? highlights.filter(({ position }) => position) : [];
    const [[centre], { width, height }] = [this.projectHighlights(), this.size];
    const isInView = centre && centre.x > 0 && centre.x < width && centre.y > 0 && centre.y < height;
    if (panIntoView && centre && !isInView) this.centreOn(centre);
    this.requestDraw();
  }

  // Return the highlights in pixels. During a transition they move with their points.
  projectHighlights() {
    if (!this.points) return [];
    const { words, axes } = this.points;
    const highlights = this.highlights.filter(({ position }) => position.length === axes.length);
    const getCoordinate = ({ index, word, position }, axis) =>
      this.transition && words[index] === word ? this.displayedAxes[axis][index] : position[axis];
    const coordinates = axes.map((_, axis) => highlights.map((highlight) => getCoordinate(highlight, axis)));
    const { xs, ys } = this.camera.project(coordinates, this.size);
    return highlights.map(({ index, word }, i) => ({ index, word, x: xs[i], y: ys[i] }));
  }

  centreOn({ x, y }) {
    this.pan(this.size.width / 2 - x, this.size.height / 2 - y);
  }

  pan(dx, dy) {
    this.camera.pan(dx, dy, this.size, this.is3d);
  }

  zoomAt(anchor, factor) {
    this.camera.zoomAt(anchor ?? { x: this.size.width / 2, y: this.size.height / 2 }, factor, this.size, this.is3d);
  }

  zoomToWord() {
    const [centre, ...neighbours] = this.projectHighlights();
    if (!centre) return;
    const distances = neighbours.map(({ x, y }) => Math.hypot(x - centre.x, y - centre.y)).sort((a, b) => a - b);
    const targetZoom = (this.camera.zoom * this.size.height) / 4 / (distances[distances.length >> 1] || 1);
    this.centreOn(centre);
    this.zoomAt(null, clamp(targetZoom, 2, 25) / this.camera.zoom);
  }

  // Return the label at `position`, or else the nearest point within CLICK_RADIUS, or else null.
  findWordAt(position) {
    if (this.isSceneStale) this.draw();
    if (!this.overlay || this.isSceneStale) return null;
    const label = this.overlay.findLabelAt(position);
    if (label) return label;
    const { xs, ys } = this.scene.screen;
    let [nearest, minSquared] = [null, CLICK_RADIUS ** 2];
    for (const index of this.scene.visible) {
      const squared = (xs[index] - position.x) ** 2 + (ys[index] - position.y) ** 2;
      if (squared <= minSquared) [nearest, minSquared] = [index, squared];
    }
    return nearest === null ? null : { index: nearest, word: this.points.words[nearest] };
  }

  handleClick(position) {
    const hit = this.findWordAt(position);
    if (hit) this.onWord(hit.word);
    this.updateHover(null);
  }

  updateHover(position) {
    const [{ tooltip, colouring }, hit] = [this, position && this.findWordAt(position)];
    this.root.classList.toggle("word-hovered", !!hit);
    tooltip.hidden = !hit;
    if (!hit) return;
    this.onHover?.(hit.word);
    const count = this.points.counts?.[hit.index];
    const details = [count && `${count.toLocaleString("en")}×`, colouring?.names?.[colouring.codes[hit.index]]];
    const title = Object.assign(document.createElement("b"), { textContent: truncateText(hit.word, 60) });
    tooltip.replaceChildren(title, details.filter(Boolean).join(" · "));
    const left = clamp(position.x - tooltip.offsetWidth / 2, 2, this.size.width - tooltip.offsetWidth - 2);
    Object.assign(tooltip.style, { left: `${left}px`, top: `${position.y + (position.y < 44 ? 20 : -38)}px` });
  }

  setLassoMode(isEnabled) {
    this.lassoButton.ariaPressed = this.isLassoMode = isEnabled;
    this.root.classList.toggle("lasso-mode", isEnabled);
  }

  setLasso(polygon) {
    this.lasso = polygon;
    this.requestDraw();
  }

  finishLasso(outline) {
    this.setLassoMode(false);
    this.setLasso([]);
    if (outline.length >= 3) this.onLasso(formatLasso(this, outline));
    else this.commitCamera();
  }

  // Draw every point outside `indices` in grey. null clears the selection.
  setSelection(indices) {
    this.selection = indices;
    this.requestDraw(true);
  }

  // Redraw the overlay in the next frame, and with `invalidateScene` the points too.
  requestDraw(invalidateScene = false) {
    this.isSceneStale ||= invalidateScene;
    this.frameId ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.frameId);
    this.frameId = null;
    if (!this.points || !this.size.width) return;
    const [{ pointCanvas, overlayCanvas, lasso }, theme] = [this, readTheme(this.root)];
    if (this.isSceneStale || JSON.stringify(theme) !== JSON.stringify(this.scene.theme)) {
      this.isSceneStale = false;
      this.scene = this.buildScene(theme);
      drawPoints(pointCanvas, this.scene, devicePixelRatio);
    }
    const { offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height } = this.toolbar;
    this.overlay = this.buildOverlay([{ x, y, width, height }]);
    const outline = lasso.map((to, i) => ({ from: lasso.at(i - 1), to, stroke: theme.primary, width: i ? 2 : 0.7 }));
    Object.assign(overlayCanvas, { width: pointCanvas.width, height: pointCanvas.height });
    drawMarks(overlayCanvas.getContext("2d"), [...this.overlay.marks, ...outline], theme, devicePixelRatio);
    const word = this.highlights[0]?.word ?? "";
    overlayCanvas.ariaLabel = word ? `Word map around ${word}` : "Word map";
    Object.assign(this.root.dataset, { word, points: this.points.words.length, idle: !this.isSceneStale });
  }

  buildScene(theme) {
    const { points, selection } = this;
    const colouring = this.colouring?.codes.length >= points.words.length ? this.colouring : { codes: points.codes };
    const colours = createColourTable(colouring, theme);
    this.legendHeight = addLegend(new Overlay(this.size, theme, []), colouring, colours);
    this.advanceTransition();
    const { size } = this;
    const screen = this.camera.project(this.displayedAxes, size);
    let [{ codes }, visible] = [colouring, findVisiblePoints(screen, size)];
    if (selection) {
      codes = new Uint8Array(points.words.length).fill(GREY_CODE);
      for (const index of selection) codes[index] = colouring.codes[index];
    }
    // The low end of a scale is drawn first, and so are grey points, so that they do not hide the others.
    if (colouring.scaleLabels) visible = Object.values(Object.groupBy(visible, (index) => codes[index])).flat();
    if (selection || colouring.greyLabel) {
      visible = [true, false].flatMap((isGrey) => visible.filter((index) => (codes[index] === GREY_CODE) === isGrey));
    }
    const hasRegions = !!points.regions && colouring.codes === points.codes;
    const hasDensity = hasRegions && !this.is3d && !selection && points.words.length >= SMALL_MAP_SIZE;
    return { size, screen, visible, codes, colouring, colours, theme, hasRegions, hasDensity };
  }

  advanceTransition() {
    const t = this.transition ? Math.min(1, (performance.now() - this.transition.startTime) / TRANSITION_MS) : 1;
    if (t < 1) this.requestDraw(true);
    else this.transition = null;
    const [{ axes }, eased] = [this.points, t * t * (3 - 2 * t)];
    const interpolate = (starts, axis) => starts.map((start, index) => start + (axes[axis][index] - start) * eased);
    this.displayedAxes = this.transition?.from.map(interpolate) ?? axes;
  }

  buildOverlay(reservedBoxes) {
    const { size, theme, screen, colouring, colours, hasRegions } = this.scene;
    const { words, regions } = this.points;
    const [overlay, highlights] = [new Overlay(size, theme, reservedBoxes), this.projectHighlights()];
    addLegend(overlay, colouring, colours);
    if (this.title) overlay.addTitle(this.title);
    if (highlights.length) overlay.addHighlights(highlights);
    const hasRegionLabels = hasRegions && this.camera.zoom < MAX_REGION_LABEL_ZOOM && regions.length > 1;
    const locate = ({ words, code, row }) => ({ words, colour: colours[code], x: screen.xs[row], y: screen.ys[row] });
    if (hasRegionLabels) overlay.addRegionLabels(regions.map(locate));
    overlay.addWordLabels(words, this.selection ?? this.labelOrder, screen, hasRegionLabels ? 9 : 6);
    return overlay;
  }

  destroy() {
    this.resizeObserver.disconnect();
    this.camera.maps.delete(this);
    this.points = null;
  }
}
