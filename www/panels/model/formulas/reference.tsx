// What can be written in a formula.

import type { JSX } from "preact";

const ENTRIES = [
  ["+ - * / ^", "Arithmetic. -2^2 is −4."],
  ["< <= > >= == !=", "1 if true and 0 if false, as in 5 * (order > 0)."],
  ["&& ||", "And, or."],
  ["if(c, a, b)", "a if c is true, and otherwise b."],
  ["min max abs floor exp ln", "Functions, as in max(x, 0)."],
  ["bernoulli(p)", "Noise that is 1 with probability p, and otherwise 0."],
  ["binomial(n, p)", "The successes in n trials."],
  ["uniform(a, b)", "A whole number from a to b."],
  ["poisson(mean)", "A count of arrivals."],
  ["choice(1, 0.7, -1, 0.3)", "Each value, followed by its probability."],
];

export function Reference(): JSX.Element {
  return (
    <div class="reference">
      <dl>
        {ENTRIES.map(([form, meaning]) => (
          <div key={form}>
            <dt>{form}</dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
      <p>
        The state and the actions are whole numbers. A choice's name is 1 when it is taken. Noise
        may depend on the state and the action.
      </p>
    </div>
  );
}
