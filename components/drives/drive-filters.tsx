import type { ChangeEvent } from "react";
import { unique } from "@/lib/common/collections";
import type { DriveSummary } from "@/lib/model/hardware/drive-list";
import { Button } from "../ui/button";
import { Labelled } from "../ui/labelled";
import { submitTo } from "../ui/submit-to";
import type { DriveView } from "./drive-view";

type Props = { view: DriveView; fleet: DriveSummary | undefined; onChange: Parameters<typeof submitTo>[0] };

/** A choice applies at once, and with it whatever has been typed. */
const submit = ({ target }: ChangeEvent<HTMLSelectElement>) => target.form?.requestSubmit();

export function DriveFilters({ view, fleet, onChange }: Props) {
  const box = (name: "rabbit" | "serial" | "minWear", label: string, placeholder: string) => (
    <Labelled label={label} className="grow basis-36">
      <input
        key={view[name]}
        name={name}
        defaultValue={view[name]}
        placeholder={placeholder}
        spellCheck={false}
        autoCapitalize="none"
        className="field font-mono"
      />
    </Labelled>
  );
  const choice = (name: "firmware" | "status", label: string, found: { value: string }[] = []) => (
    <Labelled label={label} className="basis-28 max-sm:grow">
      <select name={name} value={view[name]} onChange={submit} className="field">
        {unique(["", ...found.map(({ value }) => value), view[name]]).map((value) => (
          <option key={value} value={value}>
            {value || "Any"}
          </option>
        ))}
      </select>
    </Labelled>
  );
  return (
    <form onSubmit={submitTo(onChange)} className="flex flex-wrap items-end gap-3">
      {box("rabbit", "Rabbits", "rabbit[1-8]")}
      {box("serial", "Serial number", "Any part of it")}
      {box("minWear", "Wear of at least", "80%")}
      {choice("firmware", "Firmware", fleet?.firmware)}
      {choice("status", "Status", fleet?.statuses)}
      <Labelled label="Order" className="basis-36 max-sm:grow">
        <select name="sort" value={view.sort} onChange={submit} className="field">
          <option value="">By rabbit</option>
          <option value="wear">Most worn first</option>
        </select>
      </Labelled>
      <Button type="submit">Filter</Button>
    </form>
  );
}
