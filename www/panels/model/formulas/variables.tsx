// The rows for the state, the actions and the noise, and the buttons that add to them.

import type { JSX } from "preact";
import { freshName, own } from "../../../experiment/draft.js";
import {
  type Action,
  MOST_NAMES,
  REAL,
  type Real,
  rolesOf,
  type System,
  withEntry,
  withKey,
} from "../../../experiment/formulas.js";
import { Button } from "../../../widgets/buttons.js";
import { Formula, Name, Row, useForm } from "./rows.js";

interface Props<Value> {
  name: string;
  value: Value;
  /** Its place among those of its kind. */
  at: number;
}

/** The first of the `usual` names that is free, or else a numbered one. */
function fresh(system: System, usual: string): string {
  const [roles, names] = [rolesOf(system), usual.split(" ")];
  return names.find((name) => !roles.has(name)) ?? freshName(names[0] ?? "", [...roles.keys()]);
}

/** Why nothing more can be added, if that is so. */
function useFullness(): string | false {
  return useForm().roles.size >= MOST_NAMES && `Formulas have at most ${MOST_NAMES} names.`;
}

const REAL_LABELS = { value: "Start of", min: "Least", max: "Greatest", points: "Points of" };

export function StateRow({ name, value, at }: Props<string | Real>): JSX.Element {
  const { editing, edit } = useForm();
  const isReal = typeof value !== "string";
  const formula = (key: keyof Real): JSX.Element => (
    <Formula
      field={isReal ? `start.${name}.${key}` : `start.${name}`}
      label={`${REAL_LABELS[key]} ${name}`}
      value={isReal ? value[key] : value}
      set={(system, text) => {
        const old = own(system.start, name);
        const first = typeof old === "object" ? { ...old, [key]: text } : text;
        return withEntry(system, "start", name, first);
      }}
    />
  );
  const switchKind = (system: System): System => {
    const old = own(system.start, name) ?? "0";
    const other =
      typeof old === "string" ? { value: old, min: "0", max: "10", points: "41" } : old.value;
    return withEntry(system, "start", name, other);
  };
  return (
    <Row
      caption={at === 0 ? "State" : ""}
      fields={
        isReal
          ? [
              [`start.${name}`],
              ...REAL.map((key): [string, string] => [`start.${name}.${key}`, value[key]]),
            ]
          : [[`start.${name}`, value]]
      }
      removal={[name, (system) => withEntry(withEntry(system, "start", name), "next", name)]}
    >
      <span class="phrase wide">
        <Name name={name} label={`Name of state variable ${at + 1}`} />
        starts at
        {formula("value")}
        {editing && (
          <Button
            pressed={isReal}
            title="A real variable is solved on evenly spaced points. Any other is a whole number."
            onClick={() => edit(switchKind)}
          >
            Real
          </Button>
        )}
      </span>
      {isReal && (
        <span class="phrase wide">
          from {formula("min")} to {formula("max")} on {formula("points")} points
        </span>
      )}
    </Row>
  );
}

export function DerivedRow({ name, value, at }: Props<string>): JSX.Element {
  return (
    <Row
      caption={at === 0 ? "Let" : ""}
      fields={[[`let.${name}`, value]]}
      removal={[name, (system) => withEntry(system, "let", name)]}
    >
      <span class="phrase wide">
        <Name name={name} label={`Name of formula ${at + 1}`} />=
        <Formula
          field={`let.${name}`}
          label={`Formula for ${name}`}
          value={value}
          set={(system, text) => withEntry(system, "let", name, text)}
        />
      </span>
    </Row>
  );
}

/** `isStray` marks a formula for a variable that the state lacks, which only a file can have. */
export function NextRow(props: Props<string | undefined> & { isStray: boolean }): JSX.Element {
  const { name, value, at, isStray } = props;
  return (
    <Row
      caption={at === 0 ? "Next" : ""}
      fields={[[`next.${name}`, value]]}
      {...(isStray && { removal: [name, (system) => withEntry(system, "next", name)] })}
    >
      <span class="phrase wide">
        <span class="name" data-role="state">
          {name}′
        </span>
        =
        <Formula
          field={`next.${name}`}
          label={`Next ${name}`}
          value={value}
          set={(system, text) => withEntry(system, "next", name, text)}
        />
      </span>
    </Row>
  );
}

