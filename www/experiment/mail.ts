// Undoes what mail programs and their filters do to an address.

import { fromBase64url } from "@exodus/bytes/base64.js";

const BASE64URL = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const MOST_FILTERS = 5;

/** Unlike `decodeURIComponent`, this leaves a broken escape as it is. */
function percentDecoded(text: string): string {
  return new URLSearchParams(`_=${text.replace(/[&+]/g, encodeURIComponent)}`).get("_") ?? "";
}

/**
 * Decodes the lines that are quoted-printable (RFC 2045), in a text that may also have others.
 * Empty lines take the place of those that are joined, so that the rest keep their numbers.
 */
export function unquoted(text: string): string {
  return text.replace(/^(?:.*=\r?\n)+.*/gm, (lines) => {
    const pieces = lines.split(/=\r?\n/);
    const joined = pieces.join("");
    if (!joined.includes("=3D")) return lines;
    const decoded = joined.replace(/(?:=[\dA-F]{2})+/g, (bytes) =>
      percentDecoded(bytes.replaceAll("=", "%")),
    );
    return decoded + "\n".repeat(pieces.length - 1);
  });
}

/** Proofpoint's third format lists after the address the characters that it replaced by stars. */
function unstarred(address: string, listed: string): string {
  const characters = [...new TextDecoder().decode(fromBase64url(listed))];
  // One star is one character. Two are a run, whose length the next letter gives.
  return address.replace(/\*(?:\*([\w-]))?/g, (_, run?: string) =>
    characters.splice(0, run ? BASE64URL.indexOf(run) + 2 : 1).join(""),
  );
}

function inside(address: string): string | undefined {
  const [, starred, listed = ""] = /^[^#]*?\/v3\/__(.+)__;([\w-]*)!/.exec(address) ?? [];
  if (starred) {
    try {
      return unstarred(starred, listed);
    } catch {
      // The list is damaged, but the only star that matters stands for the #.
      return starred.replace("*", "#");
    }
  }
  const [, dashed] = /^[^#]*?\/v2\/url\?u=([^&]+)/.exec(address) ?? [];
  if (dashed) return percentDecoded(dashed.replaceAll("-", "%").replaceAll("_", "/"));
  // Outlook Safe Links, Google and most others put the address in a parameter of their own.
  const [, escaped] = /^[^#]*?[?&;]\w+=((?:https?|file)(?::|%3A)[^&]*)/i.exec(address) ?? [];
  return escaped && /%(25)*23/.test(escaped) ? percentDecoded(escaped) : undefined;
}

/** The address that one or more filters have wrapped in their own, or else the one given. */
export function unfiltered(address: string, most = MOST_FILTERS): string {
  const inner = most > 0 ? inside(address) : undefined;
  return inner ? unfiltered(inner, most - 1) : address;
}
