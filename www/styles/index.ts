// Style sheets are adopted, not linked: that works offline, in a shadow root and under a strict policy.

import base from "./base.css";
import lab from "./lab.css";

export function adoptStyles(root: DocumentOrShadowRoot, ...own: string[]): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync([base, lab, ...own].join("\n"));
  root.adoptedStyleSheets = [sheet];
}
