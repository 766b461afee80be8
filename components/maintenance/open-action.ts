import { createContext, use } from "react";
import type { Ask } from "@/lib/maintenance/planning/ask";

/** `reason` fills the form in, for a retry. */
export type ActionToOpen = Ask & { reason?: string | null };

export const OpenAction = createContext<(opening: ActionToOpen) => void>(() => undefined);
export const useOpenAction = () => use(OpenAction);
