// What is asked of every page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { LAPTOP, PHONE } from "./course.js";

/** Were it ever taken for HTML, it would leave an element that no page has. */
export const MARKUP = `"'></textarea></title></pre><u>&amp;`;
export const LONG = "x".repeat(90);

const AXE = readFileSync(new URL("node_modules/axe-core/axe.min.js", import.meta.url), "utf8");
/** Only these rules depend on the colour scheme. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Checks every rule on a dark phone and a light laptop, and the colours of the other two combinations. */
export async function check(page, what) {
  await page.waitForLoadState();
  if (await page.evaluate(() => !window.axe)) await page.evaluate(AXE);
  for (const [viewport, colorScheme, runOnly] of [[PHONE, "dark"], [PHONE, "light", COLOUR_RULES], [LAPTOP, "dark", COLOUR_RULES], [LAPTOP, "light"]]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    // The whole result is large, and slow to copy out of the browser.
    const violations = await page.evaluate(
      async (options) => (await window.axe.run(options)).violations,
      { preload: false, resultTypes: ["violations"], ...(runOnly && { runOnly }) },
    );
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    assert.deepEqual(found, [], `${what}, ${colorScheme}, ${viewport.width} wide`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width, `${what} is too wide`);
  }
  assert.equal(await page.locator("u").count(), 0, `${what} took text for markup`);
}
