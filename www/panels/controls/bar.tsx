// The bar that chooses the objective and the algorithm.

import { batch } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import type { Objective } from "../../api/bindings.js";
import { can } from "../../api/capabilities.js";
import { algorithmsFor, defaults, entries, entry, settingOf } from "../../experiment/catalogue.js";
import {
  CRITERIA,
  type Criterion,
  criterionOf,
  hasBothCriteria,
  withCriterion,
} from "../../experiment/criterion.js";
import { obstacleTo } from "../../experiment/guarantee.js";
import { panelsFor } from "../../experiment/scenes.js";
import { Button, Segments } from "../../widgets/buttons.js";
import { Field, NumberField, Select } from "../../widgets/fields.js";
import { useSense } from "../../widgets/host.js";
import { Menu } from "../../widgets/overlays.js";
import { useSession } from "../frame/context.js";
import { ParameterControl } from "./parameters.js";
import { Remarks } from "./remarks.js";
import { Transport } from "./transport.js";

function SenseSwitch(): JSX.Element {
  const session = useSession();
  return (
    <Segments
      label="Numbers are"
      value={useSense().isReward}
      options={[
        [false, "Costs"],
        [true, "Rewards"],
      ]}
      onChange={(rewards) => session.look({ rewards: rewards || undefined })}
    />
  );
}

function ObjectiveControls({ children }: { children: ComponentChildren }): JSX.Element {
  const session = useSession();
  const { words } = useSense();
  const [{ objective }] = session.store.work.value.runs;
  const { summary, parameters } = entry("objectives", objective.kind);
  const disabled = session.lockOn("objective");
  const model = session.results.problem.value?.model;
  const offered = entries("objectives").filter(
    ({ name: kind }) => kind === objective.kind || !obstacleTo({ kind }, model),
  );
  // If the views are still the default ones, switch to the defaults of the new objective.
  const withViews = (change: () => void): void =>
    batch(() => {
      change();
      if (session.view.peek().panels.join() === panelsFor(objective).join())
        session.look({ panels: panelsFor(session.store.work.peek().runs[0].objective) });
    });
  return (
    <div class="group">
      {children}
      <Field caption={words.Minimise} help={summary}>
        <Select<string>
          label="Objective"
          value={objective.kind}
          disabled={disabled}
          options={offered.map(({ name, label }) => [name, label])}
          onChange={(kind) => withViews(() => session.chooseKind(kind))}
        />
      </Field>
      {can(objective, "measure") && (
        <Field
          caption="of"
          help="Whether the measure is applied at every step, which is the nested risk, or once to the episode's total."
        >
          <Select<Criterion>
            label="Risk of"
            value={criterionOf(objective)}
            disabled={
              disabled ||
              (!hasBothCriteria(objective) && "This measure applies only to the whole episode.")
            }
            options={[
              ["step", CRITERIA.step],
              ["total", CRITERIA.total],
            ]}
            onChange={(to) =>
              withViews(() => session.chooseObjective(withCriterion(objective, to)))
            }
          />
        </Field>
      )}
      {parameters
        .filter(({ label }) => label)
        .map((parameter) => (
          <ParameterControl
            key={parameter.name}
            {...{ parameter, disabled }}
            value={settingOf(objective, parameter.name)}
            onChange={(value, gesture) =>
              session.changeMethod(
                { objective: { ...objective, [parameter.name]: value } as Objective },
                gesture,
              )
            }
          />
        ))}
    </div>
  );
}

function AlgorithmControls(): JSX.Element {
  const session = useSession();
  const [{ objective, algorithm, settings, seed, policy }] = session.store.work.value.runs;
  const { summary, parameters } = entry("algorithms", algorithm);
  const disabled =
    session.lockOn("algorithm") ||
    (algorithmsFor(objective).length === 0 && "No algorithm works with this objective.");
  const offered = entries("algorithms").filter(
    ({ name }) => name === algorithm || algorithmsFor(objective).includes(name),
  );
  return (
    <div class="group">
      <Field caption="Algorithm" help={summary}>
        <Select
          label="Algorithm"
          value={algorithm}
          disabled={disabled}
          options={offered.map(({ name, label }) => [name, label])}
          onChange={(algorithm) =>
            session.changeMethod({ algorithm, settings: defaults(entry("algorithms", algorithm)) })
          }
        />
      </Field>
      <Menu label="Step size and settings" icon="sliders">
        <div class="form">
          <p>{summary}</p>
          {parameters
            .filter(({ label }) => label)
            .map((parameter) => (
              <ParameterControl
                key={parameter.name}
                {...{ parameter, disabled }}
                value={settings[parameter.name]}
                onChange={(value, gesture) =>
                  session.changeMethod(
                    { settings: { ...settings, [parameter.name]: value } },
                    gesture,
                  )
                }
              />
            ))}
          <Field caption="Seed" help="Seeds the learner's samples and the simulated episodes.">
            <NumberField
              label="Seed"
              value={seed}
              whole
              bounds={[0, 2 ** 32 - 1]}
              disabled={session.lockOn("seed")}
              onChange={(seed) => session.changeMethod({ seed })}
            />
          </Field>
          <Button
            disabled={session.lockOn("policy") || (!policy && "The run starts there already.")}
            onClick={() => session.restart({ policy: undefined })}
          >
            Start from the uniform policy
          </Button>
        </div>
      </Menu>
    </div>
  );
}

/**
 * With `still`, there is no run to control. An embedded lab has no switch between costs and rewards,
 * because the text around it is written in one of the two.
 */
export function Controls({
  still,
  hasSwitch,
  children,
}: {
  still: boolean;
  hasSwitch: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <section class="controls" aria-label="Controls">
      <ObjectiveControls>{hasSwitch && <SenseSwitch />}</ObjectiveControls>
      {!still && (
        <div class="group method">
          <AlgorithmControls />
          <Transport />
        </div>
      )}
      {children}
      <Remarks still={still} />
    </section>
  );
}
