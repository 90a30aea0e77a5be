// Translate mouse, touch and keyboard events into calls on a WordMap.

const DRAG_THRESHOLD = 5; // pixels
const REPEAT_GAP_MS = 250; // wheel or key events that are closer than this are one action

function bindGestures(map, canvas) {
  const pointers = new Map();
  let isDragging = false;
  let lasso = null;
  const getPosition = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const getPinchDistance = () => {
    const [a, b] = pointers.values();
    return Math.hypot(a.x - b.x, a.y - b.y) || 1;
  };

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, getPosition(event));
    isDragging = pointers.size > 1;
    lasso = map.onLasso && (map.isLassoMode || event.shiftKey) ? [getPosition(event)] : null;
  };
  canvas.onpointermove = (event) => {
    const [position, previous] = [getPosition(event), pointers.get(event.pointerId)];
    map.updateHover(previous ? null : position);
    if (!previous) return;
    const previousPinch = pointers.size === 2 && getPinchDistance();
    const [dx, dy] = [position.x - previous.x, position.y - previous.y];
    if (!isDragging && Math.hypot(dx, dy) < DRAG_THRESHOLD) return;
    isDragging = true;
    map.onGestureStart?.();
    pointers.set(event.pointerId, position);
    if (previousPinch) map.zoomAt(position, getPinchDistance() / previousPinch);
    else if (lasso) map.setLasso((lasso = [...lasso, position]));
    else if (map.is3d && !event.altKey) map.camera.rotate(dx, dy);
    else map.pan(dx, dy);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (lasso) map.finishLasso(lasso);
    else if (isDragging && !pointers.size) map.commitCamera();
    if (!isDragging && event.type === "pointerup") map.handleClick(getPosition(event));
    lasso = null;
  };
  canvas.onpointerleave = () => map.updateHover(null);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // a touchpad pinch sets ctrlKey
    map.zoomAt(getPosition(event), Math.exp(-clamp(pixels, -400, 400) / 400));
    map.updateHover(null);
    map.commitCamera(REPEAT_GAP_MS);
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const offset = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(offset || factor)) return;
    event.preventDefault();
    if (offset) map.pan(...offset);
    else map.zoomAt(null, factor);
    map.commitCamera(REPEAT_GAP_MS);
  };
}
