// What the slopes at a policy are like, in plain words. It holds whichever algorithm got there.

import type { Diagnosis, Objective } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import type { Sense } from "../../experiment/sense.js";
import { shorten } from "../../widgets/format.js";

export function describeCause(
  { cause, ...place }: Diagnosis,
  objective: Objective,
  { words }: Sense,
): string {
  const [state, action] = [place.state, place.action].map((name) => `“${shorten(name ?? "", 24)}”`);
  const move = `a little more of ${action} in ${state}`;
  const gain = `${action} would do better in ${state}`;
  switch (cause) {
    case "optimum":
      return "This policy is optimal.";
    case "slope":
      return `This policy is on a slope: ${move} ${words.lowers} the value.`;
    case "kink":
      return `This policy is at a kink, or the ${words.bottom} of a narrow ${words.valley}: the gradient asks for ${move}, but that ${words.raises} the value.`;
    case "minimum":
      return `This policy is a local ${words.minimum}: ${move} ${words.raises} the value, though a lot more leads to a better policy.`;
    case "plateau":
      return `This policy is on a plateau: ${move} changes nothing${can(objective, "measure") ? ", since the adversary still fills the tail with outcomes as bad" : ""}.`;
    case "ridge":
      return `This policy is on a ${words.ridge}: the gradient is 0, and yet ${move} ${words.lowers} the value.`;
    case "unweighted":
      return `This policy is on a plateau: ${gain}, but the adversary all but never lets it get there.`;
    case "unvisited":
      return `The gradient misses that ${gain}, since this policy all but never visits it.`;
    case "time":
      return `This policy ignores the time: ${gain} at some times, but not at others.`;
    case "infinite":
      return `The value is infinite, so the gradient says nothing${place.state === undefined ? "" : `. The optimum plays ${action} in ${state}`}.`;
  }
}
