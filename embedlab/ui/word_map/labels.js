// Greedy label placement without overlaps.

const GRID_CELL_SIZE = 4;

class OccupancyGrid {
  constructor(width, height) {
    this.columnCount = Math.floor(width / GRID_CELL_SIZE);
    this.rowCount = Math.floor(height / GRID_CELL_SIZE);
    this.cells = new Uint8Array(this.columnCount * this.rowCount);
  }

  isOccupied(x, y) {
    return this.cells[Math.floor(y / GRID_CELL_SIZE) * this.columnCount + Math.floor(x / GRID_CELL_SIZE)];
  }

  // If the box is in view and free, occupy it with `margin` pixels around it and return true.
  tryOccupy({ x, y, width, height }, margin = 0) {
    const [[left, right], [top, bottom]] = [getCellRange(x, width), getCellRange(y, height)];
    if (left < 0 || top < 0 || right > this.columnCount || bottom > this.rowCount) return false;
    for (let row = top; row < bottom; row++) {
      if (this.cells.subarray(row * this.columnCount + left, row * this.columnCount + right).includes(1)) return false;
    }
    this.occupy({ x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin });
    return true;
  }

  occupy({ x, y, width, height }) {
    const [left, right] = getCellRange(x, width).map((column) => clamp(column, 0, this.columnCount));
    const [top, bottom] = getCellRange(y, height).map((row) => clamp(row, 0, this.rowCount));
    for (let row = top; row < bottom; row++) {
      this.cells.fill(1, row * this.columnCount + left, row * this.columnCount + right);
    }
  }
}

function getCellRange(start, length) {
  return [Math.floor(start / GRID_CELL_SIZE), Math.ceil((start + length) / GRID_CELL_SIZE)];
}

// Search outwards from `point`, starting at `angle`, for a free box of `size`. Occupy and return it, or return null.
function allocateBoxNear(grid, point, size, angle, maxDistance = 160) {
  for (let distance = 7; distance < maxDistance; distance += 9) {
    for (let step = 0; step < 12; step++) {
      const direction = angle + Math.ceil(step / 2) * (step % 2 ? 1 : -1) * (Math.PI / 6);
      const x = point.x + Math.cos(direction) * (distance + size.width / 2) - size.width / 2;
      const y = point.y + Math.sin(direction) * (distance + size.height / 2) - size.height / 2;
      if (grid.tryOccupy({ x, y, ...size })) return { x, y, ...size };
    }
  }
  return null;
}

function truncateText(text, maxLength = 30) {
  return text.length > maxLength ? `${[...text].slice(0, maxLength - 1).join("")}…` : text;
}

// Return the point indices by label priority: frequent words first, but stop words, which describe no region, later.
function computeLabelOrder({ words: { length }, startsWithStopWords }) {
  const stopWordCount = startsWithStopWords ? Math.min(150, Math.floor(length / 40)) : 0;
  const rotatedCount = Math.min(length, stopWordCount * 12);
  return Array.from({ length }, (_, i) => (i < rotatedCount ? (i + stopWordCount) % rotatedCount : i));
}
