// The Python package's objectives, and the types and help of its options, written from the core's catalogue.

/** @import { Catalogue, Domain, Entry, Parameter } from "../pkg/riskgrad.js" */

export const snakeCase = (/** @type {string} */ name) =>
  name.replace(/[A-Z]/g, "_$&").toLowerCase();
const capitalised = (/** @type {string} */ word) =>
  word.replace(/^./, (first) => first.toUpperCase());
const literal = (/** @type {unknown} */ value) =>
  typeof value === "boolean" ? capitalised(String(value)) : JSON.stringify(value);
export const oneOf = (/** @type {unknown[]} */ values) =>
  `Literal[${values.map(literal).join(", ")}]`;

/** Structured data is checked by its owner in the core, so only the plainest kinds have a type here. */
const DATA = new Map([
  ["string", "str"],
  ["ArrayLike<number>", "ArrayLike"],
  ["Record<string, number>", "Mapping[str, float]"],
  ["Record<string, number | unknown[]>", "Mapping[str, float | list[Any]]"],
]);

/**
 * @param {Domain} domain
 * @returns {string}
 */
function typeOf(domain) {
  if (domain.type === "choice") return oneOf(domain.options);
  if (domain.type === "data") return DATA.get(domain.typescript) ?? "Any";
  return { number: "float", integer: "int", flag: "bool" }[domain.type];
}

/**
 * Breaks a paragraph into lines, and indents those after the first.
 * @param {string} text
 * @returns {string}
 */
const wrapped = (text) =>
  text
    .replace(/\s+/g, " ")
    .replace(/(.{1,84})( |$)/g, "$1\n    ")
    .trimEnd();
export const indented = (/** @type {string} */ text) => text.replace(/^(?=.)/gm, "    ");

/**
 * @param {Parameter[]} parameters
 * @returns {string}
 */
function helpOn(parameters) {
  const lines = parameters.map(({ name, help, domain, initial, defaults }) => {
    const remarks = [
      help.replace(/`[a-z]\w*`/g, snakeCase),
      domain.type === "choice" && `One of ${domain.options.map(literal).join(", ")}.`,
      defaults && `Default ${literal(initial)}.`,
    ];
    return wrapped(`${snakeCase(name)}: ${remarks.filter(Boolean).join(" ")}`);
  });
  return lines.join("\n");
}

/**
 * @param {Entry[]} entries
 * @returns {string}
 */
const helpOnEach = (entries) =>
  entries
    .map(
      ({ name, summary, parameters }) =>
        `${wrapped(`"${name}": ${summary}`)}\n${indented(helpOn(parameters))}`,
    )
    .join("\n\n");

/**
 * The kind in capitals as its label has them, so that `mean-cvar` is `MeanCVaR`.
 * @param {Entry} entry
 * @returns {string}
 */
function className({ name, label }) {
  const written = (/** @type {string} */ word) =>
    label.split(/[ -]/).find((each) => each.toLowerCase() === word) ?? word;
  return name.split("-").map(written).map(capitalised).join("");
}

/**
 * @param {Parameter} parameter
 * @returns {string}
 */
function fieldOf({ name, domain, required }) {
  const field = `${snakeCase(name)}: ${typeOf(domain)}`;
  if (!required) return `${field} | None = None`;
  const isOnlyChoice = domain.type === "choice" && domain.options.length === 1;
  return isOnlyChoice ? `${field} = ${literal(domain.options[0])}` : field;
}

/**
 * @param {Entry} entry
 * @returns {string}
 */
function objectiveClass(entry) {
  const { name, summary, parameters } = entry;
  const help = parameters.length > 0 ? `\n\nArgs:\n${indented(helpOn(parameters))}\n` : "";
  const fields = parameters
    .map(fieldOf)
    .sort((a, b) => Number(a.includes("=")) - Number(b.includes("=")));
  const body = [`r"""${summary}${help}"""\n`, `kind: ClassVar[str] = "${name}"`, ...fields];
  return `@dataclass(frozen=True, repr=False)\nclass ${className(entry)}(Objective):\n${indented(body.join("\n"))}\n`;
}

/**
 * The options that any of `entries` takes. One that is None counts as left out.
 * @param {string} name
 * @param {Entry[]} entries
 * @returns {string}
 */
function optionsClass(name, entries) {
  /** @type {Map<string, Set<string>>} */
  const types = new Map();
  for (const { name, domain } of entries.flatMap(({ parameters }) => parameters))
    types.set(name, (types.get(name) ?? new Set()).add(typeOf(domain)));
  const fields = Array.from(
    types,
    ([name, own]) => `${snakeCase(name)}: ${[...own].join(" | ")} | None`,
  );
  return `class ${capitalised(name)}Options(TypedDict, total=False):\n${indented(fields.join("\n"))}\n`;
}

/**
 * @param {string[]} parts
 * @returns {string}
 */
export const file = (...parts) =>
  `"""Written by scripts/python.js. Edit its source instead."""\n\n${parts.join("\n\n")}\n`;

/**
 * @param {Catalogue} catalogue
 * @returns {Record<string, string>} The text of each module.
 */
export function pythonModules({ objectives, algorithms, examples, methods }) {
  const namesOf = (/** @type {{ name: string }[]} */ named) => named.map(({ name }) => name);
  const parameters = [objectives, algorithms, examples, methods]
    .flat()
    .flatMap((entry) => entry.parameters);
  const camelCase = namesOf(parameters).map((name) => [snakeCase(name), name]);
  const help = [
    ["algorithms", helpOnEach(algorithms)],
    ["examples", helpOnEach(examples)],
    ...methods.map(({ name, parameters }) => [name, helpOn(parameters)]),
  ];
  const dict = (/** @type {string[][]} */ pairs) =>
    JSON.stringify(Object.fromEntries(pairs), null, 4);
  const typing = (/** @type {string} */ names) =>
    `from collections.abc import Mapping\nfrom typing import Any, Literal, ${names}\n\nfrom numpy.typing import ArrayLike`;
  return {
    "__init__.py": file(),
    "names.py": file(`CAMEL_CASE = ${dict(camelCase)}`),
    "objectives.py": file(
      `from dataclasses import dataclass\n${typing("ClassVar")}\n\nfrom .._objective import Objective`,
      `__all__ = ${JSON.stringify(objectives.map(className))}\n`,
      ...objectives.map(objectiveClass),
    ),
    "options.py": file(
      typing("TypedDict"),
      `Algorithm = ${oneOf(namesOf(algorithms))}\nExample = ${oneOf(namesOf(examples))}\n`,
      optionsClass("train", algorithms),
      optionsClass("example", examples),
      ...methods.map((entry) => optionsClass(entry.name, [entry])),
      `HELP = ${dict(help)}`,
    ),
  };
}
