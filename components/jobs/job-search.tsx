import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { BOX_LABELS } from "@/components/forms/box-labels";
import { Failure } from "@/components/ui/notice";
import { SearchBox } from "@/components/ui/controls/search-box";
import { JOB_FILTER } from "./job-filter";

const BOXES = [
  { name: "id", label: "Job id" },
  { name: "user", label: BOX_LABELS.user },
  { name: "rabbit", label: BOX_LABELS.rabbit },
] as const;

/** `children` are the filters that only one of the lists has. */
export function JobSearch({ error, children }: { error: Error | null; children: ReactNode }) {
  const [filter, setFilter] = useQueryStates(JOB_FILTER);
  return (
    <search className="grid grid-cols-3 items-center gap-2 px-4 py-3 md:flex md:flex-wrap">
      {BOXES.map(({ name, label }) => (
        <SearchBox
          key={name}
          aria-label={label}
          placeholder={label}
          className="md:w-40"
          value={filter[name]}
          onChange={(text, options) => setFilter({ [name]: text, cursor: null }, options)}
        />
      ))}
      <div className="col-span-3 flex grow flex-wrap items-center gap-x-3 gap-y-2">{children}</div>
      <div className="col-span-3 basis-full empty:hidden">
        <Failure error={error} />
      </div>
    </search>
  );
}
