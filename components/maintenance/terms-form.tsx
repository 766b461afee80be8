import type { ComponentProps, ReactNode } from "react";
import { useId, useState } from "react";
import { present, unique } from "@/lib/common/collections";
import { listed } from "@/lib/common/words";
import type { Ask } from "@/lib/maintenance/planning/ask";
import { DESCRIPTORS, takesOut } from "@/lib/maintenance/actions/actions";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { useRead } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { DialogBody, DialogFooter } from "@/components/ui/controls/dialog";
import { Labelled } from "@/components/ui/controls/labelled";
import { Failure } from "@/components/ui/notice";
import { isRoll } from "@/lib/model/actions/traits";
import { readTerms, type Terms } from "./terms";
import { toLocal } from "@/components/ui/text/local-time";
import { useZone } from "@/components/ui/text/clock";

function Field({ label, hint, ...input }: { label: string; hint: ReactNode } & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="min-w-0 space-y-1">
      <Labelled label={label}>
        <input className="field w-full" aria-describedby={id} autoComplete="off" spellCheck={false} {...input} />
      </Labelled>
      <p id={id} className="text-xs text-muted">
        {hint}
      </p>
    </div>
  );
}

const Group = ({ legend, children }: { legend: string; children: ReactNode }) => (
  <fieldset className="grid min-w-0 gap-x-4 gap-y-3 sm:grid-cols-2 md:grid-cols-3">
    <legend className="mb-2 font-semibold">{legend}</legend>
    {children}
  </fieldset>
);

const AtOnce = ({ ask }: { ask: Ask }) => (
  <Field
    label={BOX_LABELS.atOnce}
    hint="The most that are out together. The site's limits hold too."
    name="atOnce"
    type="number"
    min={1}
    required={isRoll(ask.action)}
    defaultValue={ask.atOnce}
  />
);

/**
 * Chooses the worker's command that a roll runs. `chosen` stays in the list even if no worker offers it any more, or
 * the form would silently switch to "By a person".
 */
function WorkField({ chosen, onChoose }: { chosen: string; onChoose: (command: string) => void }) {
  const workers = useRead("activity", "/workers").data?.workers ?? [];
  const commands = unique(present([...workers.flatMap((worker) => worker.commands), chosen])).sort();
  function whereRun(command: string) {
    const names = workers.flatMap((worker) => (worker.present && worker.commands.includes(command) ? worker.name : []));
    return names.length > 0 ? `run by ${listed(names, 2)}` : "its worker is away";
  }
  return (
    commands.length > 0 && (
      <Labelled label={BOX_LABELS.run}>
        <select name="run" className="field w-full" value={chosen} onChange={({ target }) => onChoose(target.value)}>
          <option value="">By a person</option>
          {commands.map((command) => (
            <option key={command} value={command}>
              {command} ({whereRun(command)})
            </option>
          ))}
        </select>
      </Labelled>
    )
  );
}

function RollFields({ ask }: { ask: Ask }) {
  const [run, setRun] = useState(ask.run ?? "");
  return (
    <Group legend="The roll">
      <WorkField chosen={run} onChoose={setRun} />
      <AtOnce ask={ask} />
      <Field
        label={BOX_LABELS.firstWave}
        hint="These go first, and must pass the check before more go. Leave it empty for none."
        name="firstWave"
        type="number"
        min={1}
        defaultValue={ask.firstWave}
      />
      {!run && (
        <Labelled label={BOX_LABELS.workEnds}>
          <select name="workEnds" className="field w-full" defaultValue={ask.workEnds}>
            <option value="report">a person or a script reports it</option>
            <option value="reboot">the rabbit has rebooted</option>
          </select>
        </Labelled>
      )}
      <Field
        label={`${BOX_LABELS.expectFirmware} (optional)`}
        hint="Every drive must have it afterwards. Rabbits that have it already are left out."
        name="expectFirmware"
        defaultValue={ask.expectFirmware}
      />
      <Labelled label={BOX_LABELS.expectReboot}>
        <select name="expectReboot" className="field w-full" defaultValue={ask.expectReboot?.toString()}>
          <option value="">if firmware is expected</option>
          <option value="true">always</option>
          <option value="false">never</option>
        </select>
      </Labelled>
      <Field
        label={`${BOX_LABELS.healthyFor} (optional)`}
        hint="Before it goes back to Flux, such as 5m. Leave it empty for the site's default."
        name="healthyFor"
        defaultValue={ask.healthyFor}
      />
      <Field
        label={BOX_LABELS.stopAfter}
        hint="The roll pauses once this many rabbits have failed."
        name="stopAfter"
        type="number"
        min={1}
        required
        defaultValue={ask.stopAfter}
      />
    </Group>
  );
}

type Props = {
  ask: Ask;
  error: Error | null;
  onPreview: (terms: Terms) => void;
  onCancel: () => void;
  /** Goes back to the preview. Undefined if there has been none. */
  onBack: (() => void) | undefined;
};

/**
 * The form for when a request runs, and for a roll's settings. It is a separate screen before the preview, so that the
 * user can never confirm a plan that differs from what these inputs say.
 */
export function TermsForm({ ask, error, onPreview, onCancel, onBack }: Props) {
  const zone = useZone();
  const { action } = ask;
  return (
    <form
      className="flex min-h-0 flex-col"
      onSubmit={(event) => {
        event.preventDefault();
        onPreview(readTerms(new FormData(event.currentTarget)));
      }}
    >
      <DialogBody>
        {isRoll(action) && <p className="text-muted">{DESCRIPTORS[action].guidance}</p>}
        {isRoll(action) && <RollFields ask={ask} />}
        <Group legend={`When, in your time zone (${zone})`}>
          <Field
            label={BOX_LABELS.notBefore}
            hint="Nothing is changed before this. Leave it empty to start now."
            name="notBefore"
            type="datetime-local"
            max="9999-12-31T23:59"
            defaultValue={toLocal(ask.notBefore)}
          />
          {takesOut(action) && (
            <>
              <Field
                label={BOX_LABELS.dueBy}
                hint="Warren warns of rabbits that are not ready by then. It never forces."
                name="dueBy"
                type="datetime-local"
                max="9999-12-31T23:59"
                defaultValue={toLocal(ask.dueBy)}
              />
              <Field
                label={BOX_LABELS.window}
                hint={
                  <>
                    Rabbits go out only inside it. For example:{" "}
                    <span className="inline-block select-all">Mon-Fri 22:00-06:00 {zone}</span>
                  </>
                }
                name="window"
                defaultValue={ask.window}
              />
              {!isRoll(action) && <AtOnce ask={ask} />}
            </>
          )}
        </Group>
      </DialogBody>
      <div className="px-4 pb-3 empty:hidden">
        <Failure error={error} />
      </div>
      <DialogFooter>
        <Button onClick={onBack ?? onCancel}>{onBack ? "Back" : "Cancel"}</Button>
        <Button type="submit" look="primary">
          Preview
        </Button>
      </DialogFooter>
    </form>
  );
}
