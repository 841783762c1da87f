// Which frame is shown: the time bar, its marks, and playing.
"use strict";

const SPEEDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 100];

class Timeline {
  index = 0;
  /** In a live view it stays at the newest frame, until the user goes back. */
  isFollowing = false;
  #isPlaying = false;
  #bar = /** @type {HTMLInputElement} */ (byId("time-bar"));
  #speed = /** @type {HTMLSelectElement} */ (byId("speed"));
  #marks = /** @type {HTMLCanvasElement} */ (byId("marks"));
  #request = 0;

  /**
   * @param {Recording} recording
   * @param {() => void} onMove
   */
  constructor(recording, onMove) {
    this.recording = recording;
    this.onMove = onMove;
    this.#offerSpeeds();
    this.#bar.addEventListener("input", () => this.seek(this.#bar.valueAsNumber));
    byId("play").addEventListener("click", () => this.toggle());
    byId("back").addEventListener("click", () => this.seek(this.index - 1));
    byId("forward").addEventListener("click", () => this.seek(this.index + 1));
    this.#marks.addEventListener("pointermove", event => {
      const near = this.#marksNear(event);
      const lines = near
        .slice(0, 8)
        .map(mark => `t = ${formatNumber(mark.time, 7)}: ${mark.label}`);
      this.#marks.title = [
        ...lines,
        ...(near.length > 8 ? [`and ${near.length - 8} more`] : []),
      ].join("\n");
      this.#marks.style.cursor = near.length > 0 ? "pointer" : "";
    });
    this.#marks.addEventListener("click", event => {
      const [mark] = this.#marksNear(event);
      if (mark) this.seek(Math.ceil(mark.place));
    });
    new ResizeObserver(() => this.#drawMarks()).observe(this.#marks);
  }

  get #last() {
    return this.recording.frames.length - 1;
  }

  /** For a recording that has changed. */
  refresh(index = this.index) {
    this.#bar.max = String(this.#last);
    this.#drawMarks();
    this.#moveTo(this.isFollowing ? this.#last : index);
  }

  /** @param {number} index */
  seek(index) {
    this.#pause();
    this.isFollowing = this.recording.latest.isLive && index >= this.#last;
    this.#moveTo(index);
  }

  toggle() {
    if (this.#isPlaying || this.isFollowing) {
      this.#pause();
      this.isFollowing = false;
      return this.#moveTo(this.index);
    }
    if (this.#last < 0) return;
    this.#isPlaying = true;
    this.#moveTo(this.index === this.#last && !this.recording.latest.isLive ? 0 : this.index);
    let clock = this.recording.frames[this.index].clock;
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      clock += (Number(this.#speed.value) * Math.min(now - before, 250)) / 1000;
      before = now;
      const index = findLastWhere(0, this.#last, i => this.recording.frames[i].clock <= clock);
      if (index === this.#last) return this.seek(index);
      if (index !== this.index) this.#moveTo(index);
      this.#request = requestAnimationFrame(tick);
    };
    tick();
  }

  #pause() {
    this.#isPlaying = false;
    cancelAnimationFrame(this.#request);
  }

  /** @param {number} index */
  #moveTo(index) {
    byId("play").textContent = this.#isPlaying || this.isFollowing ? "Pause" : "Play";
    if (this.#last < 0) return;
    this.index = Math.min(Math.max(index, 0), this.#last);
    this.#bar.valueAsNumber = this.index;
    const time = `t = ${formatNumber(this.recording.frames[this.index].time, 6)}`;
    this.#bar.setAttribute("aria-valuetext", time);
    byId("clock").textContent = `${time} \u00b7 frame ${this.index + 1} of ${this.#last + 1}`;
    this.onMove();
  }

  /** A run of a millisecond, or of a year, starts at a speed at which it can be watched. */
  #offerSpeeds() {
    const { frames, latest } = this.recording;
    let usual = latest.settings.realTimeScale;
    const seconds = (frames.at(-1)?.clock ?? 0) / usual;
    const betweenFrames = seconds / (frames.length - 1);
    const wanted = seconds < 0.5 ? seconds / 10 : betweenFrames > 0.5 ? 10 * betweenFrames : 1;
    if (!latest.isLive && seconds > 0) usual *= 10 ** Math.round(Math.log10(wanted));
    for (const speed of SPEEDS) {
      this.#speed.add(
        new Option(
          `${formatNumber(speed * usual, 3)}\u00d7`,
          String(speed * usual),
          false,
          speed === 1,
        ),
      );
    }
  }

  /** @param {Mark} mark */
  #xOf(mark) {
    return 1 + ((this.#marks.clientWidth - 2) * mark.place) / Math.max(this.#last, 1);
  }

  /** @param {MouseEvent} event */
  #marksNear(event) {
    return this.recording.marks.filter(mark => Math.abs(this.#xOf(mark) - event.offsetX) <= 3);
  }

  #drawMarks() {
    const canvas = this.#marks;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const context = canvas.getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    const scale = (width - 2) / Math.max(this.#last, 1);
    // A handler that runs on a schedule must not bury what happens by itself.
    for (const isScheduled of [true, false]) {
      const own = this.recording.marks.filter(
        mark => mark.label.startsWith("Scheduled") === isScheduled,
      );
      context.fillStyle = isScheduled ? "#aab3bd" : PALETTE[1];
      for (const x of new Set(own.map(mark => Math.round(mark.place * scale))))
        context.fillRect(x, isScheduled ? height / 2 : 0, 2, height);
    }
  }
}
