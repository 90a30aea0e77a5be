// Render marks to a canvas or a PNG. A mark is a `text`, a `box`, a circle (`centre`) or a line (`from`, `to`).

const HALO_OPACITY = 0.8;
const PNG_PIXEL_RATIO = 3; // print resolution

function drawMarks(context, marks, theme, pixelRatio) {
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  const haloColour = formatColour(theme.background);
  let font = null;
  for (const mark of marks) {
    if (mark.text !== undefined) {
      if (mark.font !== font) context.font = formatFont((font = mark.font), theme);
      Object.assign(context, { strokeStyle: haloColour, lineWidth: mark.halo, globalAlpha: HALO_OPACITY });
      if (mark.halo) context.strokeText(mark.text, mark.x, mark.y);
      Object.assign(context, { fillStyle: formatColour(mark.fill), globalAlpha: 1 });
      context.fillText(mark.text, mark.x, mark.y);
      continue;
    }
    context.beginPath();
    if (mark.box) context.roundRect(mark.box.x, mark.box.y, mark.box.width, mark.box.height, mark.radius ?? 0);
    if (mark.centre) context.arc(mark.centre.x, mark.centre.y, mark.radius, 0, 2 * Math.PI);
    if (mark.from) context.moveTo(mark.from.x, mark.from.y), context.lineTo(mark.to.x, mark.to.y);
    Object.assign(context, { globalAlpha: mark.opacity ?? 1, lineWidth: mark.width ?? 1 });
    if (mark.fill) (context.fillStyle = formatColour(mark.fill)), context.fill();
    if (mark.stroke) (context.strokeStyle = formatColour(mark.stroke)), context.stroke();
  }
}

function renderPng(scene, marks) {
  const canvas = new OffscreenCanvas(1, 1);
  drawPoints(canvas, scene, PNG_PIXEL_RATIO);
  drawMarks(canvas.getContext("2d"), marks, scene.theme, PNG_PIXEL_RATIO);
  return canvas.convertToBlob();
}
