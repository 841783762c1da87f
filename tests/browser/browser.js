// Runs a program in a folder of its own, and opens its page in headless Chromium.
import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const BUILD = resolve(process.env.CAROM_BUILD_DIR ?? "build");

export class Session {
  folder = mkdtempSync(join(tmpdir(), "carom-page-"));
  /** Errors and warnings of the console, dialogs, and requests for anything but the page. */
  complaints = [];

  constructor(browser) {
    this.browser = browser;
  }

  static launchBrowser(options = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]) {
    return chromium.launch({
      executablePath: process.env.CAROM_CHROMIUM ?? "/usr/bin/chromium",
      args: options,
    });
  }

  /** Returns the page that the program names on standard error. */
  async replayOf(program, ...words) {
    const env = { ...process.env, CAROM_VIEW: "replay" };
    this.result = spawnSync(join(BUILD, program), words, {
      cwd: this.folder,
      env,
      encoding: "utf8",
    });
    const [, path] = /the replay is in (.*)/.exec(this.result.stderr);
    return this.open(pathToFileURL(path).href, { offline: true });
  }

  /** Resolves to the address that it prints. `ended` then resolves to its output. */
  startLive(program) {
    this.child = spawn(join(BUILD, program), {
      cwd: this.folder,
      env: { ...process.env, CAROM_VIEW: "live" },
    });
    let output = "";
    this.child.stdout.on("data", text => {
      output += text;
    });
    this.ended = new Promise(done => this.child.on("close", status => done({ status, output })));
    return new Promise(done =>
      this.child.stderr.on("data", text => done(/http:\S+/.exec(text)?.[0])),
    );
  }

  async open(address, options = {}) {
    this.context = await this.browser.newContext({
      viewport: { width: 1200, height: 720 },
      ...options,
    });
    const page = await this.context.newPage();
    page.on("console", message => {
      // The software renderer remarks on its own speed.
      const isRemark = message.text().includes("GL Driver Message");
      if (["error", "warning"].includes(message.type()) && !isRemark)
        this.complaints.push(message.text());
    });
    page.on("pageerror", error => this.complaints.push(error.stack));
    page.on("dialog", dialog => this.complaints.push(`dialog: ${dialog.message()}`));
    page.on("request", request => {
      if (!request.url().startsWith(address.split("?")[0]))
        this.complaints.push(`request: ${request.url()}`);
    });
    await page.goto(address);
    await settle(page);
    return page;
  }

  async close() {
    this.child?.kill();
    await this.context?.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Waits until what has been asked for is drawn. */
export function settle(page) {
  return page.evaluate(
    () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}

export async function moveTimeBar(page, frame) {
  await page.locator("#time-bar").fill(String(frame));
  await settle(page);
}

/** The count, centre and width of the pixels of the scene's canvas whose hue is that of this colour. */
export function findColor(page, color, tolerance = 0.12) {
  return page.evaluate(
    ([wanted, limit]) => {
      const source = document.querySelector("#view canvas");
      const { width, height } = source;
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(source, 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      const direction = rgb => rgb.map(channel => channel / Math.hypot(...rgb));
      const [red, green, blue] = direction(wanted);
      const found = { count: 0, x: 0, y: 0 };
      for (let i = 0; i < width * height; ++i) {
        const [r, g, b] = [data[4 * i], data[4 * i + 1], data[4 * i + 2]];
        const size = Math.hypot(r, g, b);
        if (!(Math.hypot(r / size - red, g / size - green, b / size - blue) < limit)) continue;
        ++found.count;
        found.x += i % width;
        found.y += Math.floor(i / width);
      }
      return { count: found.count, x: found.x / found.count, y: found.y / found.count };
    },
    [color, tolerance],
  );
}

/** The points of a series, as dygraphs holds them. */
export function plotted(page, name) {
  return page.evaluate(wanted => {
    for (const { entries, graph } of replay.plots.charts) {
      const column = entries
        .filter(({ box }) => box.checked)
        .findIndex(({ box }) => box.nextSibling.textContent === wanted);
      if (column >= 0)
        return Array.from({ length: graph.numRows() }, (_, row) => [
          graph.getValue(row, 0),
          graph.getValue(row, column + 1),
        ]);
    }
  }, name);
}

export async function legendValue(page, name) {
  return Number(
    await page
      .locator(".legend label")
      .filter({ has: page.getByText(name, { exact: true }) })
      .locator("output")
      .textContent(),
  );
}

export async function exportCsv(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  return readFileSync(await download.path(), "utf8");
}
