// The controls. Text from the data reaches the page only through textContent and title.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const cortex = new Cortex(data.cortex, 780, 640);
const view = { azimuth: 0, elevation: 0 };
const onsets = data.timeline.slice(0, data.timeline.length / 2);
const current = () => data.segments[byId("segment").selectedIndex];

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function colouring(layer, segment, frame) {
  const chosen = byId("mode").value, mode = layer[chosen] ? chosen : "map", all = numbersOf(layer[mode]);
  const values = mode === "activity" ? data.regions.map((_, region) => all[region * segment.frames + frame]) : all;
  const restrict = byId("restrict").checked && mode !== "probability" && layer.coloured.length > 0;
  const regions = restrict ? layer.coloured : data.regions.keys(), high = mode === "probability" ? 1 : largestOf(all);
  const low = restrict && mode === "map" ? Math.min(...regions.map(region => all[region])) : (mode === "probability" ? 0.1 : 0.25) * high;
  const colours = [], top = data.heat.length - 1;
  for (const region of regions)
    if (values[region] >= low && high > 0)
      colours[region] = data.heat[high > low ? Math.min(top, Math.round((top * (values[region] - low)) / (high - low))) : top];
  const units = { map: `${layer.units} (strength)`, activity: `${layer.units} (magnitude)`, probability: "probability" }[mode];
  return { colours, low, high, units };
}

const brief = value => (value !== 0 && (value < 0.01 || value >= 1e4) ? value.toExponential(2) : String(+value.toPrecision(3)));

function draw() {
  const segment = current(), frame = +byId("time").value;
  panels.forEach((panel, index) => {
    const layer = segment.layers[index];
    panel.figure.hidden = !layer;
    if (!layer) return;
    const { colours, low, high, units } = colouring(layer, segment, frame);
    cortex.paint(panel.canvas, colours, layer.peakVertex);
    panel.title.textContent = layer.method + (index > 0 ? ", for comparison" : "");
    panel.low.textContent = brief(low);
    panel.high.textContent = `${brief(high)} ${units}`;
    panel.finding.textContent = layer.finding;
  });
  byId("now").textContent = `${(segment.start + frame * segment.step).toFixed(segment.step < 1e-3 ? 4 : 3)} s`;
  segment.signals.forEach((signal, index) => {
    drawTraces(plots[index].traces, data.maps[index], numbersOf(signal), segment, frame);
    drawScalp(plots[index].scalp, data.maps[index], numbersOf(signal), segment.frames, frame);
  });
}

function turn(change = {}) {
  cortex.look(Object.assign(view, change, { side: byId("side").value, inflate: +byId("inflate").value }));
  draw();
}

// A peak on the wall between the hemispheres is seen with the other one taken away.
function facePeak() {
  const vertex = current().layers[0].peakVertex, [x, y, z] = cortex.centre.map((c, k) => cortex.white[3 * vertex + k] - c);
  const isMedial = Math.abs(x) < 20 && Math.hypot(y / 75, z / 50) < 0.9;
  byId("side").value = !isMedial ? "both" : x < 0 ? "left" : "right";
  turn(isMedial ? { azimuth: x < 0 ? 0 : Math.PI, elevation: 0 } : { azimuth: Math.atan2(y, x), elevation: 0.7 * Math.atan2(z, Math.hypot(x, y)) });
}

function choose() {
  const segment = current();
  Object.assign(byId("time"), { max: segment.frames - 1, value: segment.peakFrame });
  byId("clock").hidden = byId("signals").hidden = segment.frames === 0;
  for (const option of byId("mode").options) option.disabled = !segment.layers[0][option.value];
  if (byId("mode").selectedOptions[0].disabled) byId("mode").value = "map";
  byId("timeline").hidden = onsets.length === 0;
  if (onsets.length > 0) drawTimeline(byId("timeline"), onsets, data.timeline.slice(onsets.length), segment.frames > 0 ? segment.start : undefined);
  facePeak();
}

function seek(frame) {
  byId("time").value = frame;
  byId("mode").value = "activity";
  draw();
}

function onDrag(element, action) {
  element.onpointerdown = event => { element.setPointerCapture(event.pointerId); action(event); };
  element.addEventListener("pointermove", event => event.buttons && action(event));
}

const panels = data.segments[0].layers.map(() => {
  const figure = add(byId("panels"), "figure"), title = add(figure, "h3");
  const canvas = add(figure, "canvas", { width: cortex.width, height: cortex.height, role: "img", ariaLabel: "The estimate on the cortex" });
  const scale = add(figure, "p", { className: "scale" }), low = add(scale, "output");
  add(scale, "span").style.background = `linear-gradient(to right,${data.heat.map(colour => `rgb(${colour})`)})`;
  onDrag(canvas, ({ movementX, movementY }) =>
    turn({ azimuth: view.azimuth - movementX / 120, elevation: Math.max(-1.57, Math.min(1.57, view.elevation + movementY / 120)) }));
  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map(place => Math.floor((place * canvas.width) / canvas.clientWidth));
    canvas.title = data.regions[cortex.region[cortex.vertexAt[y * canvas.width + x]]] ?? "";
  });
  return { figure, title, canvas, low, high: add(scale, "output"), finding: add(figure, "figcaption") };
});

const plots = data.maps.map(map => {
  const row = add(byId("signals"), "div", { className: "signals" });
  const plot = (className, width, ariaLabel) => add(row, "canvas", { className, width, height: 380, role: "img", ariaLabel });
  const traces = plot("traces", 1660, `${map.title} traces`);
  onDrag(traces, event => seek(Math.round(shareAt(traces, event) * (current().frames - 1))));
  return { traces, scalp: plot("scalp", 420, `${map.title} on the scalp`) };
});

for (const segment of data.segments) add(byId("segment"), "option", { textContent: segment.title });
for (const [textContent, azimuth, elevation] of [["left", 2, 0], ["right", 0, 0], ["front", 1, 0], ["back", 3, 0], ["above", 3, 1], ["below", 1, -1]])
  add(byId("views"), "button", { textContent, onclick: () => turn({ azimuth: (azimuth * Math.PI) / 2, elevation: elevation * 1.57 }) });
if (cortex.outline.includes(1)) byId("hint").textContent += " The blue line is the resection.";
if (cortex.contacts.length > 0) {
  byId("hint").textContent += " Blue dots are contacts, seen through the folded cortex.";
  byId("inflate").value = 0;
}
byId("segment").onchange = choose;
byId("mode").onchange = byId("restrict").onchange = draw;
byId("side").onchange = byId("inflate").oninput = () => turn();
byId("time").oninput = () => seek(byId("time").value);
byId("timeline").onclick = event => {
  const time = onsets[0] + shareAt(event.target, event) * (onsets.at(-1) - onsets[0]);
  const distances = data.segments.map(segment => (segment.frames > 0 ? Math.abs(segment.start - time) : Infinity));
  byId("segment").selectedIndex = distances.indexOf(Math.min(...distances));
  choose();
};
let player = 0;
byId("play").onclick = () => {
  player = player ? clearInterval(player) : setInterval(() => current().frames && seek((+byId("time").value + 1) % current().frames), 60);
  byId("play").textContent = player ? "Pause" : "Play";
};
choose();