export function NoiseRow({ name, value, at }: Props<string>): JSX.Element {
  return (
    <Row
      caption={at === 0 ? "Noise" : ""}
      fields={[[`noise.${name}`, value]]}
      removal={[name, (system) => withEntry(system, "noise", name)]}
    >
      <span class="phrase wide">
        <Name name={name} label={`Name of noise ${at + 1}`} />~
        <Formula
          field={`noise.${name}`}
          label={`Distribution of ${name}`}
          value={value}
          set={(system, text) => withEntry(system, "noise", name, text)}
        />
      </span>
    </Row>
  );
}

function ChoiceRows({ name, value, at }: Props<Record<string, string>>): JSX.Element {
  const { editing, edit } = useForm();
  const disabled = useFullness();
  const withChoice = (system: System, choice: string, text?: string): System => {
    const choices = own(system.actions, name) as Record<string, string>;
    return withEntry(system, "actions", name, withKey(choices, choice, text));
  };
  return (
    <>
      <Row
        caption={at === 0 ? "Action" : ""}
        fields={[[`actions.${name}`]]}
        removal={[name, (system) => withEntry(system, "actions", name)]}
      >
        <span class="phrase wide">
          <Name name={name} label={`Name of action ${at + 1}`} />
          is one of
          {editing && (
            <Button
              icon="plus"
              disabled={disabled}
              onClick={() => edit((system) => withChoice(system, fresh(system, "wait"), "1"))}
            >
              Choice
            </Button>
          )}
        </span>
      </Row>
      {Object.entries(value).map(([choice, condition], place) => (
        <Row
          key={place}
          fields={[[`actions.${name}.${choice}`, condition]]}
          removal={[choice, (system) => withChoice(system, choice)]}
        >
          <span class="phrase wide option">
            <Name name={choice} label={`Choice ${place + 1} of ${name}`} />
            if
            <Formula
              field={`actions.${name}.${choice}`}
              label={`Condition for ${choice}`}
              value={condition}
              set={(system, text) => withChoice(system, choice, text)}
            />
          </span>
        </Row>
      ))}
    </>
  );
}

export function ActionRows({ name, value, at }: Props<Action>): JSX.Element {
  if (!Array.isArray(value)) return <ChoiceRows {...{ name, value, at }} />;
  const end = (side: 0 | 1, label: string): JSX.Element => (
    <Formula
      field={`actions.${name}[${side}]`}
      label={`${label} ${name}`}
      value={value[side]}
      set={(system, text) => {
        const ends = own(system.actions, name) as string[];
        return withEntry(system, "actions", name, ends.with(side, text) as Action);
      }}
    />
  );
  return (
    <Row
      caption={at === 0 ? "Action" : ""}
      fields={[
        [`actions.${name}`],
        [`actions.${name}[0]`, value[0]],
        [`actions.${name}[1]`, value[1]],
      ]}
      removal={[name, (system) => withEntry(system, "actions", name)]}
    >
      <span class="phrase">
        <Name name={name} label={`Name of action ${at + 1}`} />
        from {end(0, "Least")}
      </span>
      <span class="phrase wide">to {end(1, "Greatest")}</span>
    </Row>
  );
}

const ADDITIONS: Record<string, (system: System) => System> = {
  Parameter: (system) =>
    withEntry(system, "parameters", fresh(system, "p q r"), { value: 0.5, min: 0, max: 1 }),
  List: (system) => withEntry(system, "parameters", fresh(system, "list"), { value: [1, 2, 3] }),
  State(system) {
    const name = fresh(system, "x y z");
    return withEntry(withEntry(system, "start", name, "0"), "next", name, name);
  },
  Action: (system) => withEntry(system, "actions", fresh(system, "u v"), ["0", "1"]),
  Choices: (system) =>
    withEntry(system, "actions", fresh(system, "decision"), {
      [fresh(system, "stop")]: "1",
      [fresh(system, "continue")]: "1",
    }),
  Noise: (system) => withEntry(system, "noise", fresh(system, "w"), "bernoulli(0.5)"),
  Let: (system) => withEntry(system, "let", fresh(system, "term"), "0"),
};

export function Additions(): JSX.Element {
  const { edit } = useForm();
  const disabled = useFullness();
  // A press applies what is being typed, which can move the buttons before it is released.
  const hold = ({ target, pointerId }: PointerEvent): void =>
    (target as Element).setPointerCapture(pointerId);
  return (
    <fieldset class="row" aria-label="Add to the formulas" onPointerDown={hold}>
      {Object.entries(ADDITIONS).map(([label, add]) => (
        <Button key={label} icon="plus" disabled={disabled} onClick={() => edit(add)}>
          {label}
        </Button>
      ))}
    </fieldset>
  );
}
