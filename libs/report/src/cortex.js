// The cortex is drawn in software, so that the page works without WebGL, as over a remote desktop.

function bytesOf(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function numbersOf(packed) {
  if (!packed.values) {
    const bytes = bytesOf(packed.base64);
    packed.values = new Float32Array(packed.bits === 8 ? bytes : new Int16Array(bytes.buffer)).map(x => x * packed.step);
  }
  return packed.values;
}

const largestOf = values => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

class Cortex {
  constructor(source, width, height) {
    Object.assign(this, { width, height, leftTriangles: source.leftTriangles, outline: bytesOf(source.outline) });
    for (const key of ["white", "inflated", "grey", "contacts"]) this[key] = numbersOf(source[key]);
    for (const key of ["triangles", "region"]) this[key] = new Int32Array(bytesOf(source[key]).buffer);
    const along = axis => this.white.filter((_, i) => i % 3 === axis);
    const ends = [0, 1, 2].map(axis => [Math.min, Math.max].map(pick => along(axis).reduce((a, b) => pick(a, b))));
    this.centre = ends.map(([low, high]) => (low + high) / 2);
    this.scale = (0.95 * height) / Math.max(...ends.map(([low, high]) => high - low));
    // For each pixel: the nearest vertex, how deep it lies, and how brightly it is lit.
    this.vertexAt = new Int32Array(width * height);
    this.depthAt = new Float32Array(width * height);
    this.lightAt = new Float32Array(width * height);
  }

  // To pixels: x to the right, y down, z towards the eye. Azimuth 0 looks from the right ear.
  project(points, { azimuth, elevation }) {
    const [ca, sa, ce, se] = [Math.cos(azimuth), Math.sin(azimuth), Math.cos(elevation), Math.sin(elevation)];
    const out = new Float32Array(points.length), [cx, cy, cz] = this.centre;
    for (let i = 0; i < points.length; i += 3) {
      const x = points[i] - cx, y = points[i + 1] - cy, z = points[i + 2] - cz, towards = x * ca + y * sa;
      out[i] = this.width / 2 + this.scale * (y * ca - x * sa);
      out[i + 1] = this.height / 2 - this.scale * (z * ce - towards * se);
      out[i + 2] = this.scale * (towards * ce + z * se);
    }
    return out;
  }

  facing() {
    const p = this.projected, t = this.triangles, normals = new Float32Array(p.length);
    for (let i = 0; i < t.length; i += 3) {
      const a = 3 * t[i], b = 3 * t[i + 1], c = 3 * t[i + 2];
      for (let k = 0; k < 3; k++) {
        const u = (k + 1) % 3, v = (k + 2) % 3;
        const part = (p[b + v] - p[a + v]) * (p[c + u] - p[a + u]) - (p[b + u] - p[a + u]) * (p[c + v] - p[a + v]);
        normals[a + k] += part; normals[b + k] += part; normals[c + k] += part;
      }
    }
    return this.grey.map((_, v) => normals[3 * v + 2] / (Math.hypot(normals[3 * v], normals[3 * v + 1], normals[3 * v + 2]) || 1));
  }

  look(view) {
    const p = (this.projected = this.project(this.white.map((x, i) => x + view.inflate * (this.inflated[i] - x)), view));
    const { width, height, triangles, vertexAt, depthAt, lightAt } = this, facing = this.facing();
    const onSide = x => view.side === "both" || x < this.centre[0] === (view.side === "left");
    this.dots = this.project(this.contacts.filter((_, i) => onSide(this.contacts[i - (i % 3)])), view);
    vertexAt.fill(-1);
    depthAt.fill(-Infinity);
    const end = view.side === "left" ? 3 * this.leftTriangles : triangles.length;
    for (let i = view.side === "right" ? 3 * this.leftTriangles : 0; i < end; i += 3) {
      const a = triangles[i], b = triangles[i + 1], c = triangles[i + 2];
      const ax = p[3 * a], ay = p[3 * a + 1], bx = p[3 * b], by = p[3 * b + 1], cx = p[3 * c], cy = p[3 * c + 1];
      const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
      if (area === 0) continue;
      const right = Math.min(width - 1, Math.max(ax, bx, cx)), bottom = Math.min(height - 1, Math.max(ay, by, cy));
      for (let y = Math.max(0, Math.ceil(Math.min(ay, by, cy))); y <= bottom; y++)
        for (let x = Math.max(0, Math.ceil(Math.min(ax, bx, cx))); x <= right; x++) {
          const u = ((bx - x) * (cy - y) - (by - y) * (cx - x)) / area;
          const v = ((cx - x) * (ay - y) - (cy - y) * (ax - x)) / area, w = 1 - u - v;
          const depth = u * p[3 * a + 2] + v * p[3 * b + 2] + w * p[3 * c + 2], at = y * width + x;
          if (Math.min(u, v, w) < -1e-6 || depth <= depthAt[at]) continue;
          depthAt[at] = depth;
          vertexAt[at] = u >= v && u >= w ? a : v >= w ? b : c;
          lightAt[at] = 0.4 + 0.6 * Math.abs(u * facing[a] + v * facing[b] + w * facing[c]);
        }
    }
  }

  // `colours` has red, green and blue for each region that is coloured.
  paint(canvas, colours, peakVertex) {
    const context = canvas.getContext("2d"), image = context.createImageData(this.width, this.height);
    const ofVertex = new Uint8Array(3 * this.region.length), pixels = image.data.fill(255), mark = [0, 115, 217];
    this.region.forEach((region, v) => {
      const colour = this.outline[v] ? mark : colours[region];
      for (let k = 0; k < 3; k++) ofVertex[3 * v + k] = colour ? colour[k] : 255 * this.grey[v];
    });
    this.vertexAt.forEach((v, at) => {
      if (v >= 0) for (let k = 0; k < 3; k++) pixels[4 * at + k] = ofVertex[3 * v + k] * this.lightAt[at];
    });
    context.putImageData(image, 0, 0);
    const circle = (x, y, radius) => { context.beginPath(); context.arc(x, y, radius, 0, 7); };
    Object.assign(context, { fillStyle: `rgb(${mark})`, strokeStyle: "white", lineWidth: 1.5 });
    for (let i = 0; i < this.dots.length; i += 3) { circle(this.dots[i], this.dots[i + 1], 5); context.fill(); context.stroke(); }
    const [x, y, depth] = this.projected.subarray(3 * peakVertex), at = Math.round(y) * this.width + Math.round(x);
    Object.assign(context, { strokeStyle: "#111", lineWidth: 2.5 });
    context.setLineDash(Math.abs(this.depthAt[at] - depth) < 4 * this.scale ? [] : [3, 5]);
    circle(x, y, 11);
    context.stroke();
    context.setLineDash([]);
  }
}
