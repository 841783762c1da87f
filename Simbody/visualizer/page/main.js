// Joins the parts of the page.
"use strict";

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

class Replay {
  /** @type {Stage | null} */
  #stage = null;
  /** @type {LiveLink | null} */
  #link = null;
  #nextSurvey = -Infinity;
  #shownNotices = "";

  /** @param {Excerpt} whole */
  constructor(whole) {
    this.recording = new Recording(whole);
    this.timeline = new Timeline(this.recording, () => this.#showFrame());
    this.plots = new Plots(this.recording, index => this.timeline.seek(index));
    this.timeline.isFollowing = whole.isLive;
    if (whole.isLive) this.#link = new LiveLink(this.recording, excerpt => this.#update(excerpt));
    byId("export").addEventListener("click", () => this.#exportCsv());
    addEventListener("keydown", event => this.#pressKey(event));
    this.#refresh(0);
  }

  /** @param {Excerpt | null} excerpt */
  #update(excerpt) {
    const { recording, timeline } = this;
    const serial = recording.frames[timeline.index]?.serial ?? 0;
    if (excerpt) {
      recording.absorb(excerpt);
      if (excerpt.isWhole) this.plots.forget();
    } else {
      recording.latest.isLive = timeline.isFollowing = false;
      this.#nextSurvey = -Infinity;
    }
    this.#refresh(recording.indexOfSerial(serial));
  }

  /** @param {number} index */
  #refresh(index) {
    const { frames, latest } = this.recording;
    document.title = byId("title").textContent = latest.settings.title;
    byId("summary").textContent = [
      ...(latest.isLive ? ["live"] : []),
      counted(latest.reportedCount, "frame"),
      ...(latest.eventCount > 0 ? [counted(latest.eventCount, "event")] : []),
    ].join(" \u00b7 ");
    this.#showNotices();

    const hasScene =
      this.#stage !== null ||
      frames.some(
        ({ cast, fixed, moving }) =>
          cast.bodies.length > 1 ||
          cast.corners.length > 0 ||
          fixed.numbers.length + moving.numbers.length > 0,
      );
    const hasControls = byId("controls").childElementCount > 0;
    byId("stage").hidden = !hasScene && !hasControls;
    byId("hint").hidden = !hasScene;
    document.body.classList.toggle("plots-only", !hasScene);
    if (hasScene && performance.now() > this.#nextSurvey) {
      const start = performance.now();
      (this.#stage ??= new Stage()).survey(this.recording);
      this.#nextSurvey = timeOfNext(start, 1000);
    }
    this.timeline.refresh(index);
  }

  #showNotices() {
    const { frames, marks, latest } = this.recording;
    const notes = [...latest.notes];
    if (frames.length === 0)
      notes.push(
        "The program has reported no frames. Call recordReplay, or add a Visualizer::Reporter.",
      );
    if (frames.length === 1 && latest.hasEnded)
      notes.push(
        "There is just one frame. For more, shorten the interval, which is in the model's time.",
      );
    if (!latest.hasEnded && !this.#link)
      notes.push("The program was still running when it wrote this page.");
    if (latest.stride > 1) {
      notes.push(
        `Thinned to fit ${formatNumber(latest.sizeLimit / 1e6)} MB: 1 frame in ${latest.stride.toLocaleString("en")} is shown.` +
          (marks.length === latest.eventCount ? " Every event is marked." : ""),
      );
    }
    if (marks.length < latest.eventCount)
      notes.push(
        `The most frequent events are thinned: ${counted(marks.length, "mark")} are left.`,
      );
    if (this.#link?.hasEnded)
      notes.push("The program has ended. The page that it wrote has the whole run.");
    const notices = JSON.stringify([notes, latest.failure]);
    if (notices === this.#shownNotices) return;
    this.#shownNotices = notices;
    byId("notices").replaceChildren();
    if (latest.failure)
      addElement(byId("notices"), "p", {
        className: "failure",
        textContent: `The run ended with an error. ${latest.failure}`,
      });
    for (const note of notes) addElement(byId("notices"), "p", { textContent: note });
  }

  #showFrame() {
    const { index } = this.timeline;
    this.#stage?.show(this.recording.frames[index]);
    this.plots.show(index, this.recording.latest.isLive);
  }

  /** @param {KeyboardEvent} event */
  #pressKey(event) {
    // A control that has the focus keeps the keys that work it.
    const isOnControl =
      event.target instanceof Element && event.target.matches("input, select, button");
    if (isOnControl && /^( |Enter|Arrow.*|Home|End|Page.*)$/.test(event.key)) return;
    const isBrowsers = event.ctrlKey || event.altKey || event.metaKey || /^F\d/.test(event.key);
    if (this.#link?.sendKey(event)) {
      if (!isBrowsers) event.preventDefault();
      return;
    }
    if (isBrowsers) return;
    if (event.key === " ") this.timeline.toggle();
    else if (event.key === "ArrowLeft") this.timeline.seek(this.timeline.index - 1);
    else if (event.key === "ArrowRight") this.timeline.seek(this.timeline.index + 1);
    else return;
    event.preventDefault();
  }

  #exportCsv() {
    const href = URL.createObjectURL(new Blob([this.recording.toCsv()], { type: "text/csv" }));
    const download = `${this.recording.latest.settings.title.replace(/[^\w-]+/g, "_") || "replay"}.csv`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/** For the browser's console. */
const replay = new Replay(JSON.parse(byId("data").textContent ?? ""));
