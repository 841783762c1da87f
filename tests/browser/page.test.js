// CAROM_SCREENSHOTS may name a folder for a picture of each page.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  Session,
  exportCsv,
  findColor,
  legendValue,
  moveTimeBar,
  plotted,
  settle,
} from "./browser.js";

const G = 9.81;
const FIRST_BODY = [0x1f, 0x6f, 0xd0];
const CONTACT = [0xd8, 0x35, 0x2b];

const browser = await Session.launchBrowser();
after(() => browser.close());

function pageTest(name, body) {
  test(name, { timeout: 120_000 }, async () => {
    const session = new Session(browser);
    try {
      await body(session);
      const folder = process.env.CAROM_SCREENSHOTS;
      if (folder)
        await session.context
          .pages()[0]
          .screenshot({ path: join(folder, `${name.replace(/\W+/g, "-")}.png`) });
      assert.deepEqual(session.complaints, []);
    } finally {
      await session.close();
    }
  });
}

function assertNear(value, expected, tolerance) {
  assert.ok(
    Math.abs(value - expected) <= tolerance,
    `${value} is not within ${tolerance} of ${expected}`,
  );
}

async function clickOn(page, { x, y }) {
  await page.locator("#view").click({ position: { x, y } });
  await settle(page);
}

const frameShown = page => page.locator("#time-bar").inputValue().then(Number);

pageTest("pendulum", async session => {
  const page = await session.replayOf("examples/pendulum");
  const right = await findColor(page, FIRST_BODY);
  assert.ok(right.count > 1000);
  await moveTimeBar(page, 31); // Half a period is 1.028 s.
  const left = await findColor(page, FIRST_BODY);
  assert.ok(left.count > 1000 && left.x < right.x - 200);
  assertNear(await legendValue(page, "body 1 q0"), -Math.PI / 5, 1e-3);

  const angles = await plotted(page, "body 1 q0");
  assert.equal(angles.length, 301);
  assertNear(angles[0][1], Math.PI / 5, 1e-15);
  assertNear(angles[300][0], 10, 1e-12);
  assertNear(angles[300][1], 0.408921489312, 1e-6); // From Jacobi's elliptic functions.
  for (const [, energy] of await plotted(page, "total energy"))
    assertNear(energy, -G * Math.cos(Math.PI / 5), 1e-5);

  const rows = (await exportCsv(page)).trimEnd().split("\n");
  assert.equal(rows[0], "time,body 1 q0,body 1 u0,total energy,kinetic energy,potential energy");
  assert.deepEqual(
    rows.slice(1).map(row => row.split(",").slice(0, 2).map(Number)),
    angles,
  );

  await clickOn(page, left);
  assert.equal(await page.textContent("#picked"), "body 1");
});

pageTest("controls", async session => {
  const page = await session.replayOf("examples/pendulum");
  await page.click("#forward");
  await page.click("#forward");
  await page.click("#back");
  assert.equal(await frameShown(page), 1);
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("time-bar").valueAsNumber > 3);
  await page.click("#play");
  const paused = await frameShown(page);
  await page.waitForTimeout(150);
  assert.equal(await frameShown(page), paused);
  await page.selectOption("#speed", "10");
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("time-bar").valueAsNumber === 300);
  assert.equal(await page.textContent("#play"), "Play");

  const graph = page.locator(".graph").first();
  const x = await page.evaluate(() => replay.plots.charts[0].graph.toDomXCoord(5));
  await graph.hover({ position: { x, y: 50 } });
  await graph.click({ position: { x, y: 50 } });
  assertNear(await frameShown(page), 150, 1);
  assertNear(
    await page
      .locator(".cursor")
      .first()
      .evaluate(cursor => cursor.offsetLeft),
    x,
    3,
  );

  await moveTimeBar(page, 0);
  const home = await findColor(page, FIRST_BODY);
  const after = async action => {
    await page.mouse.move(300, 300);
    await action();
    await settle(page);
    const found = await findColor(page, FIRST_BODY);
    await page.click("#fit");
    await settle(page);
    return found;
  };
  const drag = button => async () => {
    await page.mouse.down({ button });
    await page.mouse.move(180, 300);
    await page.mouse.up({ button });
  };
  assert.ok(Math.abs((await after(drag("left"))).x - home.x) > 30, "orbit");
  assertNear((await after(drag("right"))).x, home.x - 120, 25);
  assert.ok((await after(() => page.mouse.wheel(0, 300))).count < 0.97 * home.count, "zoom");
  assert.deepEqual(await findColor(page, FIRST_BODY), home);
});

