import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { randomInt, randomLcg } from "d3-random";
import { assertClose, cli, fixture, fixturePath, pack, riskgrad, root, scratch } from "./common.js";

const { write } = scratch();
const CVAR = '{"kind": "cvar", "alpha": 0.5}';
const CSV = "from,action,to,probability,cost\na,go,a,0.5,1\na,go,b,0.5,3\n";
const experiment = () => JSON.parse(fixture("experiment-1.json"));

test("help and mistyped commands", () => {
  assert.match(riskgrad("--help").stdout, /riskgrad solve FILE/);
  for (const args of [["slove"], ["solve"], ["run"], ["solve", "a", "--fast"], ["--port", "x"]]) {
    const { status, stdout, stderr } = riskgrad(...args);
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, /--help/);
  }
});

test("solve prints the optimum", () => {
  const { stdout } = riskgrad("solve", fixturePath("model-1.json"), "--objective", CVAR, "--json");
  const { value, ...rest } = JSON.parse(stdout);
  assertClose(value, 0.36);
  assert.deepEqual(Object.keys(rest), [
    "values",
    "policy",
    "errorBound",
    "converged",
    "method",
    "rounds",
    "actionValues",
    "states",
    "actions",
  ]);
  assert.match(riskgrad("solve", fixturePath("model-1.json")).stdout, /choose +0\.18 +risky/);
});

test("solve reads a CSV however it was saved", () => {
  const semicolons = CSV.replaceAll(",", ";").replaceAll(".", ",").replaceAll("\n", "\r\n");
  for (const bytes of [CSV, `\ufeff${semicolons}`, Buffer.from(`\ufeff${CSV}`, "utf16le")]) {
    const args = [write("model.csv", bytes), "--discount", "0.5", "--start", "a", "--json"];
    assertClose(JSON.parse(riskgrad("solve", ...args).stdout).value, 2 / 0.75, 1e-8);
  }
});

test("solve names what is wrong", () => {
  const cases = [
    [[write("a.csv", CSV)], /--discount/],
    [[write("b.csv", CSV.replace("0.5,3", "0.4,3")), "--discount", "0.5"], /"a".*"go".*0\.9/],
    [[write("c.csv", CSV.replace("0.5,3", "half,3")), "--discount", "0.5"], /line 3.*half/],
    [["missing.csv"], /no file missing\.csv/],
    [[fixturePath("model-1.json"), "--objective", "{kind"], /--objective is not valid JSON/],
  ];
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = riskgrad("solve", ...args);
    assert.ok(status > 0 && stdout === "");
    assert.match(stderr, message);
  }
});

test("a version 1 experiment and link replay to their saved result", () => {
  const { stdout } = riskgrad(
    "run",
    fixturePath("experiment-1.json"),
    fixture("link-1.txt").trim(),
    "--json",
  );
  const rows = JSON.parse(stdout);
  assert.equal(rows.length, 2);
  for (const { value, agrees } of rows) {
    assertClose(value, experiment().runs[0].result.value);
    assert.ok(agrees);
  }
});

test("run marks a folder, flags locked fields and carries on past a bad submission", () => {
  const marking = scratch();
  const submit = (name, change) => {
    const copy = experiment();
    change(copy);
    const text = JSON.stringify(copy);
    marking.write(
      name,
      name.endsWith(".txt") ? `https://x.example/#experiment=${pack(text)}` : text,
    );
  };
  submit("1.txt", (copy) => copy.model.transitions.reverse());
  submit("2.json", (copy) => {
    copy.runs[0].objective.alpha = 1;
    copy.view.lock = [];
  });
  marking.write("3.txt", fixture("link-1.txt").slice(0, 200));
  submit("4.txt", (copy) => Object.assign(copy.model, { discount: 0.1 }));
  submit("5.json", (copy) => Object.assign(copy.runs[0].result, { value: 0 }));
  submit("6.json", (copy) => Object.assign(copy, { version: 4 }));
  const args = ["run", marking.folder, "--against", fixturePath("experiment-1.json")];
  const { status, stdout } = riskgrad(...args);
  const checks = [/ok$/, /CHANGED objective/, /cut short/, /CHANGED model/, /DIFFERS/, /newer/];
  const lines = stdout.trim().split("\n").slice(1);
  assert.deepEqual([status, lines.length], [1, checks.length]);
  for (const [at, check] of checks.entries()) assert.match(lines[at], check);
});

