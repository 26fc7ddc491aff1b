// Finds the experiments in what `riskgrad run` is given: links, files of links, files and folders.

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { kindOf } from "../engine/source.js";
import { readExperiment } from "../experiment/document.js";
import { unpack } from "../experiment/link.js";
import { shorten } from "../widgets/format.js";
import { readFile } from "./terminal.js";

export interface Submission {
  name: string;
  /** Throws if the submission cannot be read. */
  open(): ReturnType<typeof readExperiment>;
}

const LINK = /(?:[a-z]+:\/\/[^\s"'<>#,;]*)?#(?:[\w=%,&;-]*[&;])?experiment=([\w-]*)[\w=%&-]*/g;

function inText(path: string, text: string): Submission[] {
  if (kindOf(text) === "model")
    throw new Error("this is a model, not an experiment; riskgrad solve reads models");
  if (kindOf(text) !== "csv") return [{ name: path, open: () => readExperiment(text) }];
  // A saved web page has its link twice, as the address and as the text.
  const links = text.split(/\r\n?|\n/).flatMap((line, at) => {
    const label = shorten(
      line
        .replace(LINK, "")
        .replace(/<[^>]*>|[\s",;]+/g, " ")
        .trim(),
      40,
    );
    return [...new Set(Array.from(line.matchAll(LINK), ([, packed = ""]) => packed))].map(
      (packed) => ({ packed, name: `${path}:${at + 1} ${label}`.trim() }),
    );
  });
  if (links.length === 0) throw new Error("this is not an experiment, and holds no link to one");
  return links.map(({ packed, name }) => ({
    name: links.length > 1 ? name : path,
    open: () => unpack(packed),
  }));
}

/** `label` names a link that is given as it is. */
export async function findSubmissions(source: string, label: string): Promise<Submission[]> {
  const found = await stat(source).catch(() => undefined);
  if (!found && /^[a-z]+:\/\/|experiment=|^[\w-]{100,}$/.test(source))
    return [{ name: label, open: () => unpack(source) }];
  try {
    if (!found?.isDirectory()) return inText(source, await readFile(source));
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
    return [
      {
        name: source,
        open: () => {
          throw error;
        },
      },
    ];
  }
}