pageTest("ball on a plane", async session => {
  const page = await session.replayOf("examples/rolling_ball");
  const thrown = await findColor(page, FIRST_BODY);
  assert.ok(thrown.count > 1000);
  assert.equal((await findColor(page, CONTACT)).count, 0);
  assert.equal(await page.textContent("#contacts"), "");

  const landing = Math.sqrt((2 * 0.6) / G);
  for (const [t, gap] of (await plotted(page, "Gap, m")).filter(([time]) => time < landing))
    assertNear(gap, 0.6 - (G * t * t) / 2, 1e-9);
  const marks = await page.evaluate(() => replay.recording.marks);
  assertNear(marks[0].time, landing, 3e-4);
  assertNear(marks[1].time, landing * (1 + 2 * 0.6), 1e-3);
  const width = await page.locator("#marks").evaluate(canvas => canvas.clientWidth);
  await page.locator("#marks").click({ position: { x: (width * landing) / 2.5, y: 5 } });
  assert.match(await page.getAttribute("#marks", "title"), /t = 0\.3.*SpherePlaneContact/);
  assertNear(await frameShown(page), 100 * landing, 1.1);

  await moveTimeBar(page, 250);
  const rolling = await findColor(page, FIRST_BODY);
  assert.ok(rolling.x > thrown.x + 100 && rolling.y > thrown.y + 50);
  // The angular momentum about the contact never changes.
  assertNear(await legendValue(page, "ball u3"), (5 * 1.4 - 2 * 0.15 * 15) / 7, 1e-4);
  assert.equal(await page.textContent("#contacts"), "1 contact, force 9.81");
  const arrow = await findColor(page, CONTACT);
  assert.ok(arrow.count > 50);
  assertNear(arrow.x, rolling.x, 15);
});

pageTest("diode bridge", async session => {
  const page = await session.replayOf("examples/diode_bridge");
  assert.ok(await page.isHidden("#stage"));
  // The bridge loads the tank as the resistor alone would.
  const decay = 1 / (2 * 1000 * 1e-6);
  const omega = Math.sqrt(1 / (0.01 * 1e-6) - decay ** 2);
  const voltage = t =>
    10 * Math.exp(-decay * t) * (Math.cos(omega * t) - (decay / omega) * Math.sin(omega * t));
  const voltages = await plotted(page, "Tank voltage, V");
  assert.equal(voltages.length, 501);
  for (const [t, value] of voltages) assertNear(value, voltage(t), 0.02);
  for (const [t, value] of (await plotted(page, "Load current, mA")).slice(1))
    assertNear(value, Math.abs(voltage(t)), 0.1);

  const before = await page.locator(".plot").first().screenshot();
  await moveTimeBar(page, 150);
  assertNear(await legendValue(page, "Tank voltage, V"), voltage(3e-4), 0.02);
  assert.notDeepEqual(await page.locator(".plot").first().screenshot(), before);
});

pageTest("hostile names", async session => {
  const page = await session.replayOf("tests/scenes", "names");
  assert.equal(await page.title(), "</title></script><b>x");
  assert.equal(await page.textContent("h2"), "</script><b>x");
  assert.equal(await page.textContent("#labels"), "<!--<script><img src=x onerror=alert(1)>");
  assertNear(await legendValue(page, "</script><b>x q0"), 0.1, 1e-12);
  await clickOn(page, await findColor(page, [255, 0, 0]));
  assert.equal(await page.textContent("#picked"), "</script><b>x");
  await page.locator(".graph").nth(1).hover();
  assert.equal(await page.locator("b, img").count(), 0);
  assert.ok(
    (await exportCsv(page)).startsWith(
      'time,"a,""b""\n\ufffd\u00e9",</script><b>x q0,\'=1+1 q0,</script><b>x u0,\'=1+1 u0,total',
    ),
  );
});

pageTest("every shape", async session => {
  const page = await session.replayOf("tests/scenes", "shapes");
  for (let i = 0; i < 15; ++i) {
    const color = [0, 1, 2].map(k => 0.5 + 0.45 * Math.cos(2 * Math.PI * (i / 15 - k / 3)));
    assert.ok((await findColor(page, color, 0.06)).count > 40, `shape ${i}`);
  }
  assert.equal(await page.textContent("#labels"), "a label");
  await moveTimeBar(page, 1);
  assert.equal(await page.textContent("#screen-text"), "time 0.5");
  assert.match(await page.textContent("#notices"), /A mesh is not shown.*lost\.stl/);
});

