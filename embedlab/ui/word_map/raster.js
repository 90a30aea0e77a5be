// Rasterise the points directly into a pixel buffer, which handles 200,000 of them without a GPU or a library.

const DENSITY_CELL_SIZE = 12;

// The fewer points are visible, the larger and more opaque they are. Over the density layer they can be fainter,
// which makes the labels more legible.
function computePointStyle({ visible, size: { width, height }, screen, hasDensity }) {
  const spacing = Math.sqrt((width * height) / (visible.length + 1));
  const radius = clamp((hasDensity ? 0.24 : 0.29) * spacing, 0.8, screen.xs.length < SMALL_MAP_SIZE ? 4.5 : 2.8);
  return { radius, opacity: Math.min(0.9, (hasDensity ? 0.42 : 0.56) + radius / 14) };
}

function computeDepthOpacity(depth) {
  return clamp(0.75 + depth * 0.7, 0.2, 1);
}

// Return the indices of the points in the viewport, in descending order, so that frequent words are drawn on top.
function findVisiblePoints({ xs, ys }, { width, height }) {
  const indices = [];
  for (let i = xs.length - 1; i >= 0; i--) {
    if (xs[i] >= 0 && xs[i] < width && ys[i] >= 0 && ys[i] < height) indices.push(i);
  }
  return indices;
}

// Return the pixels of an anti-aliased disc, as byte offsets in an image `stride` pixels wide, with their coverage.
function rasteriseDisc(radius, stride) {
  const [offsets, coverages, margin] = [[], [], Math.ceil(radius)];
  for (let dy = -margin; dy <= margin; dy++) {
    for (let dx = -margin; dx <= margin; dx++) {
      const coverage = Math.min(1, radius + 0.4 - Math.hypot(dx, dy));
      if (coverage > 0.1) offsets.push(4 * (dy * stride + dx)), coverages.push(coverage);
    }
  }
  return { offsets, coverages, margin };
}

function drawPoints(canvas, scene, pixelRatio) {
  const { size, screen: { xs, ys, depths }, visible, codes, colours, theme, hasDensity } = scene;
  const [width, height] = [Math.round(size.width * pixelRatio), Math.round(size.height * pixelRatio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = formatColour(theme.background);
  context.fillRect(0, 0, width, height);
  if (hasDensity) {
    const [density, scale] = [createDensityImage(scene), DENSITY_CELL_SIZE * pixelRatio];
    context.drawImage(density, 0, 0, density.width * scale, density.height * scale);
  }
  const image = context.getImageData(0, 0, width, height);
  const pixels = image.data;
  const { radius, opacity } = computePointStyle(scene);
  const { offsets, coverages, margin } = rasteriseDisc(radius * pixelRatio, width);
  for (const index of visible) {
    const [x, y] = [(xs[index] * pixelRatio) | 0, (ys[index] * pixelRatio) | 0];
    if (x < margin || y < margin || x >= width - margin || y >= height - margin) continue;
    const [centre, colour] = [4 * (y * width + x), colours[codes[index]]];
    const pointOpacity = depths ? opacity * computeDepthOpacity(depths[index]) : opacity;
    for (let k = 0; k < offsets.length; k++) {
      const offset = centre + offsets[k];
      const alpha = coverages[k] * pointOpacity;
      pixels[offset] += (colour[0] - pixels[offset]) * alpha;
      pixels[offset + 1] += (colour[1] - pixels[offset + 1]) * alpha;
      pixels[offset + 2] += (colour[2] - pixels[offset + 2]) * alpha;
    }
  }
  context.putImageData(image, 0, 0);
}

// Return the regions' shading as a small canvas: the points' colours binned on a coarse grid, with a 3x3 blur.
function createDensityImage({ screen: { xs, ys }, visible, codes, colours, size }) {
  const [columnCount, rowCount] = [size.width, size.height].map((length) => Math.ceil(length / DENSITY_CELL_SIZE));
  const sums = new Float32Array(4 * columnCount * rowCount); // red, green, blue and the point count
  for (const index of visible) {
    const offset = 4 * (((ys[index] / DENSITY_CELL_SIZE) | 0) * columnCount + ((xs[index] / DENSITY_CELL_SIZE) | 0));
    for (let channel = 0; channel < 3; channel++) sums[offset + channel] += colours[codes[index]][channel];
    sums[offset + 3]++;
  }
  const image = new ImageData(columnCount, rowCount);
  for (let cell = 0; cell < columnCount * rowCount; cell++) {
    const [x, y, blurred] = [cell % columnCount, Math.floor(cell / columnCount), [0, 0, 0, 0]];
    for (let row = Math.max(0, y - 1); row <= Math.min(rowCount - 1, y + 1); row++) {
      for (let column = Math.max(0, x - 1); column <= Math.min(columnCount - 1, x + 1); column++) {
        const weight = (row === y ? 2 : 1) * (column === x ? 2 : 1);
        const offset = 4 * (row * columnCount + column);
        for (let channel = 0; channel < 4; channel++) blurred[channel] += weight * sums[offset + channel];
      }
    }
    const [red, green, blue, count] = blurred;
    if (count) image.data.set([red / count, green / count, blue / count, 44 * (1 - Math.exp(-count / 9))], 4 * cell);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columnCount, height: rowCount });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}
