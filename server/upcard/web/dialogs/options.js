// A drawer at the edge, so that each change can be seen on the table.

import { CardBack } from "../art/card.js";
import { t } from "../language/phrases.js";
import { LanguagePicker } from "../language/picker.js";
import { house } from "../session/connection.js";
import * as options from "../session/options.js";
import { tableSession } from "../play/current-session.js";
import { Dialog, Ok } from "../ui/dialog.js";
import { Check } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Tabs } from "../ui/tabs.js";
import { AutoPlayForm } from "./autoplay/autoplay.js";

/** @import {Signal} from "@preact/signals" */

/** @type {Record<string, string>} */
const NAMES = {
  slow: t("Slow"),
  medium: t("Medium"),
  fast: t("Fast"),
  fastest: t("Fastest"),
  traditional: t("Traditional"),
  metal: t("Metal"),
  beach: t("Beach"),
  crimson: t("Crimson"),
  sapphire: t("Sapphire"),
  deco: t("Deco"),
  lagoon: t("Lagoon"),
  automatic: t("Automatic"),
  green: t("Green"),
  blue: t("Blue"),
  teal: t("Teal"),
  red: t("Red"),
  purple: t("Purple"),
  charcoal: t("Charcoal"),
};

/** @type {Record<string, string>} */
const SILENCERS = {
  all: t("Switch off All sounds"),
  game: t("Switch off Game sounds"),
  win: t("Switch off Win sounds"),
  background: t("Switch off Background sounds"),
  advanced: t("Switch off Advanced sounds"),
};

/**
 * @param {{legend: string, option: Signal<string>, values: string[],
 *   sample?: (value: string) => unknown}} props
 */
const Choices = ({ legend, option, values, sample }) => html`
  <fieldset>
    <legend>${legend}</legend>
    <div class="choices">
      ${values.map(
        (value) => html`
          <label class="choice">
            <input
              type="radio"
              name=${legend}
              checked=${option.value === value}
              onChange=${() => (option.value = value)}
            />
            ${sample?.(value)}${NAMES[value]}
          </label>
        `,
      )}
    </div>
  </fieldset>
`;

/** @param {{label: string, option: Signal<boolean>, disabled?: boolean}} props */
const Switch = ({ label, option, disabled }) =>
  html`<${Check}
    label=${label}
    checked=${option.value}
    disabled=${disabled}
    onChange=${() => (option.value = !option.value)}
  />`;

function Sounds() {
  const off = options.silenced.value;
  /** @param {string} kind */
  function toggle(kind) {
    options.silenced.value = off.includes(kind) ? off.filter((it) => it !== kind) : [...off, kind];
  }
  return html`
    <fieldset>
      <legend>${t("Sounds")}</legend>
      ${["all", ...options.SOUND_KINDS].map(
        (kind) => html`
          <${Check}
            label=${SILENCERS[kind]}
            checked=${!options.isAudible(kind)}
            disabled=${kind !== "all" && off.includes("all")}
            onChange=${() => toggle(kind)}
          />
        `,
      )}
    </fieldset>
  `;
}

const General = () => html`
  <${LanguagePicker} />
  <${Choices} legend=${t("Speed")} option=${options.speed} values=${Object.keys(options.PACES)} />
  <${Sounds} />
  <fieldset>
    <legend>${t("Help")}</legend>
    ${
      house.value?.hints &&
      html`
        <${Switch} label=${t("Coach: advise and grade my moves")} option=${options.coaching} />
        <${Switch}
          label=${t("Grade only after the move")}
          option=${options.gradesOnly}
          disabled=${!options.coaching.value}
        />
        ${house.value.rule_sets.some(({ rules }) => rules.penetration) && html`<${Switch} label=${t("Coach my count")} option=${options.coachesCount} disabled=${!options.coaching.value} />`}
      `
    }
    <${Switch} label=${t("Keyboard shortcuts")} option=${options.shortcuts} />
  </fieldset>
`;

/** @param {string} style @param {string} colour */
const swatch = (style, colour) =>
  html`<i class="swatch" data-style=${style} data-colour=${colour} />`;

export function OptionsDialog() {
  const { style, back, colour } = options;
  const panels = {
    [t("General")]: html`<${General} />`,
    AutoPlay:
      tableSession.value &&
      house.value?.autoplay &&
      html`<${AutoPlayForm} session=${tableSession.value} />`,
    [t("Style")]: html`<${Choices}
      legend=${t("Table style")}
      option=${style}
      values=${options.STYLES}
      sample=${(/** @type {string} */ it) => swatch(it, colour.value)}
    />`,
    [t("Cards")]: html`<${Choices}
      legend=${t("Card backs")}
      option=${back}
      values=${options.BACKS}
      sample=${(/** @type {string} */ it) => html`<${CardBack} design=${it} />`}
    />`,
    [t("Colour")]: html`<${Choices}
      legend=${t("Table colour")}
      option=${colour}
      values=${options.COLOURS}
      sample=${(/** @type {string} */ it) => swatch(style.value, it)}
    />`,
  };
  return html`
    <${Dialog} title=${t("Options")} shape="drawer" footer=${html`<${Ok} />`}
      ><${Tabs} panels=${panels}
    /><//>
  `;
}
