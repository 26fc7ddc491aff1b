import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./lab.js";

const SCREENS = {
  "the first screen": ["", "light", 1440],
  "the graph editor": ["example=machine", "dark", 360, "Edit"],
  "the grid editor": ["example=cliffwalk", "light", 360, "Edit"],
  "the table": ["example=inventory", "dark", 1280, "Table"],
  "the robust game": ["example=robust-game", "dark", 360],
  "the other views": [
    "panels=policy,sweep,traps,certificate,checker,distribution,iteration",
    "light",
    360,
  ],
  "the embed dialog": ["", "light", 1280, "Embed"],
  "a lesson": ["lesson=nested", "dark", 1280],
};

for (const [name, [fragment, colorScheme, width, button]] of Object.entries(SCREENS)) {
  test(`${name} fits ${width} px and has no serious axe finding`, async ({ lab, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 720 });
    await lab.open(fragment);
    if (button) await lab.click(button);
    await lab.idle();
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])).toEqual(
      [],
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    for (const figure of await page.locator("figure").all())
      await expect(figure.locator("figcaption > div").first()).not.toBeEmpty();
  });
}
