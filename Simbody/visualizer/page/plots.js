// The charts of the run that the time bar is in.
"use strict";

/** A chart starts with this many of its series drawn. */
const SERIES_AT_FIRST = PALETTE.length;

/** dygraphs would put a name into markup, so it gets none. The legend is the page's own. */
class Chart {
  /**
   * @param {string} title
   * @param {Cast} cast
   * @param {(x: number) => void} onClick
   * @param {(range: [number, number] | null) => void} onZoom
   */
  constructor(title, cast, onClick, onZoom) {
    const section = addElement(byId("plots"), "section");
    addElement(section, "h2", { textContent: title });
    const plot = addElement(section, "div", { className: "plot" });
    this.holder = addElement(plot, "div", {
      className: "graph",
      title: "Click to go there, drag to zoom, double-click to zoom out",
    });
    this.cursor = addElement(plot, "div", { className: "cursor" });
    const legend = addElement(section, "div", { className: "legend" });
    this.entries = [...cast.series.entries()]
      .filter(([, [chart]]) => chart === title)
      .map(([index, [, name]], k) => {
        const label = addElement(legend, "label");
        const box = addElement(label, "input", {
          type: "checkbox",
          checked: k < SERIES_AT_FIRST,
          onchange: () => this.redraw(),
        });
        const color = (box.style.accentColor = PALETTE[k % PALETTE.length]);
        addElement(label, "span", { textContent: name });
        return { index, box, color, output: addElement(label, "output") };
      });
    this.onClick = onClick;
    this.onZoom = onZoom;
    /** @type {{x: number, values: Float64Array}[]} */
    this.points = [];
    /** @type {InstanceType<typeof Dygraph> | null} */
    this.graph = null;
    this.x = 0;
  }

  redraw() {
    const shown = this.entries.filter(entry => entry.box.checked);
    const finite = (/** @type {number} */ value) => (Number.isFinite(value) ? value : NaN);
    const file = this.points.map(({ x, values }) => [
      x,
      ...shown.map(({ index }) => finite(values[index])),
    ]);
    const options = {
      labels: ["x", ...shown.map(({ index }) => String(index))],
      colors: shown.map(({ color }) => color),
    };
    if (this.graph) return this.graph.updateOptions({ ...options, file });

    const axis = {
      axisLabelFormatter: (/** @type {number | Date} */ value) => formatNumber(Number(value), 6),
    };
    this.graph = new Dygraph(this.holder, file, {
      ...options,
      legend: "never",
      strokeWidth: 1.5,
      highlightCircleSize: 0,
      axisLabelFontSize: 11,
      axisLineColor: "#aab3bd",
      gridLineColor: "#d5dbe2",
      yRangePad: 6,
      rightGap: 12,
      axes: {
        x: { ...axis, pixelsPerLabel: 80 },
        y: { ...axis, axisLabelWidth: 58, pixelsPerLabel: 24 },
      },
      clickCallback: (_, x) => this.onClick(x),
      zoomCallback: (from, to) => this.onZoom(this.graph?.isZoomed("x") ? [from, to] : null),
      drawCallback: () => this.#placeCursor(),
    });
  }

  /**
   * @param {number} x
   * @param {Float64Array} values
   */
  show(x, values) {
    this.x = x;
    this.#placeCursor();
    for (const { index, output } of this.entries) output.value = formatNumber(values[index]);
  }

  #placeCursor() {
    if (!this.graph) return;
    const [from, to] = this.graph.xAxisRange();
    this.cursor.hidden = this.x < from || this.x > to;
    this.cursor.style.left = `${this.graph.toDomXCoord(this.x)}px`;
  }
}

class Plots {
  /** @type {Chart[]} */
  charts = [];
  #castId = -1;
  /** @type {{x: number, values: Float64Array}[]} */
  #points = [];
  #first = -1;
  #nextDrawing = -Infinity;

  /**
   * @param {Recording} recording
   * @param {(index: number) => void} seek
   */
  constructor(recording, seek) {
    this.recording = recording;
    this.seek = seek;
  }

  /** Has the next show() read the frames again. */
  forget() {
    this.#first = -1;
  }

  /**
   * @param {number} index
   * @param {boolean} isGrowing The curves are then drawn just a few times a second.
   */
  show(index, isGrowing) {
    const { frames } = this.recording;
    const { first, last } = this.recording.runAround(index);
    const { cast, values } = frames[index];
    if (cast.id !== this.#castId) this.#recast(cast);
    const isStale =
      this.#points.length !== last - first + 1 &&
      (!isGrowing || performance.now() > this.#nextDrawing);
    if (first !== this.#first || isStale) {
      const start = performance.now();
      // Frames that share one time, as those of an assembly do, go by their numbers.
      const isStill = frames[first].time === frames[last].time && last > first;
      this.#points = frames
        .slice(first, last + 1)
        .map(frame => ({ x: isStill ? frame.serial : frame.time, values: frame.values }));
      this.#first = first;
      for (const chart of this.charts) {
        chart.points = this.#points;
        chart.redraw();
      }
      this.#nextDrawing = timeOfNext(start, 300);
    }
    const { x } = this.#points[Math.min(index - first, this.#points.length - 1)];
    for (const chart of this.charts) chart.show(x, values);
  }

  /** @param {Cast} cast */
  #recast(cast) {
    for (const chart of this.charts) chart.graph?.destroy();
    byId("plots").replaceChildren();
    const titles = [...new Set(cast.series.map(([chart]) => chart))];
    this.charts = titles.map(
      title =>
        new Chart(
          title,
          cast,
          x =>
            this.seek(
              this.#first + findLastWhere(0, this.#points.length - 1, i => this.#points[i].x <= x),
            ),
          dateWindow => this.charts.forEach(chart => chart.graph?.updateOptions({ dateWindow })),
        ),
    );
    this.#castId = cast.id;
    this.forget();
  }
}
