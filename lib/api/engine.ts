import type { Access } from "@/lib/access/access";
import type { Feed } from "@/lib/live/feed";
import type { Confirmer } from "@/lib/operations/confirm";
import type { Planner } from "@/lib/operations/planner";
import type { Services } from "@/lib/operations/services";

/** What the endpoints work with. A process has one. */
export type Engine = { services: Services; access: Access; feed: Feed; planner: Planner; confirmer: Confirmer };
