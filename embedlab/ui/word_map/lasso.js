// A lasso as text for the URL: "MAP~YAW_PITCH_X_Y_X_Y...". It holds the outline, which is shorter than the words, and
// gives the same words on any screen. MAP is the slug of the map on which it was drawn.

const MAX_LASSO_VERTICES = 32;

// `outline` is in pixels.
function formatLasso(map, outline) {
  const { camera, size, is3d } = map;
  const vertices = simplifyPolygon(outline.map((point) => clampToBox(point, { x: 0, y: 0, ...size })));
  const coordinates = vertices.map((point) => camera.toPlane(point, size, is3d)).flatMap(({ x, y }) => [x, y]);
  const values = [camera.yaw, camera.pitch, ...coordinates].map((value) => +value.toFixed(countDigits(camera.zoom)));
  return `${map.points.slug}~${values.join("_")}`;
}

// Return the indices of the points in the lasso `text`, or null if it is no lasso of this map.
function selectInLasso({ camera, points, is3d }, text) {
  const [slug, numbers = ""] = text.split("~");
  const [yaw, pitch, ...values] = numbers.split("_", 2 + 2 * MAX_LASSO_VERTICES).map(Number);
  if (slug !== points.slug || values.length < 6) return null;
  const size = { width: 1000, height: 1000, top: 0 };
  const vertices = Array.from({ length: values.length / 2 }, (_, i) => ({ x: values[2 * i], y: values[2 * i + 1] }));
  const polygon = vertices.map((vertex) => camera.toPixel(vertex, size, is3d));
  const { xs, ys } = camera.project(points.axes, size, { yaw, pitch });
  return [...xs.keys()].filter((index) => isInPolygon(polygon, xs[index], ys[index]));
}

// Visvalingam's algorithm: repeatedly drop the vertex that makes the smallest triangle with its two neighbours.
function simplifyPolygon(polygon) {
  const vertices = [...polygon];
  while (vertices.length > 3) {
    const areas = vertices.map((b, i) => {
      const [a, c] = [vertices.at(i - 1), vertices[(i + 1) % vertices.length]];
      return Math.abs((b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y)) / 2;
    });
    const minArea = Math.min(...areas);
    if (vertices.length <= MAX_LASSO_VERTICES && minArea > 2) break; // square pixels
    vertices.splice(areas.indexOf(minArea), 1);
  }
  return vertices;
}

function isInPolygon(polygon, x, y) {
  let isInside = false;
  for (let i = 0, j = polygon.length - 1; i < polygon.length; j = i++) {
    const [a, b] = [polygon[i], polygon[j]];
    if (a.y > y !== b.y > y && x < a.x + ((y - a.y) / (b.y - a.y)) * (b.x - a.x)) isInside = !isInside;
  }
  return isInside;
}
