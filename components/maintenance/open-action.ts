import { createContext, use } from "react";
import type { Ask } from "@/lib/maintenance/planning/ask";

/** The request that the action dialog opens with. `reason` fills in the form's reason, as for a retry. */
export type ActionToOpen = Ask & { reason?: string | null };

export const OpenAction = createContext<(opening: ActionToOpen) => void>(() => undefined);
export const useOpenAction = () => use(OpenAction);
