// Map coordinates to pixels. The whole map spans -1 to 1. A 3D map is rotated and projected orthographically.

const [MIN_ZOOM, MAX_ZOOM] = [0.6, 400];
const FULL_VIEW = { x: 0, y: 0, zoom: 1 };
const DEFAULT_ANGLES = { yaw: 0.5, pitch: 0.35 };

// Return the decimal places that resolve a fraction of a pixel at `zoom`.
function countDigits(zoom) {
  return 3 + Math.ceil(Math.log10(Math.max(1, zoom)));
}

// Return the padded range of `values` without the outer 0.1% at each end, so that outliers do not compress the rest.
function computeExtent(values) {
  const sorted = Float32Array.from(values).sort();
  const outlierCount = Math.floor(sorted.length / 1000);
  const [low, high] = [sorted[outlierCount], sorted.at(-1 - outlierCount)];
  const margin = (high - low) * (sorted.length < 300 ? 0.12 : 0.04) || 1;
  return [low - margin, high + margin];
}

// Maps that share a camera move together.
class Camera {
  constructor() {
    Object.assign(this, FULL_VIEW, DEFAULT_ANGLES, { maps: new Set() });
  }

  update(changes) {
    Object.assign(this, changes);
    for (const map of this.maps) map.requestDraw(true);
  }

  // Return the URL's form: "x_y_zoom", with "_yaw_pitch" in 3D, or "" for the default.
  format(is3d) {
    const defaults = { ...FULL_VIEW, ...(is3d && DEFAULT_ANGLES) };
    const values = Object.keys(defaults).map((name) => +this[name].toFixed(countDigits(this.zoom)));
    return `${values}` === `${Object.values(defaults)}` ? "" : values.join("_");
  }

  // Apply a result of `format`. Any other `text`, such as a 2D camera for a 3D map, gives the default.
  restore(text, is3d) {
    const values = text.split("_").map(Number);
    const isValid = values.length === (is3d ? 5 : 3) && values.every(Number.isFinite);
    const [x, y, zoom, yaw = DEFAULT_ANGLES.yaw, pitch = DEFAULT_ANGLES.pitch] = isValid ? values : [0, 0, 1];
    const changes = { x, y, zoom: clamp(zoom, MIN_ZOOM, MAX_ZOOM), yaw, pitch };
    if (Object.entries(changes).some(([name, value]) => this[name] !== value)) this.update(changes);
  }

  // Return the bounds that hold all of its maps. In 3D the axes share one scale, or rotation would stretch the cloud.
  computeBounds() {
    const extents = [...this.maps].filter((map) => map.extents).map((map) => map.extents);
    const bounds = extents[0].map((_, axis) => {
      const limits = extents.flatMap((extent) => extent[axis]);
      const [low, high] = [Math.min(...limits), Math.max(...limits)];
      return { centre: (low + high) / 2, radius: (high - low) / 2 };
    });
    const maxRadius = Math.max(...bounds.map(({ radius }) => radius));
    return bounds.length === 3 ? bounds.map(({ centre }) => ({ centre, radius: maxRadius })) : bounds;
  }

  // Return the pixels per unit in x and y. The `top` pixels are reserved for the legend.
  computeScale({ width, height, top }, is3d) {
    const scaleY = (height - top) * (is3d ? 0.58 : 0.5) * this.zoom;
    return [is3d ? scaleY : (width / 2) * this.zoom, scaleY];
  }

  project(axes, size, { yaw, pitch } = this) {
    const [count, is3d, bounds] = [axes[0].length, axes.length === 3, this.computeBounds()];
    const [xs, ys] = [new Float32Array(count), new Float32Array(count)];
    const depths = is3d ? new Float32Array(count) : null;
    const [scaleX, scaleY] = this.computeScale(size, is3d);
    const [cosYaw, sinYaw, cosPitch, sinPitch] = [yaw, pitch].flatMap((a) => [Math.cos(a), Math.sin(a)]);
    for (let i = 0; i < count; i++) {
      let x = (axes[0][i] - bounds[0].centre) / bounds[0].radius;
      let y = (axes[1][i] - bounds[1].centre) / bounds[1].radius;
      if (is3d) {
        const z = (axes[2][i] - bounds[2].centre) / bounds[2].radius;
        const rotatedZ = z * cosYaw - x * sinYaw;
        x = x * cosYaw + z * sinYaw;
        depths[i] = rotatedZ * cosPitch + y * sinPitch;
        y = y * cosPitch - rotatedZ * sinPitch;
      }
      xs[i] = size.width / 2 + (x - this.x) * scaleX;
      ys[i] = (size.height + size.top) / 2 - (y - this.y) * scaleY;
    }
    return { xs, ys, depths };
  }

  // Convert between a pixel and a point of the (rotated) map's plane.
  toPlane({ x, y }, size, is3d) {
    const [scaleX, scaleY] = this.computeScale(size, is3d);
    return { x: this.x + (x - size.width / 2) / scaleX, y: this.y - (y - (size.height + size.top) / 2) / scaleY };
  }

  toPixel({ x, y }, size, is3d) {
    const [scaleX, scaleY] = this.computeScale(size, is3d);
    return { x: size.width / 2 + (x - this.x) * scaleX, y: (size.height + size.top) / 2 - (y - this.y) * scaleY };
  }

  pan(dx, dy, size, is3d) {
    const [scaleX, scaleY] = this.computeScale(size, is3d);
    this.update({ x: this.x - dx / scaleX, y: this.y + dy / scaleY });
  }

  rotate(dx, dy) {
    this.update({ yaw: this.yaw + dx / 150, pitch: clamp(this.pitch + dy / 150, -1.5, 1.5) });
  }

  // Zoom by `factor`, keeping the pixel `anchor` fixed.
  zoomAt(anchor, factor, size, is3d) {
    const [dx, dy] = [size.width / 2 - anchor.x, (size.height + size.top) / 2 - anchor.y];
    this.pan(dx, dy, size, is3d);
    this.zoom = clamp(this.zoom * factor, MIN_ZOOM, MAX_ZOOM);
    this.pan(-dx, -dy, size, is3d);
  }
}
