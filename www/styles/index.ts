// Style sheets are adopted, not linked: that works offline, in a shadow root and under a strict policy.

import base from "./base.css";
import buttons from "./buttons.css";
import data from "./data.css";
import editor from "./editor.css";
import fields from "./fields.css";
import formulas from "./formulas.css";
import importing from "./import.css";
import lab from "./lab.css";
import names from "./names.css";
import overlays from "./overlays.css";
import plot from "./plot.css";
import report from "./sheet.css";
import tables from "./tables.css";

export function adoptStyles(root: DocumentOrShadowRoot, ...own: string[]): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    [
      base,
      buttons,
      fields,
      overlays,
      importing,
      tables,
      names,
      plot,
      editor,
      lab,
      formulas,
      data,
      report,
      ...own,
    ].join("\n"),
  );
  root.adoptedStyleSheets = [sheet];
}
