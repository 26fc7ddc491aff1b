import assert from "node:assert/strict";
import { test } from "node:test";
import { init, Model } from "../../dist/riskgrad.js";

await init();

test("against a ball for each action, a long queue is the queue that is pushed up, in few rounds", () => {
  const length = 10_000;
  const queue = (push) => {
    const rows = Array.from({ length }, (_, at) =>
      [0.2, 0.4, 0.6].flatMap((service) => {
        const moves = [
          [Math.max(at - 1, 0), service - push],
          [at, 0.65 - service],
          [Math.min(at + 1, length - 1), 0.35 + push],
        ];
        return moves.map(
          ([to, chance]) => `${at},${service},${to},${chance},${0.01 * at + 20 * service ** 2}`,
        );
      }),
    );
    return Model.fromCSV(["from,action,to,probability,cost", ...rows.flat()].join("\n"), {
      discount: 0.9999,
    });
  };
  let rounds = 0;
  const ball = { kind: "robust", distance: "l1", rectangular: "sa", radius: 0.2 };
  const robust = queue(0).solve(ball, { tolerance: 1e-5, onProgress: () => rounds++ });
  // A longer queue is always worse, so the adversary moves all that it may from service to arrival.
  const pushed = queue(0.1).solve({ kind: "mean" }, { tolerance: 1e-5 });
  assert.ok(robust.converged);
  assert.equal(robust.values.length, queue(0).states.length);
  assert.ok(robust.values.every((value, at) => Math.abs(value - pushed.values[at]) < 1e-4));
  assert.ok(rounds < 50, `${rounds} rounds`);
});
