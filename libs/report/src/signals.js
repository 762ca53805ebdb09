// Traces, scalp maps and the timeline.

const plotLeft = 170, plotRight = 50;

function cleared(canvas) {
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  return Object.assign(context, { font: "24px system-ui, sans-serif", fillStyle: "#5a6475", lineWidth: 1.3 });
}

function stroke(context, colour, points) {
  context.strokeStyle = colour;
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

const plotX = (canvas, share) => plotLeft + (canvas.width - plotLeft - plotRight) * share;

function shareAt(canvas, event) {
  const x = (event.offsetX * canvas.width) / canvas.clientWidth;
  return Math.min(1, Math.max(0, (x - plotLeft) / (canvas.width - plotLeft - plotRight)));
}

function labelTimes(context, first, last) {
  const decade = 10 ** Math.floor(Math.log10((last - first) / 4)), spans = (last - first) / decade;
  const step = decade * (spans > 20 ? 5 : spans > 8 ? 2 : 1);
  context.textAlign = "center";
  for (let tick = Math.ceil(first / step - 1e-6); tick * step <= last + 1e-9; tick++)
    context.fillText(`${+(tick * step).toPrecision(9)} s`, plotX(context.canvas, (tick * step - first) / (last - first)), context.canvas.height - 6);
}

function drawTraces(canvas, map, values, segment, frame) {
  const context = cleared(canvas), largest = largestOf(values) || 1, { frames } = segment;
  const middle = canvas.height / 2 - 12, reach = middle - 16, x = t => plotX(canvas, t / Math.max(1, frames - 1));
  for (let first = 0; first < values.length; first += frames)
    stroke(context, "#27436b66", Array.from(values.subarray(first, first + frames), (v, t) => [x(t), middle - (reach * v) / largest]));
  context.lineWidth = 3;
  stroke(context, "#d9331a", [[x(frame), middle - reach], [x(frame), middle + reach]]);
  context.textAlign = "right";
  for (const side of [-1, 0, 1])
    context.fillText(`${+(side * largest).toPrecision(3)} ${map.unit}`, plotLeft - 12, middle + 8 - side * reach);
  labelTimes(context, segment.start, segment.start + Math.max(1, frames - 1) * segment.step);
}

// The colours span what the traces do, so that a map grows and fades as it is played.
function drawScalp(canvas, map, values, frames, frame) {
  const context = cleared(canvas), weights = numbersOf(map.toGrid), places = numbersOf(map.places), { side } = map;
  const sensors = places.length / 2, largest = largestOf(values) || 1, grid = new ImageData(side, side);
  for (let cell = 0; cell < side * side; cell++) {
    let share = 0;
    for (let row = 0; row < sensors; row++) {
      const value = values[row * frames + frame];
      share += (weights[cell * sensors + row] * (map.rectified ? Math.abs(value) : value)) / largest;
    }
    const end = share > 0 ? [191, 26, 38] : [33, 89, 173];
    grid.data.set([...end.map(part => 255 + Math.min(1, Math.abs(share)) * (part - 255)), 255], 4 * cell);
  }
  const tile = Object.assign(document.createElement("canvas"), { width: side, height: side });
  tile.getContext("2d").putImageData(grid, 0, 0);
  const radius = 150, cx = canvas.width / 2, cy = radius + 26, half = (radius * side) / (side - 1);
  const disc = new Path2D();
  disc.arc(cx, cy, radius, 0, 7);
  context.save();
  context.clip(disc);
  context.drawImage(tile, cx - half, cy - half, 2 * half, 2 * half);
  context.restore();
  context.lineWidth = 2.5;
  stroke(context, "#1c2330", [[cx - 18, cy - radius + 1], [cx, cy - radius - 20], [cx + 18, cy - radius + 1]]);
  context.stroke(disc);
  for (let i = 0; i < places.length; i += 2) context.fillRect(cx + radius * places[i] - 2, cy - radius * places[i + 1] - 2, 4, 4);
  context.textAlign = "center";
  context.fillText(map.title, cx, canvas.height - 6);
  context.fillText("L", cx - radius - 20, cy + 8);
  context.fillText("R", cx + radius + 20, cy + 8);
}

function drawTimeline(canvas, onsets, strengths, marked) {
  const context = cleared(canvas), [first, last] = [onsets[0], onsets.at(-1)], foot = canvas.height - 36;
  const x = time => plotX(canvas, (time - first) / (last - first)), largest = largestOf(strengths) || 1;
  context.lineWidth = Math.min(12, Math.max(2, 1200 / onsets.length));
  onsets.forEach((time, i) => stroke(context, "#8fa3bf", [[x(time), foot], [x(time), foot - ((foot - 8) * strengths[i]) / largest]]));
  context.lineWidth = 3;
  if (marked !== undefined) stroke(context, "#d9331a", [[x(marked), 0], [x(marked), foot]]);
  context.textAlign = "right";
  context.fillText("Strength", plotLeft - 20, foot / 2);
  labelTimes(context, first, last);
}
