// Finds the experiments in what `riskgrad run` is given: links, files of links, files and folders.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { csvParseRows, tsvParseRows } from "d3-dsv";
import { kindOf } from "../engine/source.js";
import { type Experiment, readExperiment } from "../experiment/document.js";
import { LONGEST_LINK, unpack } from "../experiment/link.js";
import { fromPreset } from "../experiment/presets.js";
import { compile } from "../lessons/compile.js";
import type { Lesson } from "../lessons/lesson.js";
import { cargoIn } from "../lessons/page.js";
import { shorten } from "../widgets/format.js";
import { readFile } from "./terminal.js";

export interface Submission {
  name: string;
  /** Throws if the submission cannot be read. */
  open(): Experiment & { release?: string };
}

/** An address, or the element's attribute. */
const LINK =
  /(?:(?:[a-z]+:\/\/[^\s"'<>#,;]*)?#(?:[\w=%,&;-]*[&;])?experiment=|\sexperiment=["'])([\w-]*)[\w=%&-]*/g;
/** A line that may carry on a link which a mail program has wrapped. */
const CONTINUATION = /^[>\s]*([\w-]+)(?:[&>]\S*)?\s*$/;

function failing(name: string, error: unknown): Submission {
  return {
    name,
    open: () => {
      throw error;
    },
  };
}

function unpackWrapped(start: string, lines: string[], next: number): ReturnType<typeof unpack> {
  let failure: unknown;
  for (let [packed, at] = [start, next]; ; at++) {
    try {
      return unpack(packed);
    } catch (error) {
      failure ??= error;
    }
    const more = CONTINUATION.exec(lines[at] ?? "")?.[1];
    if (!more || packed.length > LONGEST_LINK) throw failure;
    packed += more;
  }
}

/** In a spreadsheet, each row below the heading is somebody's, whether or not it has a link. */
function inLines(path: string, lines: string[], isSheet: boolean): Submission[] {
  const found = lines.flatMap((line, at): Submission[] => {
    const words = line.replace(LINK, "").replace(/(?:<[^>]*>|[\s",;])+/g, " ");
    const name = `${path}:${at + 1} ${shorten(words.trim(), 40)}`.trim();
    // A saved web page has its link twice, as the address and as the text.
    const links = new Set(Array.from(line.matchAll(LINK), ([, packed = ""]) => packed));
    if (links.size === 0 && isSheet && at > 0 && words.trim())
      return [failing(name, new Error("this row holds no link"))];
    return Array.from(links, (packed) => ({
      name,
      open: () => unpackWrapped(packed, lines, at + 1),
    }));
  });
  return found.length === 1 ? found.map((only) => ({ ...only, name: path })) : found;
}

function inLesson(path: string, { parts }: Lesson): Submission[] {
  return parts.flatMap(({ preset }) =>
    preset ? [{ name: path, open: () => fromPreset(preset) }] : [],
  );
}

function inText(path: string, text: string): Submission[] {
  if (kindOf(text) === "model")
    throw new Error("this is a model, not an experiment; riskgrad solve reads models");
  if (kindOf(text) !== "csv") return [{ name: path, open: () => readExperiment(text) }];
  const [fragment, lesson] = [cargoIn<string>(text, "fragment"), cargoIn<Lesson>(text, "lesson")];
  if (fragment) return [{ name: path, open: () => unpack(fragment) }];
  if (lesson) return inLesson(path, lesson);
  if (/^```experiment\s*$/m.test(text)) return inLesson(path, compile(text, String));
  if (!text.match(LINK)) return [];
  const rows = /\.csv$/i.test(path)
    ? csvParseRows(text)
    : /\.tsv$/i.test(path) && tsvParseRows(text);
  return rows
    ? inLines(
        path,
        rows.map((cells) => cells.join(" ")),
        true,
      )
    : inLines(path, text.split(/\r\n?|\n/), false);
}

/** `label` names a link that is given as it is. */
export async function findSubmissions(source: string, label: string): Promise<Submission[]> {
  const found = await stat(source).catch(() => undefined);
  if (!found && /^[a-z]+:\/\/|experiment=|^[\w-]{100,}$/.test(source))
    return [{ name: label, open: () => unpack(source) }];
  try {
    if (!found?.isDirectory()) {
      const held = inText(source, await readFile(source));
      if (held.length === 0) throw new Error("this is not an experiment, and holds no link to one");
      return held;
    }
    const names = (await readdir(source)).filter(
      (name) => !/^(\.|__MACOSX$|Thumbs\.db$|desktop\.ini$)/.test(name),
    );
    if (names.length === 0) throw new Error("the folder is empty");
    const all: Submission[] = [];
    for (const name of names.sort(new Intl.Collator("en", { numeric: true }).compare)) {
      all.push(...(await findSubmissions(join(source, name), label)));
    }
    return all;
  } catch (error) {
    return [failing(source, error)];
  }
}
