import { ChevronDown } from "lucide-react";
import { useId, useRef } from "react";
import { present, unique } from "@/lib/common/collections";
import { DESCRIPTORS } from "@/lib/maintenance/actions/actions";
import { canAct } from "@/lib/maintenance/actions/offers";
import type { Action } from "@/lib/model/actions/names";
import { usePushed } from "@/components/live/hooks";
import { Button } from "@/components/ui/controls/button";
import { Menu, MenuItem } from "@/components/ui/controls/menu";
import { useOpenAction } from "./open-action";
import { useRefusals } from "./use-refusals";
import { useRowsOf } from "./use-rows-of";

const IN_ORDER = Object.keys(DESCRIPTORS) as Action[];

/** A button or a menu item for each action that could change one of the rabbits in the hostlist `targets`. */
export function ActionButtons({ targets }: { targets: string }) {
  const openAction = useOpenAction();
  const refusalOf = useRefusals(targets);
  const rows = useRowsOf(targets);
  const { policy } = usePushed("overview");
  const offered = IN_ORDER.filter((action) => rows.some((row) => canAct(action, row, policy)));
  const inMenu = rows.length > 1 ? ["menu"] : ["menu", "batch"];
  const others = offered.filter((action) => inMenu.includes(DESCRIPTORS[action].button));
  const everyday = offered.filter((action) => !others.includes(action));
  const more = useRef<HTMLButtonElement>(null);
  const whyId = useId();
  const offer = (action: Action) => ({
    disabled: refusalOf(action) !== null,
    title: refusalOf(action) ?? undefined,
    "aria-describedby": refusalOf(action) ? whyId : undefined,
    children: DESCRIPTORS[action].label,
  });
  function openFromMenu(action: Action) {
    // On closing, the dialog returns the focus to the element that had it. The menu item will be gone, so use the
    // menu's button.
    more.current?.focus();
    openAction({ action, targets });
  }
  const refusals = unique(present([...everyday, ...others].map(refusalOf)));
  return (
    <div className="grid gap-1 sm:justify-items-end">
      <div className="flex flex-wrap gap-1.5 max-sm:gap-1 max-sm:[&>button]:px-1.5">
        {everyday.map((action) => (
          <Button key={action} {...offer(action)} onClick={() => openAction({ action, targets })} />
        ))}
        {others.length > 0 && (
          <Menu
            trigger={
              <Button ref={more} aria-label="More actions">
                More <ChevronDown aria-hidden />
              </Button>
            }
          >
            {others.map((action) => (
              <MenuItem key={action} {...offer(action)} onSelect={() => openFromMenu(action)} />
            ))}
          </Menu>
        )}
      </div>
      {refusals.length > 0 && (
        <p id={whyId} className="max-w-md text-xs text-muted sm:text-right">
          {refusals.join(" ")}
        </p>
      )}
    </div>
  );
}
