// A webpack loader that rewrites a style sheet for the oldest browsers that the lab supports, with
// the prefixes that they need.

import { transform } from "esbuild";

const BROWSERS = ["chrome120", "edge120", "firefox125", "safari17", "ios17"];

/** @param {string} source */
export default async function lowerCss(source) {
  return (await transform(source, { loader: "css", target: BROWSERS, minifyWhitespace: true }))
    .code;
}
