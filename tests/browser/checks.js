// What is asked of every page.
import assert from "node:assert/strict";
import axe from "axe-core";
import { LAPTOP, PHONE } from "./course.js";

/** Were it ever taken for HTML, it would leave an element that no page has. */
export const MARKUP = `"'></textarea></title></pre><u>&amp;`;
export const LONG = "x".repeat(90);

/** On a laptop in light and a phone in the dark, and the other way about for colour. */
export async function check(page, what) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  for (const [viewport, colorScheme] of [[PHONE, "dark"], [LAPTOP, "dark"], [PHONE, "light"], [LAPTOP, "light"]]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    assert.deepEqual(found, [], `${what}, ${colorScheme}, ${viewport.width} wide`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, `${what} is too wide`);
  }
  assert.equal(await page.locator("u").count(), 0, `${what} took text for markup`);
}
