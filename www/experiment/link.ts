// An experiment packed into a URL's fragment, which a browser never sends to a server.

import { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
import { deflateSync, Inflate } from "fflate";
import { type Experiment, readExperiment, writeExperiment } from "./document.js";

/** Longer links are cut by mail programs and course sites. */
export const LONGEST_LINK = 16_000;
const MOST_UNPACKED_BYTES = 20e6;
/** Deflate expands at most 1032-fold, so a piece this long cannot overshoot the limit by much. */
const PIECE = 2048;

export function pack(experiment: Experiment): string {
  return toBase64url(
    deflateSync(new TextEncoder().encode(writeExperiment(experiment)), { level: 9 }),
  );
}

function inflate(packed: string): string {
  const [bytes, decoder] = [fromBase64url(packed), new TextDecoder("utf-8", { fatal: true })];
  let text = "";
  const stream = new Inflate((piece, last) => {
    text += decoder.decode(piece, { stream: !last });
  });
  for (let at = 0; at < bytes.length && text.length <= MOST_UNPACKED_BYTES; at += PIECE) {
    stream.push(bytes.subarray(at, at + PIECE), at + PIECE >= bytes.length);
  }
  return text;
}

/** Opens a whole link, its fragment, or only the packed part. */
export function unpack(link: string): ReturnType<typeof readExperiment> {
  // Mail programs wrap long links, and a browser's address bar turns the breaks into spaces.
  const fragment = link.slice(link.indexOf("#") + 1).replace(/\s|%20/g, "");
  let text: string;
  try {
    text = inflate(new URLSearchParams(fragment).get("experiment") ?? fragment);
  } catch (cause) {
    throw new Error("the link is damaged or was cut short; ask for it again, or for the file", {
      cause,
    });
  }
  if (text.length > MOST_UNPACKED_BYTES) {
    throw new Error(`the link unpacks to more than the limit of ${MOST_UNPACKED_BYTES / 1e6} MB`);
  }
  return readExperiment(text);
}
