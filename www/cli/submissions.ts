// Finds the experiments in what `riskgrad run` is given: links, files of links, mail and folders.

import { readFile as readBytes, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { greatest, groups } from "d3-array";
import { dsvFormat } from "d3-dsv";
import PostalMime from "postal-mime";
import { formatOf } from "../engine/source.js";
import { type Experiment, readExperiment } from "../experiment/document.js";
import { type Link, unpack } from "../experiment/link.js";
import { unquoted } from "../experiment/mail.js";
import { fromPreset } from "../experiment/presets.js";
import { compile } from "../lessons/compile.js";
import type { Lesson } from "../lessons/lesson.js";
import { cargoIn } from "../lessons/page.js";
import { requested } from "../panels/request.js";
import { shorten } from "../widgets/format.js";
import { CHECKS } from "./checks.js";
import { labsIn } from "./snippets.js";
import { readFile } from "./terminal.js";

export interface Submission {
  name: string;
  /** The subfolders and the file that it may share with others, the outermost first. */
  within?: string[];
  /** Throws if the submission cannot be read. */
  open(): Experiment & { release?: string };
}

/** The headings of the columns that say whose a row is. */
const IDENTITY = /name|e-?mail|student|\bid\b/i;
const LONGEST_LABEL = 120;

function failing(name: string, error: unknown): Submission {
  return {
    name,
    open: () => {
      throw error;
    },
  };
}

/** The fields mean what they do on the page, but the panels make no difference to a mark. */
function asking(name: string, fields: URLSearchParams): Submission {
  const open = (): ReturnType<Submission["open"]> => {
    const packed = fields.get("experiment");
    if (packed === "") return unpack(packed);
    return requested((field) => (field === "panels" ? null : fields.get(field)));
  };
  return { name, open };
}

/** A web page or a message has its link twice, as the address and as the text. */
function distinct(name: string, links: Link[]): Submission[] {
  const same = groups(links, ({ fields }) => fields.get("experiment") ?? String(fields));
  return same.map(([, [first]]) => asking(name, (first as Link).fields));
}

function label(place: string, words: string): string {
  const bare = words.replace(/(?:<[^>]*>|[\s",;])+/g, " ").trim();
  return `${place} ${shorten(bare, LONGEST_LABEL)}`.trim();
}

function inLines(path: string, given: string): Submission[] {
  const text = unquoted(given.replace(/\r\n?/g, "\n"));
  let [line, counted] = [1, 0];
  const lineOf = ({ start }: Link): number => {
    line += text.slice(counted, start).split("\n").length - 1;
    counted = start;
    return line;
  };
  const found = groups(labsIn(text), lineOf).flatMap(([number, links]) => {
    const [{ start }, { end }] = [links[0], links.at(-1)] as [Link, Link];
    const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
    const [after] = text.slice(end, end + 1000).split("\n");
    return distinct(label(`${path}:${number}`, `${before} ${after}`), links);
  });
  return found.map((each) => ({
    ...each,
    within: [path],
    ...(found.length === 1 && { name: path }),
  }));
}

/** Each row below the heading is somebody's, whether or not it has a link. */
function inSheet(path: string, text: string): Submission[] {
  const readings = [",", ";", "\t"].map((delimiter) => dsvFormat(delimiter).parseRows(text));
  const rows = greatest(readings, ([heading = []]) => heading.length) ?? [];
  const linksOf = rows.map((cells) => cells.map((cell) => labsIn(unquoted(cell))));
  if (linksOf.flat(2).length === 0) return [];
  const headings = linksOf[0]?.flat().length ? [] : (rows[0] ?? []);
  return rows.flatMap((cells, at) => {
    const links = linksOf[at] ?? [];
    const others = cells.map((cell, column) => (links[column]?.length ? "" : cell));
    const identity = others.filter((_, column) => IDENTITY.test(headings[column] ?? ""));
    const name = label(`${path}:${at + 1}`, identity.join(" ").trim() || others.join(" "));
    if (links.flat().length > 0) return distinct(name, links.flat());
    return at > 0 && cells.join("").trim()
      ? [failing(name, new Error("this row holds no link"))]
      : [];
  });
}

async function inMail(path: string): Promise<Submission[]> {
  const { from, text = "", html = "", attachments } = await PostalMime.parse(await readBytes(path));
  const name = label(path, `${from?.name ?? ""} ${from?.address ?? ""}`);
  const files = attachments
    .map(({ content }) =>
      typeof content === "string" ? content : new TextDecoder().decode(content),
    )
    .filter((file) => formatOf(file).name === "experiment");
  const written = labsIn(text);
  return [
    ...distinct(name, written.length > 0 ? written : labsIn(html)),
    ...files.map((file) => ({ name, open: () => readExperiment(file) })),
  ];
}

/** The lesson that a text is the source or the built page of. */
export function lessonIn(text: string): Lesson | undefined {
  const built = cargoIn<Lesson>(text, "lesson");
  return built ?? (/^```experiment\s*$/m.test(text) ? compile(text, String, CHECKS) : undefined);
}

function inText(path: string, text: string): Submission[] {
  const format = formatOf(text).name;
  if (format === "model")
    throw new Error("this is a model, not an experiment; riskgrad solve reads models");
  if (format !== "table") return [{ name: path, open: () => readExperiment(text) }];
  const fragment = cargoIn<string>(text, "fragment");
  if (fragment) return [asking(path, new URLSearchParams(fragment))];
  const labs = lessonIn(text)?.parts.flatMap(({ preset }) => (preset ? [preset] : []));
  if (labs) return labs.map((preset) => ({ name: path, open: () => fromPreset(preset) }));
  return /\.[ct]sv$/i.test(path) ? inSheet(path, text) : inLines(path, text);
}

/** `name` is for a link that is given as it is. */
export async function findSubmissions(
  source: string,
  name: string,
  isNested = false,
): Promise<Submission[]> {
  const found = await stat(source).catch(() => undefined);
  if (!found && /[a-z]:\/\/|(experiment|example)=|^[\w-]{100,}$/.test(source)) {
    const [link] = labsIn(unquoted(source.replace(/^example=/, "#$&")));
    return [link ? asking(name, link.fields) : { name, open: () => unpack(source) }];
  }
  try {
    if (!found?.isDirectory()) {
      const isMail = found?.isFile() && /\.eml$/i.test(source);
      const held = isMail ? await inMail(source) : inText(source, await readFile(source));
      if (held.length === 0) throw new Error("this is not an experiment, and holds no link to one");
      return held;
    }
    const files = (await readdir(source)).filter(
      (file) => !/^(\.|__MACOSX$|Thumbs\.db$|desktop\.ini$)/.test(file),
    );
    if (files.length === 0) throw new Error("the folder is empty");
    const all: Submission[] = [];
    for (const file of files.sort(new Intl.Collator("en", { numeric: true }).compare)) {
      all.push(...(await findSubmissions(join(source, file), name, true)));
    }
    return all.map((each) =>
      isNested ? { ...each, within: [source, ...(each.within ?? [])] } : each,
    );
  } catch (error) {
    return [failing(source, error)];
  }
}
