// Makes the calls that standard input lists with the npm package, and prints what each gave or threw.

import { readFileSync } from "node:fs";
import { init, Model, risk } from "../../dist/riskgrad.js";

await init();
const revive = (_, value) => (value?.nonFinite === undefined ? value : Number(value.nonFinite));
const replace = (_, value) => {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  return typeof value === "number" && !Number.isFinite(value) ? { nonFinite: `${value}` } : value;
};

/** Each link of a chain is a method of what the last one gave, with its arguments and options. */
function follow(chain) {
  try {
    let subject = Object.assign(Object.create(Model), { risk });
    for (const [name, args, options] of chain) {
      const given = Object.keys(options).length > 0 ? [...args, options] : args;
      subject = typeof subject[name] === "function" ? subject[name](...given) : subject[name];
    }
    return { result: subject };
  } catch ({ code, context, message }) {
    return { code, context, message };
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8"), revive).map(follow), replace));
