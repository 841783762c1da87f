// The link to a program that is still running: its new frames, and the user's input.
"use strict";

const POLL_INTERVAL_MS = 40;

/** @type {Record<string, string>} */
const KEY_NAMES = {
  Escape: "esc",
  Enter: "enter",
  Backspace: "backspace",
  Delete: "delete",
  Insert: "insert",
  ArrowLeft: "left",
  ArrowRight: "right",
  ArrowUp: "up",
  ArrowDown: "down",
  PageUp: "pageup",
  PageDown: "pagedown",
  Home: "home",
  End: "end",
};

class LiveLink {
  hasEnded = false;
  #token = new URLSearchParams(location.search).get("token") ?? "";
  /** Input goes one request at a time, so that it arrives in order. */
  #sending = Promise.resolve();
  #unsent = 0;
  #shownControls = "";
  /** @type {Map<number, {input: HTMLInputElement, output: HTMLOutputElement}>} */
  #sliders = new Map();

  /**
   * @param {Recording} recording
   * @param {(excerpt: Excerpt | null) => void} onUpdate It gets null when the program has gone.
   */
  constructor(recording, onUpdate) {
    this.recording = recording;
    this.onUpdate = onUpdate;
    this.#showControls(recording.latest.settings);
    void this.#poll();
  }

  /**
   * Returns whether the program can take this key.
   * @param {KeyboardEvent} event
   */
  sendKey(event) {
    const key = KEY_NAMES[event.key] ?? (/^([ -~]|F\d+)$/.test(event.key) ? event.key : null);
    if (this.hasEnded || key === null || event.metaKey) return false;
    this.#send({
      key,
      modifiers: Number(event.shiftKey) + 2 * Number(event.ctrlKey) + 4 * Number(event.altKey),
    });
    return true;
  }

  /**
   * @param {string} path
   * @param {Record<string, string | number>} fields
   */
  #address(path, fields) {
    const pairs = Object.entries({ ...fields, token: this.#token });
    return `${path}?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&")}`;
  }

  /** @param {Record<string, string | number>} fields */
  #send(fields) {
    ++this.#unsent;
    const done = () => {
      --this.#unsent;
    };
    this.#sending = this.#sending
      .then(() => fetch(this.#address("input", fields), { method: "POST" }))
      .then(done, done);
  }

  async #poll() {
    let needsWhole = false;
    for (let failures = 0; failures < 3;) {
      await new Promise(resolve => setTimeout(resolve, POLL_INTERVAL_MS * (1 + 10 * failures)));
      const { frames, latest } = this.recording;
      // The newest frame comes with each update, even if the program will not keep it.
      needsWhole ||= frames.length > 2 * latest.keptCount + 1000;
      const wasQuiet = this.#unsent === 0;
      /** @type {Excerpt | null} */
      const excerpt = await fetch(this.#address("update", needsWhole ? {} : latest.cursor))
        .then(response => response.json())
        .catch(() => null);
      failures = excerpt ? 0 : failures + 1;
      if (!excerpt) continue;
      try {
        this.onUpdate(excerpt);
        needsWhole = false;
      } catch (error) {
        if (!(error instanceof MissingPart)) throw error;
        needsWhole = true;
      }
      if (wasQuiet && this.#unsent === 0) this.#showControls(excerpt.settings);
    }
    this.hasEnded = true;
    byId("controls").replaceChildren();
    this.onUpdate(null);
  }

  /** @param {Settings} settings */
  #showControls({ sliders, menus }) {
    const controls = JSON.stringify([sliders.map(({ id, title }) => [id, title]), menus]);
    if (controls !== this.#shownControls) {
      this.#shownControls = controls;
      byId("controls").replaceChildren();
      menus.forEach(menu => this.#addMenu(menu));
      this.#sliders = new Map(sliders.map(slider => [slider.id, this.#addSlider(slider)]));
    }
    for (const { id, min, max, value } of sliders) {
      const shown = this.#sliders.get(id);
      if (!shown || shown.input.matches(":active")) continue;
      Object.assign(shown.input, { min, max, value });
      shown.output.value = formatNumber(value, 4);
    }
  }

  /** @param {SliderData} slider */
  #addSlider({ id, title }) {
    const label = addElement(byId("controls"), "label");
    addElement(label, "span", { textContent: title });
    const input = addElement(label, "input", { type: "range", step: "any" });
    const output = addElement(label, "output");
    input.addEventListener("input", () => {
      output.value = formatNumber(input.valueAsNumber, 4);
      this.#send({ slider: id, value: input.valueAsNumber });
    });
    return { input, output };
  }

  /** @param {MenuData} menu */
  #addMenu({ id, title, items }) {
    const select = addElement(byId("controls"), "select", { ariaLabel: title });
    addElement(select, "option", { textContent: title, hidden: true });
    for (const [name, item] of items) select.add(new Option(name, String(item)));
    select.addEventListener("change", () => {
      this.#send({ menu: id, item: select.value });
      select.selectedIndex = 0;
      select.blur();
    });
  }
}
