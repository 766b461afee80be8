import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { useEffect, useId, useRef, useState } from "react";
import { present, unique } from "@/lib/common/collections";
import { DESCRIPTORS } from "@/lib/maintenance/actions";
import { type Action } from "@/lib/maintenance/situation";
import { Button } from "../ui/button";
import { useOpenAction } from "./open-action";
import { useRefusals } from "./use-refusals";

const EVERYDAY: Action[] = ["disable", "drain", "restore"];
const OTHERS: Action[] = ["enable", "undrain", "cordon", "uncordon", "drain-csi", "clear-pods"];

export function ActionButtons({ targets, opens }: { targets: string; opens: "up" | "down" }) {
  const openAction = useOpenAction();
  const refusalOf = useRefusals(targets);
  const [more, setMore] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  const whyId = useId();
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    addEventListener(
      "click",
      ({ target }) => target instanceof Node && !toggle.current?.contains(target) && setMore(false),
      { signal },
    );
    addEventListener("keydown", ({ key }) => key === "Escape" && setMore(false), { signal });
    return () => listening.abort();
  }, []);

  const button = (action: Action, inMenu: boolean) => (
    <Button
      key={action}
      look={inMenu ? "quiet" : "plain"}
      className={clsx(inMenu && "justify-start! text-ink!")}
      disabled={refusalOf(action) !== null}
      title={refusalOf(action) ?? undefined}
      aria-describedby={refusalOf(action) ? whyId : undefined}
      onClick={() => {
        // The dialog hands the focus back to where it was, and the menu will be gone.
        if (inMenu) toggle.current?.focus();
        openAction({ action, targets });
      }}
    >
      {DESCRIPTORS[action].label}
    </Button>
  );
  const refusals = unique(present([...EVERYDAY, ...OTHERS].map(refusalOf)));
  return (
    <div className="grid gap-1 sm:justify-items-end">
      <div className="relative flex flex-wrap gap-1.5">
        {EVERYDAY.map((action) => button(action, false))}
        <Button ref={toggle} aria-expanded={more} onClick={() => setMore(!more)}>
          More <ChevronDown aria-hidden />
        </Button>
        {more && (
          <div
            className={clsx(
              "panel absolute right-0 z-10 grid w-40 p-1 shadow-xl",
              opens === "up" ? "bottom-full mb-1" : "top-full mt-1",
            )}
          >
            {OTHERS.map((action) => button(action, true))}
          </div>
        )}
      </div>
      {refusals.length > 0 && (
        <p id={whyId} className="max-w-md text-xs wrap-anywhere text-muted sm:text-right">
          {refusals.join(" ")}
        </p>
      )}
    </div>
  );
}
