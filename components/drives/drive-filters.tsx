import clsx from "clsx";
import type { ChangeEvent } from "react";
import { unique } from "@/lib/common/collections";
import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { Button } from "@/components/ui/controls/button";
import { submitTo } from "@/components/ui/controls/submit-to";
import { type DriveView, isDefaultView } from "./drive-view";

type Props = { view: DriveView; fleet: DriveSummary | undefined; onChange: Parameters<typeof submitTo>[0] };

/** Choosing from a list submits the form at once, along with whatever has been typed into its other inputs. */
const submit = ({ target }: ChangeEvent<HTMLSelectElement>) => target.form?.requestSubmit();

/** On a phone the default view hides the filters, which would push the drives that need attention off the screen. */
export function DriveFilters({ view, fleet, onChange }: Props) {
  const box = (name: "rabbit" | "serial" | "minWear", width: string, placeholder = BOX_LABELS[name]) => (
    <input
      key={`${name} ${view[name]}`}
      name={name}
      aria-label={BOX_LABELS[name]}
      defaultValue={view[name]}
      placeholder={placeholder}
      spellCheck={false}
      autoCapitalize="none"
      className={clsx("field", width)}
    />
  );
  const choice = (name: "firmware" | "status", found: { value: string }[] = []) => (
    <select name={name} aria-label={BOX_LABELS[name]} value={view[name]} onChange={submit} className="field">
      {unique(["", ...found.map(({ value }) => value), view[name]]).map((value) => (
        <option key={value} value={value}>
          {value || `Any ${name}`}
        </option>
      ))}
    </select>
  );
  return (
    <form
      onSubmit={submitTo(onChange)}
      className={clsx("grid-cols-2 gap-2 max-md:w-full md:flex md:flex-wrap", isDefaultView(view) ? "hidden" : "grid")}
    >
      {box("rabbit", "md:w-40")}
      {box("serial", "md:w-36")}
      {choice("firmware", fleet?.firmware)}
      {choice("status", fleet?.statuses)}
      {box("minWear", "md:w-34", `${BOX_LABELS.minWear}, %`)}
      <Button type="submit">Filter</Button>
    </form>
  );
}
