// The graph as a TikZ picture that needs no library.

import { groups } from "d3-array";
import type { Draft } from "../../experiment/document.js";
import { own } from "../../experiment/draft.js";
import type { Sense } from "../../experiment/sense.js";
import type { XY } from "../../plot/shapes.js";
import { show } from "../../widgets/format.js";
import { arrange, positionsOf } from "../model/graph/layout.js";

const PAGE = { width: 600, height: 380, em: 12 };
const PER_CENTIMETRE = 45;
const WORDS: Record<string, string> = {
  "\\": "textbackslash",
  "^": "textasciicircum",
  "~": "textasciitilde",
  "<": "textless",
  ">": "textgreater",
  "|": "textbar",
  '"': "textquotedbl",
};

function escapeTex(text: string): string {
  return text
    .replace(/[\\^~<>|"#$%&_{}]/g, (mark) => (WORDS[mark] ? `\\${WORDS[mark]}{}` : `\\${mark}`))
    .replace(/\p{Cc}/gu, " ");
}

const number = (value: number): string =>
  `$${show(value)
    .replaceAll("−", "-")
    .replace(/e(-?\d+)/, "\\cdot10^{$1}")}$`;
const place = ([x, y]: XY): string =>
  `(${(x / PER_CENTIMETRE).toFixed(2)}, ${(-y / PER_CENTIMETRE).toFixed(2)})`;

export function toTikz(draft: Draft, { of, words }: Sense): string {
  const { nodes, hubs } = arrange(PAGE, draft, positionsOf(draft));
  const id = (state: string): string => `s${draft.states.indexOf(state)}`;
  const states = [...nodes.values()].map(({ name, at }) => {
    const cost = own(draft.stateCosts, name);
    return `\\node[state${own(draft.start, name) ? ", very thick" : ""}] (${id(name)}) at ${place(at)} {{${escapeTex(name)}}${cost ? `\\\\{${words.cost} ${number(of(cost))}}` : ""}};`;
  });
  const actions = hubs.flatMap(({ from, action, at, outcomes }, hub) => [
    `\\node[action] (a${hub}) at ${place(at)} {${escapeTex(action)}};`,
    `\\draw (${id(from)}) -- (a${hub});`,
    ...groups(outcomes, ({ to }) => to).flatMap(([to, twins]) =>
      twins.map(({ probability, cost }, twin) => {
        const text = `${number(probability)}${cost ? `, ${words.cost} ${number(of(cost))}` : ""}`;
        return `\\draw[->] (a${hub}) to[bend left=${(to === from ? 50 : 8) + 22 * twin}] node[outcome] {${text}} (${id(to)});`;
      }),
    ),
  ]);
  return `% Needs \\usepackage{tikz} and \\usepackage[T1]{fontenc}. For names in other scripts, use LuaLaTeX with a font that has them.
\\begin{tikzpicture}[>=stealth,
  state/.style={draw, rounded corners, align=center, minimum size=8mm},
  action/.style={draw, rounded corners=5pt, fill=black!6, font=\\footnotesize},
  outcome/.style={fill=white, inner sep=1pt, font=\\scriptsize}]
${[...states, ...actions].map((command) => `  ${command}`).join("\n")}
\\end{tikzpicture}
`;
}
