// The sources of the built-in lessons, by the names that links give them, in their order.

import risk from "text.webpack[asset/source]!=!../lessons/texts/1-risk.md";
import nested from "text.webpack[asset/source]!=!../lessons/texts/2-nested.md";
import memory from "text.webpack[asset/source]!=!../lessons/texts/3-memory.md";
import landscape from "text.webpack[asset/source]!=!../lessons/texts/4-landscape.md";
import certificate from "text.webpack[asset/source]!=!../lessons/texts/5-certificate.md";
import samples from "text.webpack[asset/source]!=!../lessons/texts/6-samples.md";
import cliffwalk from "text.webpack[asset/source]!=!../lessons/texts/7-cliffwalk.md";
import robust from "text.webpack[asset/source]!=!../lessons/texts/8-robust.md";
import bridge from "text.webpack[asset/source]!=!../lessons/texts/9-bridge.md";
import data from "text.webpack[asset/source]!=!../lessons/texts/10-data.md";

export const BUILT_IN = Object.entries({
  risk,
  nested,
  memory,
  landscape,
  certificate,
  samples,
  cliffwalk,
  robust,
  bridge,
  data,
});