test("run reads links as a class hands them in", () => {
  const link = fixture("link-1.txt").trim();
  const checks = (name, text) =>
    JSON.parse(riskgrad("run", write(name, text), "--json").stdout).map(
      ({ agrees, error }) => error ?? agrees,
    );
  const wrapped = link.match(/.{1,72}/g).join("\r\n> ");
  assert.deepEqual(checks("mail.txt", `Here it is:\r\n> ${wrapped}\r\nThanks\r\n`), [true]);
  assert.deepEqual(checks("class.csv", `id,link\n1,"See\nhere: ${link}"\n2,\n,\n3,${link}\n`), [
    true,
    "this row holds no link",
    true,
  ]);
});

test("a lesson or its page is an assignment", () => {
  const source = write(
    "homework.md",
    readFileSync(join(root, "www/lessons/texts/5-certificate.md")),
  );
  riskgrad("lesson", source);
  for (const assignment of [source, source.replace(".md", ".html")]) {
    const { stdout } = riskgrad("run", fixturePath("experiment-1.json"), "--against", assignment);
    assert.match(stdout, /CHANGED model$/m);
  }
});

test("a damaged link gives a result or a message", () => {
  const upTo = (most) => randomInt.source(random)(most)();
  const [random, text] = [randomLcg(1), JSON.stringify(experiment())];
  const tokens = text.match(/"[^"]*"|[-\d.e]+|./g);
  const wrong = ["null", "-1", "1e308", "[]", "{}", '"__proto__"', '""', "0", "true", "7"];
  const whole = pack(text);
  const links = Array.from({ length: 400 }, (_, at) => {
    const cut = upTo(whole.length);
    return at % 4
      ? pack(tokens.with(upTo(tokens.length), wrong[upTo(wrong.length)]).join(""))
      : `${whole.slice(0, cut)}A${whole.slice(cut + upTo(9))}`;
  });
  links.push(pack(" ".repeat(1e8)));
  const file = write("links.txt", links.map((link) => `#experiment=${link}`).join("\n"));
  const rows = JSON.parse(riskgrad("run", file, "--json").stdout);
  assert.equal(rows.length, links.length);
  for (const { value, error } of rows) {
    if (error) assert.doesNotMatch(error, /unreachable|Cannot read|not a function|not iterable/);
    else assert.ok(Number.isFinite(value));
  }
  assert.match(rows.at(-1).error, /limit of 20 MB/);
});

test("lesson writes one page, and names the line of a mistake", () => {
  const source = readFileSync(join(root, "www/lessons/texts/4-landscape.md"), "utf8");
  const file = write("mine.md", `${source}\n<img src=x onerror=alert(1)>`);
  assert.equal(riskgrad("lesson", file).status, 0);
  const page = readFileSync(file.replace(".md", ".html"), "utf8");
  assert.match(page, /id="riskgrad-lesson">.*Two minima and a plateau/);
  assert.doesNotMatch(page, /(<|\\u003c)img src=x/);
  for (const [from, to, message] of [
    ["{{safe.value}}", "{{safe.valu}}", /line 7: .*"valu"/],
    ['"alpha": 0.6', '"alpha": 6', /line \d+: .*alpha.*6/],
    ["\\frac{1", "\\frak{1}\\nope{1", /line \d+: .*nope/],
  ]) {
    assert.match(riskgrad("lesson", write("bad.md", source.replace(from, to))).stderr, message);
  }
});

test("serve gives the built files on loopback, and nothing else", async (context) => {
  const server = spawn(process.execPath, [cli, "serve", "--port", "0"]);
  context.after(() => server.kill());
  const [, port] = /http:\/\/127\.0\.0\.1:(\d+)\//.exec(await once(server.stdout, "data"));
  const status = async (path) =>
    (await once(get({ host: "127.0.0.1", port, path }), "response"))[0].resume().statusCode;
  const paths = ["/", "/riskgrad.html", "/../package.json", "/%2e%2e/package.json", "/%"];
  assert.deepEqual(await Promise.all(paths.map(status)), [200, 200, 404, 404, 404]);
  assert.match(riskgrad("serve", "--port", port).stderr, /cannot listen/);
});
