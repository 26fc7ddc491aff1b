// Whether this browser can run the lab. Old browsers run this file, so it may call nothing new.

const UNSUPPORTED =
  "riskgrad cannot run in this browser. It needs Chrome or Edge 120, Firefox 125, Safari 17 or later, with WebAssembly turned on.";

/** A module whose only content is the type of a function that returns a SIMD vector. */
const SIMD = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

/**
 * Checks for the newest browser features that the lab uses. The first two determine the minimum
 * versions above.
 */
export function isSupported(): boolean {
  try {
    return (
      "canParse" in URL &&
      "popover" in HTMLElement.prototype &&
      "adoptedStyleSheets" in Document.prototype &&
      "toSorted" in Array.prototype &&
      CSS.supports("color", "color-mix(in srgb, red, blue)") &&
      CSS.supports("container-type", "inline-size") &&
      CSS.supports("selector(:has(a))") &&
      WebAssembly.validate(new Uint8Array(SIMD))
    );
  } catch {
    return false;
  }
}

export function refusal(): HTMLElement {
  const sentence = document.createElement("p");
  sentence.setAttribute("role", "alert");
  sentence.textContent = UNSUPPORTED;
  return sentence;
}
