// The map's colours, and the strokes that all its layers share. Everything here is in pixels.

export const INK = {
  night: "#0d1117",
  land: "#131a22",
  border: "#1f2a37",
  road: "#39485c",
  highway: "#34352f",
  ruts: "#7f7559",
  faint: "#7187a1",
  text: "#dfe6ee",
  accent: "#f0b95b",
  pointFloor: "#182331",
  pointRoom: "#1e2c3d",
  pointWall: "#364c68",
  floor: "#cdbb98",
  wall: "#4d3e33",
  thing: "#4a3a2c",
  wrong: "#ff6f61",
  right: "#4fc98a",
  lit: "#7df3ff",
};

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * @param {Pen} pen
 * @param {Point} centre
 * @param {number} radius
 */
export function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Strokes the path in hand.
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} width
 * @param {number[]} dashes
 */
export function stroke(pen, colour, width, dashes = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dashes);
  pen.stroke();
  pen.setLineDash([]);
}

/**
 * @param {Pen} pen
 * @param {string} colour
 */
export function fill(pen, colour) {
  pen.fillStyle = colour;
  pen.fill();
}

/**
 * @param {Pen} pen
 * @param {Point[]} points
 */
export function polyline(pen, points) {
  pen.beginPath();
  points.forEach(([x, y]) => pen.lineTo(x, y));
}

/**
 * @param {Pen} pen
 * @param {number} size
 * @param {number} weight
 */
export function setFont(pen, size, weight = 500) {
  pen.font = `${weight} ${size}px Inter, system-ui, "Segoe UI", sans-serif`;
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {Point} at
 * @param {{ colour?: string, size?: number, weight?: number, align?: CanvasTextAlign }} style
 */
export function write(pen, text, [x, y], { colour = INK.text, size = 11, weight = 500, align = "left" } = {}) {
  setFont(pen, size, weight);
  Object.assign(pen, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

/**
 * Text with a dark rim, which can be read on anything.
 * @param {Pen} pen
 * @param {string} text
 * @param {Point} at
 * @param {Parameters<typeof write>[3]} style
 */
export function writeBoldly(pen, text, at, { size = 11, weight = 650, align = "left", colour = INK.text } = {}) {
  setFont(pen, size, weight);
  Object.assign(pen, { strokeStyle: `${INK.night}e0`, lineWidth: 4, textAlign: align, textBaseline: "middle" });
  pen.strokeText(text, ...at);
  write(pen, text, at, { size, weight, align, colour });
}

/**
 * A line drawing on a grid of 24.
 * @param {Pen} pen
 * @param {Path2D} drawing
 * @param {Point} centre
 * @param {number} size
 * @param {string} colour
 */
export function sketch(pen, drawing, [x, y], size, colour, width = 1.9) {
  pen.save();
  pen.translate(x - size / 2, y - size / 2);
  pen.scale(size / 24, size / 24);
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.stroke(drawing);
  pen.restore();
}

/** How many pixels apart two plain tags with the same text keep. */
const ECHO_RANGE = 220;

/** Tags that keep out of each other's way: one that finds no room is left out. */
export class Tags {
  /** @type {[number, number, number, number][]} */
  #taken = [];
  /** What only a tag with a heading may cover. @type {[number, number, number, number][]} */
  #avoided = [];
  /** @type {[string, number, number][]} */
  #said = [];

  /**
   * @param {Pen} pen
   * @param {string[]} lines
   * @param {Point} at
   * @param {number} clearance how far from `at` it keeps
   * @param {string} [colour] makes the first line a heading
   */
  add(pen, lines, [x, y], clearance, colour) {
    const isEcho = this.#said.some(
      ([text, ...at]) => text === lines[0] && Math.hypot(at[0] - x, at[1] - y) < ECHO_RANGE,
    );
    if (!lines.length || (isEcho && !colour)) return;
    const [size, margin] = colour ? [11, 6] : [10, 3];
    setFont(pen, size, colour ? 600 : 400);
    const [width, height] = [
      Math.max(...lines.map((line) => pen.measureText(line).width)) + 2 * margin + 2,
      lines.length * 13 + margin,
    ];
    /** @type {Point[]} */
    const corners = [
      [x - width / 2, y - clearance - height],
      [x - width / 2, y + clearance],
      [x + clearance, y - height / 2],
      [x - clearance - width, y - height / 2],
    ];
    const barred = colour ? this.#taken : [...this.#taken, ...this.#avoided];
    const corner = corners.find(
      ([left, top]) =>
        !barred.some(([l, t, w, h]) => left < l + w && l < left + width && top < t + h && t < top + height),
    );
    if (!corner) return;
    this.#said.push([lines[0], x, y]);
    this.#taken.push([corner[0] - 1, corner[1] - 1, width + 2, height + 2]);
    pen.beginPath();
    pen.roundRect(corner[0], corner[1], width, height, 5);
    fill(pen, colour ? "#0d1117e6" : "#0d1117b8");
    lines.forEach((line, nth) => {
      const style = nth || !colour ? { colour: "#c9d3de", weight: 400 } : { colour, weight: 600 };
      write(pen, line, [corner[0] + width / 2, corner[1] + 7 + margin / 2 + nth * 13], {
        ...style,
        size,
        align: "center",
      });
    });
  }

  /**
   * Writes a name that tags then keep off.
   * @type {typeof write}
   */
  name(pen, text, at, style = {}) {
    writeBoldly(pen, text, at, style);
    const { width } = pen.measureText(text);
    this.#taken.push([at[0] - (style.align === "center" ? width / 2 : 0), at[1] - 7, width, 14]);
  }

  /** @param {[number, number, number, number]} box its left, top, width and height */
  keepOff(box) {
    this.#avoided.push(box);
  }

  /**
   * Keeps tags off a figure.
   * @param {Point} at
   * @param {number} radius
   */
  spare([x, y], radius) {
    this.#taken.push([x - radius, y - radius, 2 * radius, 2 * radius]);
  }
}
