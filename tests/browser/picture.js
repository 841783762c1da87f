// Takes the README's picture. scripts/picture runs this.
import { Session, moveTimeBar } from "./browser.js";

const session = new Session(await Session.launchBrowser());
try {
  const page = await session.replayOf("examples/rolling_ball");
  await page.setViewportSize({ width: 1100, height: 560 });
  await moveTimeBar(page, 160);
  await page.locator("#time-bar").blur();
  await page.screenshot({ path: process.argv[2] });
} finally {
  await session.close();
  await session.browser.close();
}
