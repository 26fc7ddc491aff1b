// What descent meets at the policy, in plain words.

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
  const isRisk = can(objective, "measure");
  switch (cause) {
    case "optimum":
      return `This policy is optimal, so ${words.descent} has nothing left to gain.`;
    case "slope":
      return `${words.Descent} need not stop here: ${move} ${words.lowers} the value.`;
    case "kink":
      return `${words.Descent} is at a kink, or the ${words.bottom} of a narrow ${words.valley}. The gradient asks for ${move}, but that already ${words.raises} the value, so steps bounce or stall.`;
    case "minimum":
      return `${words.Descent} stops at a local ${words.minimum}, on an edge of the policies: ${move} ${words.raises} the value, though a large change there leads to a better policy.`;
    case "plateau":
      return `${words.Descent} stops on a plateau: ${move} changes nothing${isRisk ? ", because the adversary still fills the tail with outcomes that are as bad" : ""}. Only a larger change would help.`;
    case "ridge":
      return `${words.Descent} stops on a ${words.ridge}. The gradient is 0, and yet ${move} ${words.lowers} the value.`;
    case "unweighted":
      return `${words.Descent} stops on a plateau: ${gain}, but the adversary moves the weight to worse outcomes and all but never lets the policy get there. So the gradient does not see the gain.`;
    case "unvisited":
      return `${words.Descent} stops because of a state that the policy all but never visits: ${gain}, but the gradient does not see that, and until it is mended the way there looks no better.`;
    case "time":
      return `${words.Descent} stops because the policy ignores the time: ${gain} at some times, but not at others. The optimum may use the time.`;
    case "infinite":
      return `The value is infinite, so the gradient says nothing${place.state === undefined ? "" : `. The optimum plays ${action} in ${state}`}. Until the value is finite, ${words.descent} follows a discount just below 1.`;
  }
}
