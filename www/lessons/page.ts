// The lab as one HTML file, which may carry an experiment or a lesson.

import template from "./page.html";

/** Escapes `</script` and `<!--`, which change how a script element is parsed. */
const inScript = (code: string): string => code.replace(/<(?=\/script|!--)/gi, "\\x3c");

export function assemblePage(code: string, cargo: Record<string, unknown> = {}): string {
  const data = Object.entries(cargo).map(
    ([id, value]) =>
      `<script type="application/json" id="riskgrad-${id}">${JSON.stringify(value).replaceAll("<", "\\u003c")}</script>`,
  );
  return template
    .replace("<!-- data -->", () => data.join(""))
    .replace('<script src="riskgrad-lab.js">', () => `<script>${inScript(code)}`);
}

/** What `assemblePage` put in a page under this name, if anything. */
export function cargoIn<Cargo>(page: string, id: string): Cargo | undefined {
  const text = new RegExp(`id="riskgrad-${id}">([^<]*)<`).exec(page)?.[1];
  return text && JSON.parse(text);
}