pageTest("a deforming surface", async session => {
  const highest = [0x4d, 0x12, 0x49];
  const page = await session.replayOf("tests/scenes", "pressed");
  assert.equal(await page.textContent("#stress-highest"), "400");
  await moveTimeBar(page, 0);
  assert.ok((await findColor(page, highest)).count < 200); // The legend has a little.
  await moveTimeBar(page, 1);
  assert.ok((await findColor(page, highest)).count > 5000);
  const tops = await page.evaluate(() =>
    replay.recording.frames.map(({ vertices }) =>
      Math.max(...vertices.filter((_, i) => i % 4 === 1)),
    ),
  );
  assertNear(tops[0], 1, 1e-6);
  assertNear(tops[1], 0.6, 1e-5);
});

pageTest("a thinned run", async session => {
  const page = await session.replayOf("tests/scenes", "long");
  const swings = Math.round(100 / ((Math.PI * (1 + 0.1 ** 2 / 16)) / Math.sqrt(G)));
  assert.equal(await page.textContent("#summary"), `10,001 frames \u00b7 ${swings} events`);
  assert.equal(await page.evaluate(() => replay.recording.marks.length), swings);
  assert.match(
    await page.textContent("#notices"),
    /Thinned to fit 0.1 MB: 1 frame in \d+ is shown. Every event is marked/,
  );
  const times = (await plotted(page, "body 1 q0")).map(([time]) => time);
  assert.ok(times.length > 200 && times.length < 1000);
  assertNear(times.at(-1), 100, 1e-9);
});

pageTest("a run that throws", async session => {
  const page = await session.replayOf("tests/scenes", "throws");
  assert.equal(session.result.signal, "SIGABRT");
  assert.match(await page.textContent(".failure"), /the <b>rope<\/b> snapped/);
  assert.equal((await plotted(page, "body 1 q0")).length, 6);
});

pageTest("a camera that follows", async session => {
  const page = await session.replayOf("tests/scenes", "follow");
  const start = await findColor(page, [255, 0, 0]);
  await moveTimeBar(page, 60);
  const end = await findColor(page, [255, 0, 0]);
  assert.ok(start.count > 10000);
  assertNear(end.count, start.count, 100);
  assertNear(end.x, start.x, 1);
});

pageTest("two runs", async session => {
  const page = await session.replayOf("tests/scenes", "twice");
  assert.equal((await plotted(page, "body 1 q0")).length, 11);
  await moveTimeBar(page, 11);
  assert.equal((await plotted(page, "body 1 q0")).length, 21);
});

pageTest("no frames", async session => {
  const page = await session.replayOf("tests/scenes", "empty");
  await page.click("#play");
  assert.match(await page.textContent("#notices"), /no frames/);
});

pageTest("live", async session => {
  const address = await session.startLive("examples/live_crane");
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{32}$/);
  const [site] = address.split("?");
  for (const [path, method] of [
    ["", "GET"],
    ["update", "GET"],
    ["input?slider=1&value=-1", "POST"],
    [`?token=${"0".repeat(32)}`, "GET"],
  ]) {
    assert.equal((await fetch(site + path, { method })).status, 403);
  }

  const page = await session.open(address);
  await page.getByLabel("Target, m").fill("0.75");
  await page.waitForFunction(() => replay.recording.frames.at(-1).values[0] > 0.5);
  assert.ok((await findColor(page, FIRST_BODY)).count > 200);
  if (process.env.CAROM_SCREENSHOTS)
    await page.screenshot({ path: join(process.env.CAROM_SCREENSHOTS, "live-running.png") });
  assert.deepEqual(session.complaints, []);

  await page.keyboard.press("Escape");
  const { status, output } = await session.ended;
  assert.equal(status, 0);
  const rows = output
    .trim()
    .split("\n")
    .slice(1)
    .map(row => row.trim().split(/\s+/).map(Number));
  assert.equal(rows.length, 2);
  assert.equal(rows[0][1], 0.75);
  assert.ok(rows[1][0] < 120);
  await page.getByText("The program has ended").waitFor();
  session.complaints = session.complaints.filter(text => !text.includes("net::ERR_")); // It has gone.
});

test("without WebGL", { timeout: 120_000 }, async () => {
  const session = new Session(await Session.launchBrowser(["--disable-3d-apis"]));
  try {
    const page = await session.replayOf("examples/pendulum");
    const before = await page.locator("#view").screenshot();
    assert.ok((await page.locator("#view svg path").count()) > 50);
    await moveTimeBar(page, 31);
    assert.notDeepEqual(await page.locator("#view").screenshot(), before);
    if (process.env.CAROM_SCREENSHOTS)
      await page.screenshot({ path: join(process.env.CAROM_SCREENSHOTS, "svg.png") });
    assert.deepEqual(session.complaints, []);
  } finally {
    await session.close();
    await session.browser.close();
  }
});
