import type { ReactNode } from "react";
import { COLOURS } from "./colours";

export const Swatch = ({ state, children }: { state: keyof typeof COLOURS; children: ReactNode }) => (
  <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
    <span
      aria-hidden
      className="size-2.5 rounded-xs [print-color-adjust:exact]"
      style={{ background: COLOURS[state] }}
    />
    {children}
  </span>
);
